// The first byte chooses the options, and the rest is a command template.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "cli/command_template.hpp"
#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check_template(std::uint8_t options, const std::string& source) {
  const auto option = [options](unsigned bit) { return (options >> bit & 1U) != 0; };
  const Vocabulary vocabulary{.all = option(0) ? "XX" : "{}",
                              .named = option(1),
                              .columns = {"a", "b c"},
                              .has_id = option(1),
                              .tokens = {"gpu"},
                              .width = 2};
  const Shell shell{.prefix = {"sh", "-c"},
                    .dialect = option(2) ? Dialect::kFish : Dialect::kPosix};

  // No value may be written without quoting.
  const Pattern pattern(source, vocabulary);
  const Scan scan = scan_shell(pattern, shell.dialect);
  for (std::size_t i = 0; i < pattern.holes.size(); ++i) {
    require(pattern.holes[i].is_plain() || !scan.sites[i].layers.empty());
  }

  // Whatever the values hold, a command run without a shell keeps its number of arguments.
  const CommandTemplate command(source, vocabulary, shell,
                                {.append_values = option(3), .repeat_words = option(4)});
  const auto count = [&](const std::vector<std::string>& cells) {
    return command.arguments(command.script({.cells = cells, .id = cells.front()})).size();
  };
  const std::size_t awkward = count({"a b'\\", "\"$(c)\n`"});
  require(shell.dialect != Dialect::kPosix || awkward == count({"a", "b"}));
}

}  // namespace
}  // namespace weft::cli

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string source(data + 1, data + size);
  // Neither an argument nor a job file can hold one.
  if (source.find('\0') != std::string::npos) return -1;
  try {
    weft::cli::check_template(data[0], source);
  } catch (const weft::cli::Refusal&) {
    return 0;
  }
  return 0;
}
