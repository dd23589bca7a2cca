#include <memory>
#include <weft/detail/io/offload.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// In a simulation the function is one job among the others, so the seed decides when it runs.
struct Offload::Simulated : Job, Cached {
  explicit Simulated(Offload& owner) noexcept : Job(&take_turn), offload(owner) {}

  static void take_turn(Job& job, Fate /*executors wait for the caller*/) noexcept {
    const std::unique_ptr<Simulated> self(static_cast<Simulated*>(&job));
    self->offload.run();
    self->offload.complete();
  }

  Offload& offload;
};

bool Offload::start(Resumer next) {
  // Or a loop of quick calls could put its cancel off for ever.
  failure = running_task().take_pending_cancel();
  if (failure) return false;
  if (Scheduler& executor = *thread_state.scheduler; executor.simulated()) {
    executor.post(*new Simulated(*this));
  } else {
    hand_over();
  }
  return suspend(next);  // Even if it has ended already, so that every call lets others run.
}

void Offload::run() noexcept {
  context_.run([this] { call(); });
  whole_ = !spoilt_.exchange(true, kRelaxed);
}

Failure Offload::conclude(Failure own) noexcept {
  hold_.reset();
  if (!whole_) return failure ? take_failure() : Failure::cancellation();
  if (!failure) return own;
  if (!own.is_error()) return take_failure();
  put_cancel_off(running_task(), failure);
  return own;
}

}  // namespace weft::detail
