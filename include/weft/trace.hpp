#pragma once

#include <cstddef>
#include <iosfwd>
#include <memory>

namespace weft {
namespace detail {
class TraceStore;
}

struct TraceOptions {
  /// Older events make room for newer ones. A turn of a task is one event, and so is a wake-up.
  std::size_t max_events = 1'000'000;
};

/// Records each turn and each wake-up of every task in the process, from now until `stop`.
class Trace {
 public:
  /// Throws: std::logic_error if another trace is recording; std::invalid_argument if
  /// `max_events` is zero.
  explicit Trace(TraceOptions options = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Turns that have not ended by now are left out.
  void stop() noexcept;

  /// Stops, and writes the Chrome trace format, which Perfetto opens.
  ///
  /// Throws: std::ios_base::failure if `out` does not take it all. The trace can be written again.
  void write(std::ostream& out);

 private:
  std::unique_ptr<detail::TraceStore> store_;
};

}  // namespace weft
