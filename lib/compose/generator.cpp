#include <typeinfo>
#include <weft/generator.hpp>

namespace weft::detail {

Failure GeneratorFrame::end_closing(Step& step) noexcept {
  const bool refused = std::exchange(step.yielded, false);
  if (refused) frame_->drop();
  Failure failure = end(step);
  if (refused) return Failure::of(InvalidStateError("weft: the generator yielded after aclose"));
  const bool obeyed =
      failure.is_error() && *failure.exception().__cxa_exception_type() == typeid(GeneratorExit);
  return obeyed ? Failure() : failure;
}

void GeneratorFrame::refuse_second_reader() {
  throw InvalidStateError("weft: the generator is already running");
}

void throw_generator_exit() { throw GeneratorExit(); }

}  // namespace weft::detail
