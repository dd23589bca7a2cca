#include "batch/slurm/allocation.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <weft/weft.hpp>

#include "batch/files.hpp"
#include "batch/local_place.hpp"
#include "batch/machine.hpp"
#include "batch/slurm/commands.hpp"
#include "batch/slurm/granted.hpp"

namespace weft::batch::slurm {
namespace {

// What `kWarningOption` promises, for when squeue does not say.
constexpr std::chrono::seconds kWarningTime{60};
// For stopping the jobs, writing their records and submitting a successor.
constexpr std::chrono::seconds kTimeToLeave{20};
constexpr std::chrono::seconds kPatienceWithSrun{5};

// A subprocess gets only three descriptors, and srun needs four. The link comes as 0, a pipe for
// complaints as 1, and as 2 the lease, which srun then holds for as long as its step lasts. It
// takes bash to pass exported functions on.
constexpr const char* kRewire = R"(exec "$@" 9>&2 2>&1 1>&0)";

// The end of what `stream` carries, as one line.
Coro<std::string> last_words(const Stream& stream) {
  constexpr std::size_t kKept = 1000;
  std::string words;
  for (;;) {
    const std::string more = co_await stream.read(kKept);
    if (more.empty()) break;
    words += more;
    words.erase(0, words.size() - std::min(words.size(), kKept));
  }
  absl::StripAsciiWhitespace(&words);
  co_return absl::StrReplaceAll(words, {{"\n", "; "}});
}

}  // namespace

Allocation::Allocation(std::vector<std::string> worker, const SlotRule& slots)
    : worker_(std::move(worker)) {
  const std::vector<std::uint32_t> cpus = granted_cpus();
  const Subprocess::Output listed =
      Loop().run(ask({"scontrol", "show", "hostnames", granted_nodes()}));
  const std::vector<std::string> names = absl::StrSplit(listed.out, '\n');
  if (listed.returncode != 0 || names.size() != cpus.size()) {
    throw Error("cannot list the nodes '" + granted_nodes() + "': " + listed.err);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    Node& node = nodes_.emplace_back();
    node.name = names[i];
    node.cpus = cpus[i];
    node.slots = slots(cpus[i]);
  }
  awaited_ = nodes_.size();
  // That raises the limit on open files, of which each node takes three.
  static_cast<void>(LocalPlace::most_slots());
}

std::uint32_t Allocation::slots() const {
  std::uint32_t total = 0;
  for (const Node& node : nodes_) total += node.slots;
  return total;
}

Coro<> Allocation::serve(Roster& roster) {
  std::vector<Task<>> attendants;
  for (Node& node : nodes_) attendants.push_back(create_task(attend(node, roster)));
  const Outcome<> watched = co_await settle(heed_time_limit(roster));

  leaving_ = true;
  for (const Node& node : nodes_) ::shutdown(node.link.descriptor(), SHUT_WR);
  Task<> impatience = create_task(end_stragglers());
  for (Task<>& attendant : attendants) co_await attendant;
  impatience.cancel();
  [[maybe_unused]] const Outcome<> ended = co_await settle(impatience);
  if (!watched.cancelled()) watched.value();
}

void Allocation::launch(Node& node, int lease) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_cannot("connect to", "srun");
  }
  const Descriptor far_end(ends[1]);
  node.link = Stream(Descriptor(ends[0]));
  const Descriptor held(::fcntl(lease, F_DUPFD_CLOEXEC, 0));
  // One task, with all that the allocation has on the node, whatever other steps are running.
  std::vector<std::string> command{
      "bash",        "--norc",       "-c",        kRewire,
      "weft",        "srun",         "--nodes=1", "--nodelist=" + node.name,
      "--ntasks=1",  "--overlap",    "--mem=0",   "--cpu-bind=none",
      "--mpi=none",  "--export=ALL", "--quiet",   "--job-name=weft-worker",
      "--unbuffered"};
  command.insert(command.end(), worker_.begin(), worker_.end());
  const std::vector<std::string> environment = neutral_environment();
  node.srun.emplace(command, SubprocessOptions{.in = far_end,
                                               .out = kPipe,
                                               .err = held ? Redirect(held) : kDevNull,
                                               .environment = &environment,
                                               .start_new_session = true});
}

Coro<> Allocation::attend(Node& node, Roster& roster) {
  if (leaving_) co_return;
  const RemotePlace::Sizer sizer = [&](const Offer& offer) {
    Capacity capacity{
        .host = node.name,
        .slots = std::min(node.slots != 0 ? node.slots : kSlotsWithoutLimit, offer.most_slots),
        .memory = granted_memory(node.cpus, offer)};
    capacity.resources[kGpuResource].tokens = offer.gpus;
    stop_awaiting(node, roster);
    return capacity;
  };
  std::string reason;
  try {
    launch(node, roster.lease());
    Task<std::string> complaints = create_task(last_words(node.srun->out()));
    reason = co_await node.place.serve(roster, sizer);
    node.link.close();
    // Its jobs run again only once the step is over, so that none runs beside itself.
    co_await node.srun->wait();
    const std::string said = co_await complaints;
    reason += reason.empty() || said.empty() ? said : ": " + said;
  } catch (const std::exception& failure) {
    reason = failure.what();
  }
  node.place.give_up();
  if (leaving_) co_return;
  roster.warn("lost the worker on " + node.name + (reason.empty() ? "" : ": " + reason));
  stop_awaiting(node, roster);
}

void Allocation::stop_awaiting(Node& node, Roster& roster) {
  if (std::exchange(node.awaited, false) && --awaited_ == 0) roster.close();
}

// Running jobs get most of the time that is left. The run is over before Slurm sends any signal,
// so a SIGTERM can always be taken for a cancel.
Coro<> Allocation::heed_time_limit(Roster& roster) {
  co_await propagate(warning_.next());
  out_of_time_ = true;
  roster.drain();
  roster.warn("the time limit is near: no more jobs start in Slurm job " + current_job());
  Coro<std::optional<std::chrono::seconds>> asking = time_left(current_job());
  const std::optional<std::chrono::seconds> left = co_await std::move(asking);
  co_await propagate(sleep(left.value_or(kWarningTime) - kTimeToLeave));
  roster.stop();
  co_await propagate(sleep(std::nullopt));
}

// A step that is still waiting for its node does not see the end of its input.
Coro<> Allocation::end_stragglers() {
  for (const int signal : {SIGTERM, SIGKILL}) {
    co_await propagate(sleep(kPatienceWithSrun));
    for (const Node& node : nodes_) {
      if (node.srun) node.srun->send_signal(signal);
    }
  }
}

}  // namespace weft::batch::slurm
