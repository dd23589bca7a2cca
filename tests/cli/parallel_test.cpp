#include <gtest/gtest.h>

#include <fstream>
#include <vector>

#include "cli/sandbox.hpp"

namespace weft::cli {
namespace {

std::vector<std::string> parallel_cases() {
  std::ifstream file(WEFT_SOURCE_DIR "/tests/cli/parallel_cases.txt");
  std::vector<std::string> cases;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty() && !line.starts_with('#')) cases.push_back(line);
  }
  return cases;
}

Ran run_case(const std::string& runner, const std::string& line) {
  return Sandbox().run("P='" + runner + "'\n" + line);
}

class LikeGnuParallel : public testing::TestWithParam<std::string> {};

TEST_P(LikeGnuParallel, InOutputAndStatus) {
  SCOPED_TRACE(GetParam());
  const Ran expected = run_case("parallel --will-cite", GetParam());
  if (expected.err.find("parallel: command not found") != std::string::npos) {
    GTEST_SKIP() << "GNU parallel is not installed";
  }
  const Ran actual = run_case("weft", GetParam());
  EXPECT_EQ(actual.out, expected.out) << actual.err;
  EXPECT_EQ(actual.status, expected.status) << actual.err;
}

INSTANTIATE_TEST_SUITE_P(Cases, LikeGnuParallel, testing::ValuesIn(parallel_cases()));

}  // namespace
}  // namespace weft::cli
