#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <weft/loop.hpp>

#include "batch/files.hpp"
#include "batch/interrupts.hpp"
#include "batch/logbook.hpp"
#include "batch/slurm/allocation.hpp"
#include "batch/slurm/commands.hpp"
#include "batch/wire.hpp"
#include "cli/quote.hpp"
#include "cli/refusal.hpp"
#include "cli/run_batch.hpp"
#include "cli/shell.hpp"
#include "cli/slurm.hpp"

namespace weft::cli {
namespace {

// Whether another process, on another machine, would not find the same bytes there.
bool is_fleeting(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path.starts_with("/dev/") || path.starts_with("/proc/") ||
         std::filesystem::is_other(path, ignored);
}

void copy_to_end(int from, const std::string& source, int to, const std::string& target) {
  std::string buffer(std::size_t{64} << 10, '\0');
  for (;;) {
    const ssize_t size = TEMP_FAILURE_RETRY(::read(from, buffer.data(), buffer.size()));
    if (size == 0) return;
    if (size < 0) batch::throw_cannot("read", source);
    if (!batch::write_all(to, {buffer.data(), static_cast<std::size_t>(size)})) {
      batch::throw_cannot("write", target);
    }
  }
}

// Reads each fleeting source into a nameless file. The folder comes only afterwards, or the
// `find .` that feeds the batch would list it.
std::map<std::size_t, Descriptor> gather_inputs(const Settings& settings) {
  std::map<std::size_t, Descriptor> inputs;
  if (settings.job_file) return inputs;
  hint_if_input_is_typed(settings);
  for (std::size_t i = 0; i < settings.sources.size(); ++i) {
    const std::optional<std::string>& path = settings.sources[i].path;
    if (!path || !is_fleeting(*path)) continue;
    const Descriptor source(*path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(path->c_str(), O_RDONLY | O_CLOEXEC));
    if (!source) batch::throw_cannot("read", *path);
    const std::string folder = batch::temporary_folder();
    Descriptor copy = batch::nameless_file(folder);
    if (!copy) batch::throw_cannot("keep the input in", folder);
    copy_to_end(source.get(), *path, copy.get(), "the input to " + folder);
    ::lseek(copy.get(), 0, SEEK_SET);
    inputs.emplace(i, std::move(copy));
  }
  return inputs;
}

// The arguments stay out of it, since Slurm limits a script's size and refuses one with a CRLF.
std::string batch_script(const SlurmFolder& folder) {
  return absl::StrCat("#!/usr/bin/env bash\n",
                      "export PARALLEL_SHELL=", quote(Shell::for_command_line().prefix.front()),
                      "\nexec ", quote(std::filesystem::read_symlink("/proc/self/exe").native()),
                      " ", std::string(kCoordinatorFlag), " ", folder.path(), " >>",
                      folder.path(SlurmFolder::kOut), " 2>>", folder.path(SlurmFolder::kErr), "\n");
}

// Slurm expands a % anywhere in the whole path, unless the path has a backslash.
std::string as_file_pattern(const std::string& relative) {
  const std::string path = std::filesystem::absolute(relative);
  const std::string special = path.find('\\') != std::string::npos ? "\\" : "%";
  return absl::StrReplaceAll(path, {{special, special + special}});
}

void fill_folder(const SlurmFolder& folder, const std::map<std::size_t, Descriptor>& inputs,
                 const std::vector<std::string>& arguments) {
  for (const auto& [index, input] : inputs) {
    const std::string path = folder.path(SlurmFolder::input_name(index));
    copy_to_end(input.get(), "the input", batch::create_file(path, 0).get(), path);
  }
  std::string packed;
  batch::Packer pack(packed);
  pack(arguments);
  folder.write(SlurmFolder::kArguments, packed);
  folder.write(SlurmFolder::kScript, batch_script(folder));
  folder.write(SlurmFolder::kOut, "");
  folder.write(SlurmFolder::kErr, "");
}

}  // namespace

std::vector<std::string> parse_sbatch_options(const std::string& text) {
  std::string line = text;
  std::ranges::replace(line, '\n', ' ');
  std::vector<std::string> words = split_words(line);
  if (!words.empty() && !words.front().starts_with('-')) {
    throw Refusal("'" + text + "' is not sbatch's options, such as '-N4 -t 2:00:00', or ''");
  }
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    for (const char* unusable : {"-a", "--array", "-W", "--wait", "--wrap", "--test-only"}) {
      if (name == unusable) throw Refusal(name + " cannot be used: weft runs in one allocation");
    }
  }
  return words;
}

std::string submit_script(const SlurmFolder& folder, const std::vector<std::string>& options) {
  // Of two options, the later counts.
  std::vector<std::string> command{"sbatch",
                                   "--job-name=weft",
                                   "--no-kill",
                                   batch::slurm::kWarningOption,
                                   "--output=" + as_file_pattern(folder.path(SlurmFolder::kErr)),
                                   "--open-mode=append"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--parsable", "--no-requeue",
                                 "--chdir=" + std::filesystem::current_path().native(),
                                 folder.path(SlurmFolder::kScript)});
  const Subprocess::Output answer = Loop().run(batch::slurm::ask(command));
  if (!answer.err.empty()) static_cast<void>(std::fprintf(stderr, "%s\n", answer.err.c_str()));
  // A site's wrapper may print something first.
  std::string job = answer.out.substr(answer.out.rfind('\n') + 1);
  if (answer.returncode != 0 || job.find_first_of("0123456789") != 0) {
    throw Refusal("sbatch did not accept the job" + (job.empty() ? "" : ": " + job));
  }
  return job;
}

int submit_batch(const Settings& settings, const std::vector<std::string>& arguments) {
  if (settings.job_file && is_fleeting(*settings.job_file)) {
    throw Refusal("with --slurm, the job file must be a file that the nodes can read");
  }
  // What the coordinator would refuse is refused now, and not after hours in the queue.
  if (std::filesystem::exists(settings.run.journal)) const batch::Logbook usable(settings.run);
  std::map<std::size_t, Descriptor> inputs = gather_inputs(settings);

  const SignalSet interrupts(batch::heeded({SIGINT}));
  const SlurmFolder folder;
  absl::Cleanup unsubmitted = [&folder] { folder.remove(); };
  fill_folder(folder, std::exchange(inputs, {}), arguments);
  check_for_cluster(folder.with_copied_inputs(settings));
  const std::string job = submit_script(folder, *settings.slurm);
  std::move(unsubmitted).Cancel();
  complain("submitted Slurm job " + job + ". If this command is lost, the batch goes on, with " +
           "its output in " + folder.path());
  return follow_batch(folder, job, settings, interrupts);
}

}  // namespace weft::cli
