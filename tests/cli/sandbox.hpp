#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "cli/refusal.hpp"

namespace weft::cli {

struct Ran {
  int status = 0;
  std::string out;
  std::string err;
};

/// A scratch folder in which bash scripts run, with `weft` on their path.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] std::string path(std::string_view name) const { return root_ / "work" / name; }
  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view text);
  [[nodiscard]] bool has(std::string_view name) const {
    return std::filesystem::exists(path(name));
  }

  Ran run(std::string_view script);
  /// The stdout of a script that must succeed.
  std::string out(std::string_view script);

 private:
  std::filesystem::path root_;
};

[[nodiscard]] std::string contents_of(const std::string& path);

/// The message with which `action` is refused.
template <class Action>
std::string refusal_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "(not refused)";
}

}  // namespace weft::cli
