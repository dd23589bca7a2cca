#pragma once

#include <span>
#include <string>

// File names made from values. Different values give different names, and none leaves its folder.
namespace weft::cli {

/// The `{id}` of a job that has no `id` column. Journals depend on this spelling.
[[nodiscard]] std::string id_from_values(std::span<const std::string> values);

/// The folder of one job under --results, as GNU parallel lays it out: `1/VALUE/2/VALUE`, or
/// `NAME/VALUE` for each column in the order of `names` sorted.
[[nodiscard]] std::string results_folder(std::span<const std::string> names,
                                         std::span<const std::string> values);

}  // namespace weft::cli
