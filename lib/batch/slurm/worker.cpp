#include "batch/slurm/worker.hpp"

#include <absl/strings/numbers.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>
#include <memory>
#include <weft/weft.hpp>

#include "batch/clock.hpp"
#include "batch/files.hpp"
#include "batch/local_place.hpp"
#include "batch/machine.hpp"
#include "batch/slurm/granted.hpp"

namespace weft::batch::slurm {
namespace {

// A part of the window, so that room comes back while the rest is still on its way.
constexpr std::size_t kLargestPiece = kOutputWindow / 8;

// At a time limit or a preemption, Slurm signals a step without the SIGCONT that would warn its
// keepers. A command may end of that just before the worker does, so the worker waits to see
// whether it is next: in full if the command died of a signal, and otherwise as long as is cheap.
Duration wait_for_own_end(const Fate& fate, Duration lasted) {
  constexpr Duration kFull = std::chrono::milliseconds(500);
  if (fate.kind != Fate::Kind::kEnded) return {};
  const int status = fate.ending.exit_status();
  if (status == 128 + SIGTERM || status == 128 + SIGKILL) return kFull;
  return std::chrono::floor<std::chrono::milliseconds>(std::min(lasted / 100, kFull));
}

class RelayedAttempt final : public Attempt {
 public:
  RelayedAttempt(Link& link, std::uint64_t number, std::string_view packed)
      : link_(link), number_(number) {
    run_fields(command_, Unpacker(packed));
  }

  [[nodiscard]] const Command& command() const override { return command_; }
  [[nodiscard]] std::stop_token stop_token() const override { return stop_.get_token(); }

  Coro<> write(Channel channel, std::string_view bytes) override {
    while (!bytes.empty() && !abandoned_) {
      if (room_ == 0) {
        taken_.clear();
        co_await taken_.wait();
        continue;
      }
      const std::string_view piece = bytes.substr(0, std::min(room_, kLargestPiece));
      link_.send(Message::kOutput, number_, channel == Channel::kErr, piece);
      room_ -= piece.size();
      bytes.remove_prefix(piece.size());
    }
  }

  void note_taken(std::size_t bytes) {
    room_ += bytes;
    taken_.set();
  }

  void stop() { stop_.request_stop(); }

  void abandon() {
    abandoned_ = true;
    taken_.set();
    stop();
  }

 private:
  Link& link_;
  std::uint64_t number_;
  Command command_;
  std::stop_source stop_;
  std::size_t room_ = kOutputWindow;
  Event taken_;
  bool abandoned_ = false;
};

class NodeWorker {
 public:
  NodeWorker(const Stream& in, const Stream& out, Place& place) : link_(in, out), place_(place) {}

  Coro<> serve(const Offer& offer) {
    offer_fields(offer, [this](const auto&... all) { link_.send(Message::kReady, 0, all...); });
    const Link::Handler handler = [this](Message kind, std::uint64_t number, Unpacker& fields) {
      obey(kind, number, fields);
    };
    const std::string problem = co_await link_.converse(handler, UINT32_MAX);
    for (auto& [number, attempt] : attempts_) attempt.abandon();
    while (!attempts_.empty()) {
      ended_.clear();
      co_await ended_.wait();
    }
    if (!problem.empty()) throw Error(problem);
  }

 private:
  void obey(Message kind, std::uint64_t number, Unpacker& fields) {
    if (kind == Message::kRun) {
      attempts_.try_emplace(number, link_, number, fields.read<std::string_view>());
      create_task(make_attempt(number));
      return;
    }
    const auto found = attempts_.find(number);
    if (found == attempts_.end()) return;
    if (kind == Message::kStop) found->second.stop();
    if (kind == Message::kTaken) found->second.note_taken(fields.read<std::size_t>());
  }

  Coro<> make_attempt(std::uint64_t number) {
    const Clock::time_point start = Clock::now();
    Fate fate;
    try {
      fate = co_await place_.run(attempts_.at(number));
    } catch (const std::exception& failure) {
      fate.ending.problem = failure.what();
    }
    const Duration doubt = wait_for_own_end(fate, Clock::now() - start);
    if (doubt > Duration::zero()) co_await sleep(doubt);
    ending_fields(fate.ending, [&](const auto&... all) {
      link_.send(Message::kEnded, number, static_cast<std::uint8_t>(fate.kind), all...);
    });
    attempts_.erase(number);
    ended_.set();
  }

  Link link_;
  Place& place_;
  std::map<std::uint64_t, RelayedAttempt> attempts_;
  Event ended_;
};

}  // namespace

Coro<> work(const Stream& in, const Stream& out, Place& place, const Offer& offer) {
  NodeWorker worker(in, out, place);
  co_await out.write(kGreeting);
  co_await worker.serve(offer);
}

std::vector<std::string> worker_arguments(const Options& options) {
  return {std::string(kWorkerFlag), std::filesystem::current_path().native(),
          std::to_string(length_of(options.kill_after).count()), options.script_shell};
}

void run_worker(std::span<const std::string> arguments) {
  Duration::rep kill_after = 0;
  if (arguments.size() != 4 || !absl::SimpleAtoi(arguments[2], &kill_after)) {
    throw Error(std::string(kWorkerFlag) + " is for weft's own use. Did you mean --slurm?");
  }
  // Slurm would carry on in /tmp.
  if (::chdir(arguments[1].c_str()) != 0) throw_cannot("enter", arguments[1]);
  // Under `srun --unbuffered` stdout is a terminal, which must not translate anything.
  if (termios mode{}; ::tcgetattr(STDOUT_FILENO, &mode) == 0) {
    ::cfmakeraw(&mode);
    ::tcsetattr(STDOUT_FILENO, TCSANOW, &mode);
  }

  wake_promptly();
  Options options;
  options.kill_after = Duration(kill_after);
  options.script_shell = arguments[3];
  // The keepers hold stdout, so even if this process is killed, the link ends only when its jobs'
  // processes are gone.
  LocalPlace place(options, STDOUT_FILENO);
  const Offer offer{LocalPlace::most_slots(), total_memory(), granted_gpus()};
  Loop loop;
  const Stream in{Descriptor(STDIN_FILENO)};
  const Stream out{Descriptor(STDOUT_FILENO)};
  loop.run(work(in, out, place, offer));
}

}  // namespace weft::batch::slurm
