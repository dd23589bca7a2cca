#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>
#include <weft/batch/journal.hpp>
#include <weft/batch/run.hpp>

#include "cli/command_jobs.hpp"
#include "cli/command_line.hpp"
#include "cli/failure_summary.hpp"
#include "cli/flags.hpp"
#include "cli/job_file.hpp"
#include "cli/overview.hpp"
#include "cli/printable.hpp"
#include "cli/progress_line.hpp"

namespace weft::cli {
namespace {

constexpr int kOwnError = 255;

void complain(std::string_view message) {
  constexpr std::size_t kLongestMessage = 2000;
  static_cast<void>(
      std::fprintf(stderr, "weft: %s\n", printable(message, kLongestMessage).c_str()));
}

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
    throw Refusal(name + " has not been run: there is no " + settings.run.journal);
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

batch::Summary run_jobs(const Settings& settings, batch::Options options) {
  if (settings.job_file) {
    JobFile file = load_job_file(*settings.job_file, settings.policy, settings.tag.has_value());
    options.resources = std::move(file.resources);
    return batch::run(file.graph, options);
  }
  if (settings.sources.front().path == "-" && isatty(STDIN_FILENO) == 1) {
    complain("reading inputs from the terminal; Ctrl-D ends them. Did you forget ::: ?");
  }
  return batch::run(*command_jobs(settings), options);
}

int run_batch(const Settings& settings) {
  ProgressLine progress(settings.progress);
  batch::Options options = settings.run;
  options.stop_on_signal = true;
  if (!options.dry_run && !options.terminal) options.observer = &progress;

  const batch::Summary summary = run_jobs(settings, options);
  if (options.observer != nullptr) progress.finish(summary.progress);
  if (summary.signal != SIGPIPE) {
    static_cast<void>(std::fputs(failure_summary(summary, settings).c_str(), stderr));
    if (!summary.error.empty()) complain(summary.error);
  }
  if (summary.signal != 0) batch::die_by(summary.signal);
  return summary.exit_status();
}

int run_command(const std::vector<std::string>& arguments) {
  const Settings settings = parse_command_line(arguments);
  if (settings.help || (arguments.empty() && isatty(STDIN_FILENO) == 1)) {
    print(help_text());
  } else if (settings.version) {
    print("weft " WEFT_VERSION "\n");
  } else if (settings.status || settings.report) {
    show_journal(settings);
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
