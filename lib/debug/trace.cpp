#include <ostream>
#include <stdexcept>
#include <weft/trace.hpp>

#include "debug/lookout.hpp"

namespace weft {

Trace::Trace(TraceOptions options)
    : store_(std::make_unique<detail::TraceStore>(options.max_events)) {
  if (options.max_events == 0) throw std::invalid_argument("weft: max_events must be positive");
  detail::Lookout::instance().begin_trace(*store_);
}

Trace::~Trace() { stop(); }

void Trace::stop() noexcept { detail::Lookout::instance().end_trace(*store_); }

void Trace::write(std::ostream& out) {
  stop();
  store_->write(out);
  if (!out.flush()) throw std::ios_base::failure("weft: the trace could not be written");
}

}  // namespace weft
