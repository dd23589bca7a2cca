#include "cli/sandbox.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "cli/quote.hpp"

namespace weft::cli {

Sandbox::Sandbox() {
  std::string name = std::filesystem::temp_directory_path() / "weft-cli-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  root_ = name;
  std::filesystem::create_directory(root_ / "work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Sandbox::write(std::string_view name, std::string_view text) {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::ofstream(path(name)) << text;
  return path(name);
}

Ran Sandbox::run(std::string_view script) {
  write("../script", script);
  const std::string command =
      "cd " + quote(path("")) + " && unset PARALLEL PARALLEL_SHELL BASH_ENV" +
      " && HOME=" + quote(root_.string()) + " LC_ALL=C PATH=" + quote(WEFT_PROGRAM_DIR) +
      ":$PATH timeout 200 bash ../script </dev/null >../out 2>../err";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), contents_of(root_ / "out"), contents_of(root_ / "err")};
}

std::string Sandbox::out(std::string_view script) {
  const Ran ran = run(script);
  EXPECT_EQ(ran.status, 0) << script << '\n' << ran.err;
  return ran.out;
}

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

}  // namespace weft::cli
