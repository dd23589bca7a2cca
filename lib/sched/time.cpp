#include <stdexcept>
#include <weft/time.hpp>

namespace weft {

void Delay::refuse_nan() { throw std::invalid_argument("weft: a delay is not a number"); }

}  // namespace weft
