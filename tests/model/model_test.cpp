#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

#include "model/checks.hpp"

namespace weft::model {

void PrintTo(const Check& check, std::ostream* out) { *out << check.name; }

namespace {

struct Header {
  const char* path;
  std::vector<Check> (*checks)();
};

void PrintTo(const Header& header, std::ostream* out) {
  *out << std::filesystem::path(header.path).stem().string();
}

constexpr Header kHeaders[] = {
    {"include/weft/detail/sched/ring.hpp", queue_checks},
    {"include/weft/detail/sched/fork_deque.hpp", queue_checks},
    {"include/weft/detail/sched/ready_queue.hpp", queue_checks},
    {"include/weft/detail/sched/idle.hpp", idle_checks},
    {"lib/sched/inbox.hpp", idle_checks},
    {"include/weft/detail/sched/serial_queue.hpp", exclusion_checks},
    {"include/weft/detail/sched/spin_lock.hpp", exclusion_checks},
    {"lib/sched/gate.hpp", exclusion_checks},
    {"include/weft/detail/task/callback_list.hpp", callback_list_checks},
    {"include/weft/detail/task/task_word.hpp", task_checks},
    {"include/weft/detail/sched/ref.hpp", task_checks},
};

std::vector<Check> all_checks() {
  std::vector<Check> all;
  for (const auto checks :
       {queue_checks, idle_checks, exclusion_checks, callback_list_checks, task_checks}) {
    std::ranges::copy(checks(), std::back_inserter(all));
  }
  return all;
}

/// The header's lines, without their comments.
std::vector<std::string> code_of(const Header& header) {
  std::ifstream file(std::filesystem::path(WEFT_SOURCE_DIR) / header.path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line.substr(0, line.find("//")));
  }
  return lines;
}

std::size_t count_orderings(const std::vector<std::string>& code) {
  std::size_t count = 0;
  for (const std::string& line : code) {
    for (const char* name : {"kAcquire", "kRelease", "kAcqRel", "kSeqCst", "heavy_fence()"}) {
      for (auto at = line.find(name); at != line.npos; at = line.find(name, at + 1)) ++count;
    }
  }
  return count;
}

std::vector<Site> sites_in(const Header& header) {
  std::vector<Site> found;
  for (Check check : header.checks()) {
    check.executions = 2'000;
    EXPECT_TRUE(passes(check));
    for (const Site& site : sites_reached()) {
      const bool is_new = std::ranges::find(found, site) == found.end();
      if (is_new && site.file.ends_with(header.path)) found.push_back(site);
    }
  }
  return found;
}

/// The orderings that are one step weaker.
std::vector<Order> weaker_than(const Site& site) {
  if (site.order == Order::acq_rel) return {Order::acquire, Order::release};
  if (site.order != Order::seq_cst || site.use == Site::Use::kHeavyFence) return {Order::relaxed};
  if (site.use == Site::Use::kUpdate || site.use == Site::Use::kFence) return {Order::acq_rel};
  return {site.use == Site::Use::kStore ? Order::release : Order::acquire};
}

using Protocol = testing::TestWithParam<Check>;

TEST_P(Protocol, Holds) { EXPECT_TRUE(passes(GetParam())); }

INSTANTIATE_TEST_SUITE_P(Model, Protocol, testing::ValuesIn(all_checks()),
                         testing::PrintToStringParamName());

using Orderings = testing::TestWithParam<Header>;

TEST_P(Orderings, EachWeakeningIsCaught) {
  const Header& header = GetParam();
  const std::vector<std::string> code = code_of(header);
  const std::vector<Site> sites = sites_in(header);
  ASSERT_FALSE(sites.empty());
  EXPECT_EQ(sites.size(), count_orderings(code)) << "no check reaches some ordering";

  int caught = 0;
  for (const Site& site : sites) {
    for (const Order order : weaker_than(site)) {
      const Weakening weakening{site, order};
      const auto fails = [&](const Check& check) { return !passes(check, &weakening); };
      if (std::ranges::any_of(header.checks(), fails)) {
        ++caught;
      } else {
        ADD_FAILURE_AT(header.path, static_cast<int>(site.line))
            << "every check passes with std::memory_order(" << static_cast<int>(order) << ") in\n"
            << code[site.line - 1];
      }
    }
  }
  std::cout << sites.size() << " orderings, " << caught << " weakenings caught\n";
}

INSTANTIATE_TEST_SUITE_P(Model, Orderings, testing::ValuesIn(kHeaders),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace weft::model
