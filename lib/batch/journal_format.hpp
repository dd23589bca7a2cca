#pragma once

// The lines of a journal. docs/journal.md is their specification.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <weft/batch/record.hpp>

namespace weft::batch {

/// How every journal starts.
inline constexpr std::string_view kJournalMagic = R"({"weft_journal":)";

/// How the line of a Record starts, as this version writes it.
inline constexpr std::string_view kRecordStart = R"({"event":"job")";

struct RunBegan {
  WallTime time{};
  std::uint64_t damaged = 0;  ///< Lines before this one that the run found damaged.
  std::optional<std::uint32_t> slots{};
};
struct TotalKnown {
  std::uint64_t jobs = 0;
};
struct RunEnded {
  WallTime time{};
  bool complete = false;
};
using JournalLine = std::variant<RunBegan, TotalKnown, Record, RunEnded>;

/// Each of these gives one line, with its newline.
[[nodiscard]] std::string encode_line(const RunBegan& event);
[[nodiscard]] std::string encode_line(const TotalKnown& event);
[[nodiscard]] std::string encode_line(const Record& record);
[[nodiscard]] std::string encode_line(const RunEnded& event);

/// Ends an unclosed JSON object with its checksum, a brace and a newline.
[[nodiscard]] std::string seal_line(std::string members);

/// Nothing if the line, given without its newline, is damaged.
///
/// Throws: Error if it belongs to a later version.
[[nodiscard]] std::optional<JournalLine> decode_line(std::string_view line);

}  // namespace weft::batch
