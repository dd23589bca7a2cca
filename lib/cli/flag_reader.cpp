#include "cli/flag_reader.hpp"

#include <absl/strings/str_split.h>
#include <getopt.h>

#include "cli/refusal.hpp"

namespace weft::cli {
namespace {

// The flags as getopt_long takes them.
struct GetoptTable {
  GetoptTable() {
    for (const Flag& flag : all_flags()) {
      const bool takes_value = flag.takes == Flag::Takes::kValue;
      for (const auto spelling : absl::StrSplit(std::string(flag.names), ',')) {
        const std::string& name = by_name.emplace(spelling, &flag).first->first;
        if (name.starts_with("--")) {
          words.push_back({&name[2], takes_value ? required_argument : no_argument, nullptr, 0});
        } else {
          letters.append(1, name[1]).append(takes_value ? ":" : "");
        }
      }
    }
    words.emplace_back();
  }

  std::map<std::string, const Flag*> by_name;
  std::string letters = "+:";  // Stop at the command, and leave the messages to the caller.
  std::vector<option> words;
};

}  // namespace

FlagsAndCommand read_flags(std::span<const std::string> arguments) {
  const GetoptTable table;
  std::vector<std::string> words{"weft"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  FlagsAndCommand read;
  optind = 0;  // Which makes it start over.
  for (std::size_t at = 1;; at = static_cast<std::size_t>(optind)) {
    const int letter = getopt_long(static_cast<int>(words.size()), argv.data(),
                                   table.letters.c_str(), table.words.data(), nullptr);
    if (letter == -1) break;
    const bool failed = letter == '?' || letter == ':';
    // Looked up as written, since getopt_long would take a flag of GNU parallel's that weft lacks
    // for the start of one that it has.
    const std::string name = words[at].starts_with("--")
                                 ? words[at].substr(0, words[at].find('='))
                                 : std::string{'-', static_cast<char>(failed ? optopt : letter)};
    const auto found = table.by_name.find(name);
    if (found == table.by_name.end()) throw Refusal("unknown flag " + name + ". See weft --help");
    if (failed) throw Refusal(name + (letter == ':' ? " needs a value" : ": takes no value"));
    const Flag* const flag = found->second;
    read.flags.emplace(flag, flag->takes == Flag::Takes::kValue ? optarg : "");
  }
  read.command.assign(words.begin() + optind, words.end());
  return read;
}

}  // namespace weft::cli
