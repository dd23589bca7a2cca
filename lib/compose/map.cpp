#include <limits>
#include <stdexcept>
#include <weft/map.hpp>

#include "compose/arrivals.hpp"

namespace weft::detail {
namespace {

/// The position under which a read of the input arrives.
constexpr std::size_t kInputRead = std::numeric_limits<std::size_t>::max();

}  // namespace

void check_map_limit(std::size_t limit) {
  if (limit == 0) throw std::invalid_argument("weft: map needs a limit of at least 1");
}

Mapping::Mapping(std::shared_ptr<MapFeed> feed, std::size_t limit, bool ordered)
    : feed_(std::move(feed)),
      arrivals_(std::make_shared<Arrivals>()),
      limit_(limit),
      ordered_(ordered),
      close_(close(arrivals_->wind_down(cause_, /*tolerated=*/false))) {}

Mapping::~Mapping() { arrivals_->cancel_rest(); }

// A read is a task of its own, so that results and failures come through while the input waits.
void Mapping::top_up() {
  while (!exhausted_ && !reading_ && started_ - given_ < limit_) {
    if (Coro<> read = feed_->read()) {
      reading_ = arrivals_->watch(kInputRead, [&]() -> AnyFuture {
        const AnyFuture task = create_task(std::move(read), {.eager_start = true});
        const bool has_item = task.state().published() && !task.state().slot().failure;
        return has_item ? AnyFuture() : task;
      });
    }
    if (!reading_) start_call();
  }
}

void Mapping::start_call() {
  exhausted_ = !arrivals_->watch(started_, [this] { return feed_->start_call(); });
  if (exhausted_) return;
  ++started_;
  if (ordered_) window_.emplace_back();
}

Coro<AnyFuture> Mapping::next() {
  for (top_up(); window_.empty() || !window_.front(); top_up()) {
    if (exhausted_ && given_ == started_) co_return AnyFuture();
    Arrival arrival = co_await propagate(arrivals_->next());
    const Failure& failure = arrival.future.state().retrieve_failure();
    if (failure) co_await fail(failure);
    if (arrival.position == kInputRead) {
      reading_ = false;
      start_call();
    } else if (ordered_) {
      window_[arrival.position - given_] = std::move(arrival.future);
    } else {
      window_.push_back(std::move(arrival.future));
    }
  }
  AnyFuture done = std::move(window_.front());
  window_.pop_front();
  ++given_;
  co_return done;
}

Coro<> Mapping::finish(Failure cause) noexcept {
  cause_ = std::move(cause);
  return std::move(close_);
}

Coro<> Mapping::close(Coro<> wind_down) {
  Outcome<> outcome = co_await settle(std::move(wind_down));
  if (GeneratorFrame* const input = feed_->generator()) {
    const Outcome<> closed = co_await settle(StepOf<CloseOperation>{input});
    const bool saw_cancel = outcome.cancelled() || closed.cancelled();
    if (!outcome.failure().is_error() && !closed.ok()) outcome = closed;
    if (saw_cancel && !outcome.cancelled()) renew_cancel(running_task());
  }
  co_await propagate(outcome);
}

}  // namespace weft::detail
