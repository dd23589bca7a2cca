#pragma once

#include <string>
#include <string_view>

namespace weft::detail {

/// `text` as a JSON string, which is also safe to show on a terminal: it has no control character,
/// and a byte that is not UTF-8 becomes U+FFFD.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace weft::detail
