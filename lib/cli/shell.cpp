#include "cli/shell.hpp"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "batch/environment.hpp"
#include "batch/files.hpp"
#include "batch/process_family.hpp"

namespace weft::cli {
namespace {

constexpr std::array<std::string_view, 16> kKnownShells{
    "ash",  "bash", "bsd-csh", "csh",   "dash", "fish", "ksh",  "ksh93",
    "lksh", "mksh", "posh",    "rbash", "sh",   "tcsh", "yash", "zsh"};

std::optional<std::string> ancestor_shell() {
  for (pid_t pid = getppid(); pid > 0; pid = batch::parent_of(pid)) {
    std::string program = batch::read_start(absl::StrCat("/proc/", pid, "/cmdline"));
    program.resize(std::min(program.find('\0'), program.size()));
    // A login shell's name starts with a dash.
    if (program.starts_with('-')) program.erase(0, 1);
    const std::string name = std::filesystem::path(program).filename();
    if (std::ranges::find(kKnownShells, name) != kKnownShells.end()) {
      return program.starts_with('/') ? program : name;
    }
  }
  return std::nullopt;
}

std::vector<std::string> exported_functions() {
  constexpr std::string_view kPrefix = "BASH_FUNC_";
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with(kPrefix)) continue;
    names.emplace_back(text.substr(kPrefix.size(), text.find("%%=") - kPrefix.size()));
  }
  return names;
}

}  // namespace

Shell Shell::for_command_line() {
  std::optional<std::string> path = batch::environment_variable("PARALLEL_SHELL");
  if (!path) path = ancestor_shell();
  if (!path) path = batch::environment_variable("SHELL");
  Shell shell{.prefix = {path.value_or("/bin/sh"), "-c"}, .functions = exported_functions()};
  const std::string name = std::filesystem::path(shell.prefix.front()).filename();
  if (name == "fish") shell.dialect = Dialect::kFish;
  if (name.ends_with("csh")) shell.dialect = Dialect::kCsh;
  shell.has_startup_files = shell.dialect != Dialect::kPosix || name == "zsh" ||
                            batch::environment_variable("BASH_ENV").has_value();
  return shell;
}

Shell Shell::for_job_files() {
  return {.prefix = {"bash", "-e", "-o", "pipefail", "-c"},
          .has_startup_files = batch::environment_variable("BASH_ENV").has_value(),
          .functions = exported_functions()};
}

bool Shell::only_starts(std::string_view program) const {
  return !has_startup_files && std::ranges::find(functions, program) == functions.end();
}

std::vector<std::string> Shell::arguments_for(std::string_view script,
                                              std::vector<std::string> words) const {
  words.resize(prefix.size() + 1);
  std::ranges::copy(prefix, words.begin());
  // The shell would take a leading sign for an option of its own.
  words.back().assign(script.starts_with('-') || script.starts_with('+') ? 1 : 0, ' ') += script;
  return words;
}

}  // namespace weft::cli
