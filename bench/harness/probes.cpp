#include "harness/probes.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <future>
#include <memory>
#include <thread>

namespace bench {
namespace {

double time_to_start(const Submit& submit) {
  using Clock = std::chrono::steady_clock;
  auto started = std::make_shared<std::promise<Clock::time_point>>();
  std::future<Clock::time_point> start = started->get_future();
  // Made beforehand, as it allocates, which the Rust peer's closure does not.
  std::function<void()> task = [started] {
    const Clock::time_point now = Clock::now();
    started->set_value(now);
  };
  const Clock::time_point handed_over = Clock::now();
  submit(std::move(task));
  return std::chrono::duration<double, std::nano>(start.get() - handed_over).count();
}

double nanoseconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

double used_by_other_threads() {
  return nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID) - nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double rank = fraction * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<std::size_t>(rank)],
                   values[static_cast<std::size_t>(std::ceil(rank))], rank - std::floor(rank));
}

double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

Sample time_wake_ups(Request request, const Submit& submit) {
  time_to_start(submit);  // Some schedulers start their threads only now.
  std::vector<double> delays;
  for (long i = 0; i < request.size; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    delays.push_back(time_to_start(submit));
  }
  return {quantile(delays, 0.5), delays.size(), quantile(delays, 0.99)};
}

Sample watch_idling(const Submit& submit) {
  time_to_start(submit);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const double before = used_by_other_threads();
  const Stopwatch watch;
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  // The two clocks are not read at one instant, so a true zero can come out a hair below it.
  const double used = std::max(0.0, used_by_other_threads() - before);
  return {100 * used / watch.nanoseconds(), 1};
}

}  // namespace bench
