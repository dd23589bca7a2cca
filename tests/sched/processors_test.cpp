#include <gtest/gtest.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <utility>
#include <weft/pool.hpp>
#include <weft/processors.hpp>

#include "sched/cgroup.hpp"
#include "support/actors.hpp"

namespace weft::test {
namespace {

class CgroupQuota : public testing::Test {
 protected:
  ~CgroupQuota() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << text << '\n';
  }

  void mount_version_2(const std::string& mounted, const std::string& group) {
    write("proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n30 22 0:26 " + mounted +
                                     " /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw");
    write("proc/self/cgroup", "0::" + group);
  }

  [[nodiscard]] std::optional<unsigned> quota() const {
    return detail::tightest_quota(detail::cgroups_with("cpu", root_));
  }

  /// The limit and what is free, or zeros.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> memory() const {
    const auto found = detail::tightest_memory_limit(detail::cgroups_with("memory", root_));
    return {found.value_or(MemoryLimit()).bytes, found.value_or(MemoryLimit()).free};
  }

 private:
  std::filesystem::path root_ = testing::TempDir() + "weft-cgroup-" + std::to_string(getpid());
};

TEST_F(CgroupQuota, IsAbsentWithoutCgroups) { EXPECT_EQ(quota(), std::nullopt); }

TEST_F(CgroupQuota, IsRoundedUp) {
  mount_version_2("/", "/job");
  write("cg/job/cpu.max", "250000 100000");
  EXPECT_EQ(quota(), 3U);
  write("cg/job/cpu.max", "50000 100000");
  EXPECT_EQ(quota(), 1U);
}

TEST_F(CgroupQuota, IsAbsentForMax) {
  mount_version_2("/", "/job");
  write("cg/job/cpu.max", "max 100000");
  EXPECT_EQ(quota(), std::nullopt);
}

TEST_F(CgroupQuota, IsTheTightestOfTheGroupAndItsParents) {
  mount_version_2("/", "/a/b/c");
  write("cg/a/cpu.max", "200000 100000");
  write("cg/a/b/cpu.max", "max 100000");
  write("cg/a/b/c/cpu.max", "800000 100000");
  write("cg/other/cpu.max", "100000 100000");
  EXPECT_EQ(quota(), 2U);
}

TEST_F(CgroupQuota, IsFoundWhereAContainerMountsOnlyItsOwnGroup) {
  mount_version_2("/pods/one", "/pods/one");
  write("cg/cpu.max", "400000 100000");
  EXPECT_EQ(quota(), 4U);
}

TEST_F(CgroupQuota, ComesFromTheCpuControllerOfVersion1) {
  write("proc/self/mountinfo",
        "31 22 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
        "32 22 0:28 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct");
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job");
  write("cg/cpu/job/cpu.cfs_period_us", "100000");
  write("cg/cpu/job/cpu.cfs_quota_us", "150000");
  EXPECT_EQ(quota(), 2U);
  write("cg/cpu/job/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(quota(), std::nullopt);
}

TEST_F(CgroupQuota, OfMemoryIsTheTightestAndCountsCachedFilesAsFree) {
  mount_version_2("/", "/a/b");
  write("cg/a/b/memory.max", "max");
  EXPECT_EQ(memory(), std::pair(0UL, 0UL));
  write("cg/a/b/memory.max", "1000");
  write("cg/a/b/memory.current", "900");
  write("cg/a/b/memory.stat", "anon 400\nfile 500\ninactive_file 300\nactive_file 100");
  EXPECT_EQ(memory(), std::pair(1000UL, 500UL));
  write("cg/a/memory.max", "2000");
  write("cg/a/memory.current", "1900");
  EXPECT_EQ(memory(), std::pair(1000UL, 100UL));
}

TEST_F(CgroupQuota, OfMemoryComesFromTheMemoryControllerOfVersion1) {
  write("proc/self/mountinfo", "31 22 0:27 / /cg/memory rw - cgroup cgroup rw,memory");
  write("proc/self/cgroup", "4:cpu:/other\n3:memory:/job");
  write("cg/memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(memory(), std::pair(0UL, 0UL));
  write("cg/memory/job/memory.limit_in_bytes", "1000");
  write("cg/memory/job/memory.usage_in_bytes", "800");
  write("cg/memory/job/memory.stat", "inactive_file 10\ntotal_inactive_file 50");
  EXPECT_EQ(memory(), std::pair(1000UL, 250UL));
}

TEST(PoolSize, FollowsAffinity) {
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(available_processors(), 1U);
    EXPECT_EQ(Pool().workers(), 1U);
  }).join();
}

TEST(PoolSize, MayFarExceedTheProcessors) {
  const Pool pool({.workers = 64});
  EXPECT_EQ(pool.workers(), 64U);
  std::vector<Task<long>> trees;
  for (int i = 0; i < 64; ++i) trees.push_back(pool.create_task(fib(15)));
  for (const Task<long>& tree : trees) EXPECT_EQ(tree.get(), 610);
}

TEST(PoolSize, HasALimit) {
  EXPECT_THROW(Pool({.workers = Pool::kMaxWorkers + 1}), std::invalid_argument);
}

}  // namespace
}  // namespace weft::test
