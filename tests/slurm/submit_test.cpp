#include <gmock/gmock.h>

#include <cstdlib>

#include "batch/slurm/commands.hpp"
#include "batch/slurm/granted.hpp"
#include "cli/sandbox.hpp"
#include "cli/slurm.hpp"

namespace weft::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// Sets variables for the length of a test.
class SlurmVariables : public ::testing::Test {
 protected:
  void set(const char* name, const char* value) {
    names_.push_back(name);
    ::setenv(name, value, 1);
  }
  void TearDown() override {
    for (const char* name : names_) ::unsetenv(name);
  }

 private:
  std::vector<const char*> names_;
};

TEST_F(SlurmVariables, CpuCountsAreExpandedNodeByNode) {
  set("SLURM_JOB_CPUS_PER_NODE", "72(x2),36");
  EXPECT_THAT(batch::slurm::granted_cpus(), ElementsAre(72, 72, 36));
  set("SLURM_JOB_CPUS_PER_NODE", "");
  EXPECT_THROW(static_cast<void>(batch::slurm::granted_cpus()), batch::Error);
}

TEST_F(SlurmVariables, MemoryIsPerNodeCpuOrGpuAndZeroMeansAll) {
  const batch::slurm::Offer node{.memory = 7, .gpus = {"0", "1"}};
  set("SLURM_MEM_PER_NODE", "0");
  EXPECT_EQ(batch::slurm::granted_memory(3, node), 7U);
  set("SLURM_MEM_PER_GPU", "10");
  EXPECT_EQ(batch::slurm::granted_memory(3, node), 20U << 20);
  set("SLURM_MEM_PER_CPU", "10");
  EXPECT_EQ(batch::slurm::granted_memory(3, node), 30U << 20);
  set("SLURM_MEM_PER_NODE", "10");
  EXPECT_EQ(batch::slurm::granted_memory(3, node), 10U << 20);
}

TEST_F(SlurmVariables, GpusAreThoseOfTheStepAsItsProgramsNumberThem) {
  set("CUDA_VISIBLE_DEVICES", "0,1");
  EXPECT_THAT(batch::slurm::granted_gpus(), IsEmpty());
  set("SLURM_STEP_GPUS", "4,6");
  EXPECT_THAT(batch::slurm::granted_gpus(), ElementsAre("0", "1"));
}

TEST(SlurmCommands, AJobOnAnotherClusterIsCancelledThere) {
  EXPECT_THAT(batch::slurm::scancel_command("12;far"),
              ElementsAre("scancel", "--clusters=far", "12"));
}

TEST(SlurmFlag, ItsValueIsSplitAsAShellWould) {
  EXPECT_THAT(parse_sbatch_options("-N4\n --comment='a b'"), ElementsAre("-N4", "--comment=a b"));
  EXPECT_THAT(parse_sbatch_options(""), IsEmpty());
}

TEST(SlurmFlag, WhatCannotWorkIsRefusedBeforeAnythingIsSubmitted) {
  Sandbox box;
  box.write("bin/sbatch", "#!/bin/sh\ntouch submitted\n");
  box.write("cycle.toml", "version = 1\n[job.a]\nrun = 'true'\nneeds = 'a'\n");
  box.out("chmod +x bin/sbatch; weft --joblog log -j1 --halt now,success=1 true ::: a b");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"gzip ::: a", "'gzip' is not sbatch's options"},
      {"--array=1-9 echo ::: a", "--array cannot be used"},
      {"-W echo ::: a", "-W cannot be used"},
      {"'' --tty echo ::: a", "cannot be used with --slurm"},
      {"'' -f cycle.toml", "cycle.toml:2"},
      {"'' -f <(cat cycle.toml)", "a file that the nodes can read"},
      {"'' echo :::: absent", "absent"},
      {"'' --joblog log true ::: a b", "records an unfinished run"}};
  for (const auto& [arguments, message] : cases) {
    const Ran ran = box.run("unset SLURM_JOB_ID; PATH=$PWD/bin:$PATH weft --slurm " + arguments);
    EXPECT_EQ(ran.status, 255) << arguments;
    EXPECT_THAT(ran.err, HasSubstr(message));
  }
  EXPECT_EQ(box.out("ls -A | xargs"), "bin cycle.toml log log.journal\n");
}

TEST(SlurmFlag, WithoutSlurmTheMissingCommandIsNamed) {
  const Ran ran = Sandbox().run("env -i PATH=/none \"$(command -v weft)\" --slurm '' echo ::: a");
  EXPECT_EQ(ran.status, 255);
  EXPECT_THAT(ran.err, HasSubstr("sbatch: No such file"));
}

TEST(SlurmFlag, ADryRunSubmitsNothingAndNeedNotFitThisMachine) {
  Sandbox box;
  box.write("big.toml", "version = 1\n[job.a]\nrun = 'echo a'\nuses = {cpus = 9, mem = '9T'}\n");
  EXPECT_EQ(box.out("weft --slurm -N2 -j1 --dry-run -f big.toml; ls -A"), "echo a\nbig.toml\n");
}

}  // namespace
}  // namespace weft::cli
