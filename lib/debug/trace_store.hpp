#pragma once

#include <cstddef>
#include <deque>
#include <iosfwd>
#include <mutex>
#include <string>
#include <vector>
#include <weft/time.hpp>

namespace weft::detail {

/// A turn, or a wake-up if it has no name.
struct TraceEvent {
  TimePoint begin;
  TimePoint end;
  /// Links a wake-up to the next turn of the same job. It is never followed.
  const void* job;
  std::string name;
};

/// Events of one thread.
struct TraceBatch {
  int thread;
  std::string thread_name;
  std::vector<TraceEvent> events;
};

/// The newest events of a trace. Threads hand them in by the batch, so they seldom meet here.
class TraceStore {
 public:
  /// Longer names are cut, so that the number of events bounds the memory.
  static constexpr std::size_t kLongestName = 120;

  explicit TraceStore(std::size_t max_events) : max_events_(max_events) {}

  [[nodiscard]] std::size_t batch_size() const noexcept;
  void add(TraceBatch batch);

  /// Precondition: nothing is being added.
  void write(std::ostream& out) const;

 private:
  const std::size_t max_events_;
  const TimePoint start_ = TimePoint::clock::now();

  std::mutex mutex_;
  std::deque<TraceBatch> batches_;
  std::size_t events_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace weft::detail
