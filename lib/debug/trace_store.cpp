#include "debug/trace_store.hpp"

#include <absl/strings/str_format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <unordered_map>

#include "debug/quote.hpp"

namespace weft::detail {
namespace {

/// Writes the events of the Chrome trace format, whose times are microseconds.
class ChromeWriter {
 public:
  ChromeWriter(std::ostream& out, TimePoint start) : out_(out), start_(start) {
    out_ << absl::StrFormat(
        R"({"traceEvents":[{"ph":"M","name":"process_name","pid":%d,"args":{"name":"weft"}})",
        process_);
  }

  void row(int thread, const std::string& name) {
    event(thread, R"("ph":"M","name":"thread_name","args":{"name":%s})", quote(name));
  }

  void slice(int thread, const char* category, const std::string& name, const TraceEvent& span) {
    const TimePoint begin = std::max(span.begin, start_);
    event(thread, R"("ph":"X","cat":"%s","name":%s,"ts":%.3f,"dur":%.3f)", category, quote(name),
          microseconds(begin - start_), microseconds(std::max(span.end, begin) - begin));
  }

  /// Each end of an arrow binds to the slice that encloses it, which must have been written.
  void arrow(int from_thread, const TraceEvent& from, int to_thread, const TraceEvent& to) {
    ++arrows_;
    event(from_thread, R"("ph":"s","cat":"wake","name":"wake","id":%d,"ts":%.3f)", arrows_,
          microseconds(from.begin - start_));
    event(to_thread, R"("ph":"f","bp":"e","cat":"wake","name":"wake","id":%d,"ts":%.3f)", arrows_,
          microseconds(to.begin - start_));
  }

  void finish(std::size_t dropped) {
    out_ << absl::StrFormat(R"(],"displayTimeUnit":"ns","otherData":{"dropped_events":%d}})",
                            dropped)
         << '\n';
  }

 private:
  static double microseconds(std::chrono::duration<double, std::micro> time) noexcept {
    return time.count();
  }

  template <class... Args>
  void event(int thread, const absl::FormatSpec<Args...>& fields, const Args&... args) {
    out_ << absl::StrFormat(",\n{\"pid\":%d,\"tid\":%d,", process_, thread)
         << absl::StrFormat(fields, args...) << '}';
  }

  std::ostream& out_;
  const TimePoint start_;
  const int process_ = getpid();
  std::size_t arrows_ = 0;
};

struct PlacedEvent {
  const TraceEvent* event;
  int thread;
};

}  // namespace

std::size_t TraceStore::batch_size() const noexcept {
  constexpr std::size_t kLargestBatch = 1024;
  constexpr std::size_t kFewestBatches = 8;
  return std::clamp<std::size_t>(max_events_ / kFewestBatches, 1, kLargestBatch);
}

void TraceStore::add(TraceBatch batch) {
  batch.events.shrink_to_fit();
  const std::lock_guard guard(mutex_);
  events_ += batches_.emplace_back(std::move(batch)).events.size();
  for (; events_ > max_events_; batches_.pop_front()) {
    events_ -= batches_.front().events.size();
    dropped_ += batches_.front().events.size();
  }
}

void TraceStore::write(std::ostream& out) const {
  std::map<int, std::string> rows;
  std::vector<PlacedEvent> timeline;
  timeline.reserve(events_);
  for (const TraceBatch& batch : batches_) {
    rows.try_emplace(batch.thread, batch.thread_name);
    for (const TraceEvent& event : batch.events) timeline.push_back({&event, batch.thread});
  }
  std::ranges::sort(timeline, {}, [](PlacedEvent placed) { return placed.event->begin; });

  ChromeWriter writer(out, start_);
  for (const auto& [thread, name] : rows) writer.row(thread, name);
  std::unordered_map<const void*, PlacedEvent> wakes;
  for (const auto [event, thread] : timeline) {
    if (event->name.empty()) {
      wakes[event->job] = {event, thread};
      continue;
    }
    writer.slice(thread, "task", event->name, *event);
    if (const auto wake = wakes.extract(event->job)) {
      // A slice of its own, since a timer or a plain thread wakes from outside any turn.
      writer.slice(wake.mapped().thread, "wake", "wake " + event->name, *wake.mapped().event);
      writer.arrow(wake.mapped().thread, *wake.mapped().event, thread, *event);
    }
  }
  writer.finish(dropped_);
}

}  // namespace weft::detail
