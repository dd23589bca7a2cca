#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <weft/batch/record.hpp>

namespace weft::cli {

/// `text` with each byte that is not part of a UTF-8 character spelled out, as in `\xff`.
[[nodiscard]] std::string as_utf8(std::string_view text);

/// `text` for one line of a terminal: control characters and bytes that are not UTF-8 are spelled
/// out, and it is cut short with "..." after about `limit` bytes.
[[nodiscard]] std::string printable(std::string_view text, std::size_t limit = 200);

/// What people know a job by: its name, or else its command.
[[nodiscard]] const std::string& label_of(const batch::Record& record);

/// Such as "exit status 3, after 2 attempts".
[[nodiscard]] std::string cause_of(const batch::Record& record);

/// "1 job", "2 jobs".
[[nodiscard]] std::string job_count(std::size_t count);

}  // namespace weft::cli
