#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

/// What placeholders can refer to, as known before any job runs.
struct Vocabulary {
  /// The spelling of `{}`.
  std::string all = "{}";
  /// Whether `{name}` is a placeholder at all.
  bool named = false;
  /// The names of the first values.
  std::vector<std::string> columns;
  /// Whether `{id}` is known, as in job files.
  bool has_id = false;
  /// The resources whose tokens can be named.
  std::vector<std::string> tokens;
  /// How many values a job has, if that is known.
  std::optional<std::size_t> width;
};

/// Where `name` is among `columns`, in any case if it is not there exactly.
[[nodiscard]] std::optional<std::size_t> find_column(std::span<const std::string> columns,
                                                     std::string_view name);

/// What they refer to in one job.
struct Values {
  std::span<const std::string> cells;
  std::string_view id;
  std::uint64_t sequence = 0;
};

struct Placeholder {
  enum class Kind : std::uint8_t { kAll, kColumn, kId, kSequence, kGranted };
  enum class Part : std::uint8_t { kWhole, kNoExtension, kBase, kDirectory, kStem };

  Kind kind = Kind::kAll;
  /// From 0; a negative column counts from the end.
  std::ptrdiff_t index = 0;
  Part part = Part::kWhole;
  bool requoted = false;
  /// For `kGranted`: the kind of token, or empty for the slot.
  std::string resource;
  std::string spelling;

  /// Whether its text is made by weft or checked on loading, and so needs no quoting anywhere.
  [[nodiscard]] bool is_plain() const { return kind == Kind::kSequence || kind == Kind::kGranted; }

  /// One string for each value referred to: none for a column that this job lacks.
  [[nodiscard]] std::vector<std::string> select(const Values& values) const;
};

/// Text in which each unit is a byte, or `kFirstHole + i` for the i-th placeholder.
using Text = std::u32string;
using TextView = std::u32string_view;
inline constexpr char32_t kFirstHole = 0x100;

[[nodiscard]] constexpr bool is_hole(char32_t unit) { return unit >= kFirstHole; }

/// Text with placeholders that is not shell code: a tag, a path, a working directory.
struct Pattern {
  Pattern() = default;
  /// Throws: Refusal if a placeholder names no column.
  Pattern(std::string_view source, const Vocabulary& vocabulary);

  [[nodiscard]] const Placeholder& hole(char32_t unit) const { return holes[unit - kFirstHole]; }
  /// How many values a job needs for every numbered placeholder to have one.
  [[nodiscard]] std::size_t columns_needed() const;
  /// Throws: Refusal for a slot or token, which `what` needs before either is known.
  void forbid_granted(std::string_view what) const;
  [[nodiscard]] std::string fill(const Values& values) const;

  Text text;
  std::vector<Placeholder> holes;
};

}  // namespace weft::cli
