#include <gtest/gtest.h>

#include <fstream>
#include <string>
#include <vector>

#include "conformance/run.hpp"

namespace weft::conformance {
namespace {

class Scenarios : public testing::TestWithParam<const char*> {
 protected:
  static std::string path(const char* extension) {
    return std::string(WEFT_SCENARIOS_DIR "/") + GetParam() + extension;
  }

  static std::vector<std::string> stored_traces() {
    std::ifstream file(path(".trace"));
    std::vector<std::string> traces;
    for (std::string line; std::getline(file, line); traces.back() += line + "\n") {
      if (traces.empty() || line.starts_with("# ")) traces.emplace_back();
    }
    return traces;
  }

  void SetUp() override { ASSERT_FALSE(scenarios.empty()); }

  const std::vector<Scenario> scenarios = load(path(".jsonl"));
};

TEST_P(Scenarios, OnALoopGiveTheTracesOfAsyncio) {
  const std::vector<std::string> expected = stored_traces();
  ASSERT_EQ(scenarios.size(), expected.size());
  for (std::size_t i = 0; i < scenarios.size(); ++i) {
    EXPECT_EQ(trace_on_loop(scenarios[i]), expected[i]);
  }
}

TEST_P(Scenarios, OnAPoolEndOnceAndLeakNothing) {
  for (const Scenario& scenario : scenarios) EXPECT_EQ(faults_on_pool(scenario), "");
}

INSTANTIATE_TEST_SUITE_P(Stored, Scenarios, testing::Values("cases", "sample"),
                         [](const auto& set) { return std::string(set.param); });

}  // namespace
}  // namespace weft::conformance
