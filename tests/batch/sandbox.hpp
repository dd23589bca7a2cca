#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>
#include <weft/batch/journal.hpp>
#include <weft/batch/run.hpp>
#include <weft/descriptor.hpp>

namespace weft::batch::test {

using Lines = std::vector<std::string>;

/// A job that gives `script` to sh.
Job shell(const std::string& script, const std::string& name = {});

/// Shell text that waits until a file exists.
std::string await_file(const std::string& path);

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);
Lines lines_of(const std::string& text);
Lines sorted(Lines lines);
bool contains(const std::string& text, const std::string& part);

/// Polls until `condition` holds. Fails the test, and returns, if it has not after a minute.
void eventually(const std::function<bool()>& condition);

/// The message of the Error that `action` throws.
std::string refusal_of(const std::function<void()>& action);

/// The processes whose numbers are in the file, one to a line, that are still alive.
std::vector<pid_t> survivors(const std::string& pid_file);

class ListSource final : public JobSource {
 public:
  explicit ListSource(std::vector<Job> jobs) : jobs_(std::move(jobs)) {}

  std::optional<Job> next(const std::stop_token& /*stop*/) override {
    return given_ < jobs_.size() ? std::optional(jobs_[given_++]) : std::nullopt;
  }
  [[nodiscard]] std::optional<std::uint64_t> total() const override { return jobs_.size(); }

 private:
  std::vector<Job> jobs_;
  std::size_t given_ = 0;
};

/// Runs a batch in a process of its own, which ends as the weft command would.
class Runner {
 public:
  explicit Runner(const std::function<Summary()>& batch);
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  ~Runner();

  void send(int signal) const;
  /// Its exit code, or minus the signal that ended it.
  int wait();
  [[nodiscard]] bool has_ended() const;
  [[nodiscard]] bool is_suspended() const;

 private:
  pid_t pid_;
};

/// Each test runs in an empty directory, with the batch's output going to files there.
class Sandbox : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  Summary run_jobs(std::vector<Job> jobs);
  Summary run_graph(const Graph& graph);

  /// What has been written since the last call.
  std::string take_out();
  std::string take_err();

  Options options{.slots = 2, .kill_after = std::chrono::milliseconds(50)};

 private:
  std::filesystem::path before_;
  std::string directory_;
  Descriptor out_;
  Descriptor err_;
};

}  // namespace weft::batch::test
