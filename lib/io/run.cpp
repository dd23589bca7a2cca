#include <csignal>
#include <vector>
#include <weft/loop.hpp>
#include <weft/promise.hpp>
#include <weft/propagate.hpp>
#include <weft/run.hpp>

#include "io/signal_inbox.hpp"

namespace weft::detail {
namespace {

bool is_ignored(int signal) noexcept {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

Coro<> cancel_at_signal(const SignalInbox& inbox, AnyFuture task) {
  co_await propagate(inbox.next());
  task.cancel("interrupted by a signal");
}

Coro<> until_done(AnyFuture task) {
  Promise<> done;
  const Future<> future = done.get_future();
  task.add_done_callback([&done](const AnyFuture& /*task*/) { done.set_result(); });
  co_await future;
}

}  // namespace

Interruption::Interruption(bool wanted) {
  if (!wanted) return;
  std::vector signals{SIGINT, SIGTERM};
  std::erase_if(signals, is_ignored);
  inbox_ = std::make_unique<SignalInbox>(signals, SignalInbox::OnSecond::kKill);
}

Interruption::~Interruption() = default;

void Interruption::watch(const AnyFuture& task) const {
  if (!inbox_) return;
  // On the thread that would otherwise only block, so that busy workers cannot delay the cancel.
  const Loop loop;
  loop.create_task(cancel_at_signal(*inbox_, task), {.name = "cancel_on_signal"});
  loop.run(until_done(task));
}

}  // namespace weft::detail
