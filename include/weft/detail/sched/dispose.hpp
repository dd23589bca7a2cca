#pragma once

namespace weft::detail {

/// Calls `destroy(object)`: at once or, if such calls are already deeply nested, before the
/// outermost one returns. A chain of objects that own each other thus dies in bounded stack.
void dispose(void* object, void (*destroy)(void*) noexcept) noexcept;

}  // namespace weft::detail
