#include "batch/refusal.hpp"

#include <absl/strings/str_format.h>

#include "batch/machine.hpp"

namespace weft::batch {
namespace {

std::string job_called(const Job& job) {
  return job.name.empty() ? "a job" : "job '" + job.name + "'";
}

}  // namespace

std::string mention(const Job& job) {
  return job_called(job) + (job.origin.empty() ? "" : " (" + job.origin + ")");
}

void refuse(const Job& job, const std::string& complaint) {
  throw Error((job.origin.empty() ? "" : job.origin + ": ") + job_called(job) + ' ' + complaint);
}

void check_options(const Options& options) {
  if (options.shard.number == 0 || options.shard.number > options.shard.count) {
    throw Error("there is no such shard");
  }
  if (options.min_free_memory != 0 && options.min_free_memory >= total_memory()) {
    throw Error(
        absl::StrFormat("no job could start: %d MiB must be free, and this machine has %d MiB",
                        options.min_free_memory >> 20, total_memory() >> 20));
  }
}

void check_runnable(const Job& job) {
  if (job.arguments.empty() == !job.coroutine) refuse(job, "needs either a command or a coroutine");
  if (job.retry.attempts == 0) refuse(job, "needs at least one attempt");
  if (job.uses.slots == 0) refuse(job, "needs at least one slot");
}

void check_demand(const Job& job, const Options& options) {
  const auto check = [&](std::uint64_t wanted, std::uint64_t there, const std::string& what) {
    if (wanted <= there) return;
    refuse(job, absl::StrFormat("can never run: it uses %d %s, of %d in all", wanted, what, there));
  };
  const bool local = options.cluster == nullptr;
  if (local && options.slots != 0) check(job.uses.slots, options.slots, "slots (cpus)");
  if (local && job.uses.memory != 0) {
    check(job.uses.memory, options.memory != 0 ? options.memory : total_memory(),
          "bytes of memory");
  }
  for (const auto& [name, wanted] : job.uses.named) {
    const auto found = options.resources.find(name);
    if (found != options.resources.end()) {
      const Resource& resource = found->second;
      check(wanted, resource.tokens.empty() ? resource.count : resource.tokens.size(),
            "'" + name + "'");
    } else if (local) {
      refuse(job, "uses '" + name + "', which is not a declared resource");
    }
  }
}

}  // namespace weft::batch
