#include "cli/path_names.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace weft::cli {
namespace {

std::string shortened(std::string name, std::size_t limit) {
  if (name.size() <= limit) return name;
  const std::string hash = absl::StrFormat("-%016x", XXH64(name.data(), name.size(), 0));
  return name.substr(0, limit - hash.size()) + hash;
}

std::string results_component(const std::string& value) {
  constexpr std::size_t kLongestFileName = 255;
  if (value == "." || value == "..") return '\\' + value;
  return shortened(absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"/", "\\_"}}), kLongestFileName);
}

}  // namespace

std::string id_from_values(std::span<const std::string> values) {
  // Leaves room in a file name for the text around {id}.
  constexpr std::size_t kLongestId = 160;
  std::string id;
  for (const std::string& value : values) {
    if (&value != values.data()) id += '_';
    for (const unsigned char c : value) {
      const bool kept = absl::ascii_isalnum(c) || (c == '_' && values.size() == 1) ||
                        ((c == '.' || c == '-') && !id.empty());
      if (kept) {
        id += static_cast<char>(c);
      } else {
        absl::StrAppendFormat(&id, "%%%02X", c);
      }
    }
  }
  return id.empty() ? "%" : shortened(std::move(id), kLongestId);
}

std::string results_folder(std::span<const std::string> names,
                           std::span<const std::string> values) {
  const bool named = names.size() == values.size();
  std::vector<std::pair<std::string, std::string>> levels;
  levels.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    levels.emplace_back(named ? results_component(names[i]) : std::to_string(i + 1),
                        results_component(values[i]));
  }
  if (named) std::ranges::sort(levels);
  return absl::StrJoin(levels, "/", absl::PairFormatter("/"));
}

}  // namespace weft::cli
