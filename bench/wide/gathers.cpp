#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "wide/operation.hpp"

namespace bench::wide {
namespace {

weft::Coro<long> gather_ready(long size) { co_return sum(co_await weft::gather(times(size, one))); }

weft::Coro<long> gather_suspending(long size) {
  co_return sum(co_await weft::gather(times(size, one_later)));
}

weft::Coro<long> gather_tasks(long size) {
  co_return sum(co_await weft::gather(start_tasks(size, one)));
}

weft::Coro<long> gather_outcomes(long size) {
  const auto outcomes = co_await weft::gather(weft::return_exceptions, times(size, one));
  co_return std::ranges::count_if(outcomes, [](const auto& outcome) { return outcome.ok(); });
}

weft::Coro<long> gather_keep_running(long size) {
  co_return sum(co_await weft::gather(weft::keep_running, times(size, one)));
}

constexpr std::size_t kTextBytes = 100;

weft::Coro<std::string> text() { co_return std::string(kTextBytes, 'x'); }

weft::Coro<long> gather_strings(long size) {
  const std::vector<std::string> texts = co_await weft::gather(times(size, text));
  co_return std::ranges::count(texts, kTextBytes, &std::string::size);
}

weft::Coro<long> read_later(const long* value) {
  co_await weft::yield_now();
  co_return *value;
}

weft::Coro<long> with_large_frame() {
  std::array<long, 160> locals;
  locals.back() = 1;
  co_return co_await read_later(&locals.back());
}

weft::Coro<long> gather_large_frames(long size) {
  co_return sum(co_await weft::gather(times(size, with_large_frame)));
}

// All the work is on one side of each gather.
template <bool kDeepFirst>
weft::Coro<long> gather_chain(long depth) {
  if (depth == 0) co_return 0;
  weft::Coro<long> first = gather_chain<kDeepFirst>(depth - 1);
  weft::Coro<long> second = one();
  if (!kDeepFirst) std::swap(first, second);
  const auto [a, b] = co_await weft::gather(std::move(first), std::move(second));
  co_return a + b;
}

weft::Coro<> sleep_or_fail(bool fails) {
  if (fails) throw std::runtime_error("the last child fails");
  co_await weft::propagate(weft::sleep(std::chrono::hours(1)));
}

weft::Coro<long> gather_failing(long size) {
  std::vector<weft::Coro<>> children;
  for (long i = 1; i <= size; ++i) children.push_back(sleep_or_fail(i == size));
  const auto outcome = co_await weft::settle(weft::gather(std::move(children)));
  co_return outcome.exception() ? size : 0;
}

const Operations kGathers{
    {"gather", gather_ready},
    {"gather_suspending", gather_suspending},
    {"gather_tasks", gather_tasks},
    {"gather_return_exceptions", gather_outcomes},
    {"gather_keep_running", gather_keep_running},
    {"gather_strings", gather_strings},
    {"gather_large_frames", gather_large_frames},
    {"gather_deep_left", gather_chain<true>},
    {"gather_deep_right", gather_chain<false>},
    {"gather_failing", gather_failing},
};

}  // namespace
}  // namespace bench::wide
