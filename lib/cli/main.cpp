#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>
#include <weft/batch/journal.hpp>

#include "cli/command_line.hpp"
#include "cli/flags.hpp"
#include "cli/job_file.hpp"
#include "cli/overview.hpp"
#include "cli/refusal.hpp"
#include "cli/run_batch.hpp"
#include "cli/slurm.hpp"

namespace weft::cli {
namespace {

void write_and_close(std::FILE* file, const std::string& name, std::string_view text) {
  if (file == nullptr || std::fwrite(text.data(), 1, text.size(), file) != text.size() ||
      std::fclose(file) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + name);
  }
}

void print(std::string_view text) { write_and_close(stdout, "stdout", text); }

void show_journal(const Settings& settings) {
  const std::string name = settings.job_file.value_or(settings.run.joblog);
  if (!std::filesystem::exists(settings.run.journal)) {
    throw Refusal(
        name + " has not been run: there is no " + settings.run.journal +
        (settings.run.shard.count > 1 ? "" : ". If it ran in shards, name one with --shard I/N"));
  }
  std::optional<JobFile> file;
  try {
    if (settings.job_file) file = load_job_file(name);
  } catch (const Refusal& refusal) {
    complain(std::string(refusal.what()) + "; showing every job of the journal");
  }
  const Overview overview(name, batch::read_journal(settings.run.journal),
                          file ? &file->graph : nullptr);
  if (settings.report) {
    const std::string page = report_page(overview);
    write_and_close(std::fopen(settings.report->c_str(), "we"), *settings.report, page);
  }
  if (settings.status) print(settings.json ? status_json(overview) : status_text(overview));
}

int run_command(const std::vector<std::string>& arguments) {
  if (const std::optional<int> status = play_slurm_role(arguments)) return *status;
  const Settings settings = parse_command_line(arguments);
  if (settings.help || (arguments.empty() && isatty(STDIN_FILENO) == 1)) {
    print(help_text());
  } else if (settings.version) {
    print("weft " WEFT_VERSION "\n");
  } else if (settings.status || settings.report) {
    show_journal(settings);
  } else if (settings.slurm && !settings.run.dry_run) {
    return run_on_slurm(settings, arguments);
  } else {
    return run_batch(settings);
  }
  return 0;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) try {
  return weft::cli::run_command({argv + 1, argv + argc});
} catch (const std::exception& error) {
  weft::cli::complain(error.what());
  return weft::cli::kOwnError;
}
