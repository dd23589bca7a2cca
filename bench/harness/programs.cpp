#include "harness/programs.hpp"

#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <system_error>

#include "harness/registry.hpp"

namespace bench {
namespace {

using Command = std::vector<std::string>;

Sample sample_from(Command command, const std::string& workload, Request request) {
  command.insert(command.end(), {workload, std::to_string(request.workers),
                                 std::to_string(request.rounds), std::to_string(request.size)});
  Sample sample{};
  if (!(std::istringstream(output_of(command)) >> sample.cost >> sample.checksum >> sample.tail)) {
    throw std::runtime_error(command.front() + " printed no sample of " + workload);
  }
  return sample;
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

Command peer_command(const std::string& system) {
  if (system == "tokio") return {this_program().replace_filename("weft_bench_tokio")};
  if (system != "asyncio") return {};
  const char* python = std::getenv("WEFT_PYTHON");
  return {python != nullptr ? python : "python3.14", WEFT_BENCH_SOURCE_DIR "/peers/on_uvloop.py"};
}

}  // namespace

std::string output_of(Command command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::system_category());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), count);
  }
  close(ends[0]);

  if (error != 0) throw std::system_error(error, std::system_category(), command.front());
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error(command.front() + " failed");
  return output;
}

void add_external_peer(const std::string& system) {
  const Command command = peer_command(system);
  if (command.empty()) return;
  try {
    std::istringstream names(output_of(command));
    for (std::string name; names >> name;) {
      add_implementation(
          system, {name, [=](Request request) { return sample_from(command, name, request); }});
    }
  } catch (const std::runtime_error& error) {
    std::cerr << system << " is left out (see docs/performance.md): " << error.what() << '\n';
  }
}

Sample sample_in_own_process(const std::string& system, const std::string& workload,
                             Request request) {
  return sample_from({this_program(), "sample", system}, workload, request);
}

void print_sample(const std::string& system, const std::string& workload, Request request) {
  add_external_peer(system);
  const Implementation* implementation = find_implementation(system, workload);
  if (implementation == nullptr) throw std::runtime_error(system + " has no workload " + workload);
  const Sample sample = implementation->run(request);
  absl::PrintF("%f %d %f\n", sample.cost, sample.checksum, sample.tail);
}

}  // namespace bench
