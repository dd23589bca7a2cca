#include "batch/slurm/commands.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <system_error>
#include <weft/weft.hpp>

#include "batch/slurm/granted.hpp"

namespace weft::batch::slurm {
namespace {

constexpr std::chrono::minutes kLongestAnswer{1};

// Appends `id_flag` with the job's id, and its cluster if it names one.
std::vector<std::string> about_job(std::vector<std::string> command, const std::string& id_flag,
                                   const std::string& job) {
  const std::size_t split = job.find(';');
  if (split != std::string::npos) command.push_back("--clusters=" + job.substr(split + 1));
  command.push_back(id_flag + job.substr(0, split));
  return command;
}

}  // namespace

Coro<Subprocess::Output> ask(std::vector<std::string> command) {
  std::vector<std::string> environment = neutral_environment();
  // People set these for their own use of the commands.
  if (command.front() != "sbatch") {
    std::erase_if(environment, [](const std::string& setting) {
      return setting.starts_with("SQUEUE_") || setting.starts_with("SCANCEL_") ||
             setting.starts_with("SLURM_TIME_FORMAT=");
    });
    environment.emplace_back("SLURM_TIME_FORMAT=%s");
  }
  Subprocess::Output answer{"", "", 1};
  try {
    const Subprocess process(command, {.in = kDevNull,
                                       .out = kPipe,
                                       .err = kPipe,
                                       .environment = &environment,
                                       .start_new_session = true});
    Coro<Subprocess::Output> exchange = process.communicate();
    answer = co_await wait_for(std::move(exchange), kLongestAnswer);
  } catch (const TimeoutError&) {
    answer.err = command.front() + " did not answer within a minute";
  } catch (const std::system_error& failure) {
    answer.err = failure.what();
  }
  absl::StripAsciiWhitespace(&answer.out);
  absl::StripAsciiWhitespace(&answer.err);
  co_return answer;
}

std::vector<std::string> scancel_command(const std::string& job) {
  return about_job({"scancel"}, "", job);
}

Coro<std::string> job_field(std::string job, std::string field) {
  const std::vector<std::string> command =
      about_job({"squeue", "--noheader", "--states=all", "--format=" + field}, "--jobs=", job);
  const Subprocess::Output answer = co_await ask(command);
  if (answer.returncode != 0) co_return "";
  co_return answer.out.substr(answer.out.rfind('\n') + 1);  // A cluster's name may come first.
}

bool is_final(std::string_view state) {
  constexpr auto kFinal =
      std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED",
                                       "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
  return std::ranges::find(kFinal, state) != kFinal.end();
}

Coro<std::optional<std::chrono::seconds>> time_left(std::string job) {
  Coro<std::string> asking = job_field(std::move(job), "%e");
  const std::string end = co_await std::move(asking);
  std::int64_t seconds = 0;
  if (!absl::SimpleAtoi(end, &seconds)) co_return std::nullopt;
  co_return std::chrono::seconds(seconds - std::time(nullptr));
}

}  // namespace weft::batch::slurm
