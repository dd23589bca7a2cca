#include "batch/spawn.hpp"

#include <absl/strings/str_split.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <utility>

namespace weft::batch {
namespace {

char* exec_string(const char* text) {
  return const_cast<char*>(text);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

void set_variable(std::vector<char*>& variables, const std::string& setting) {
  const std::size_t name_size = setting.find('=') + 1;
  std::erase_if(variables, [&](const char* other) {
    return name_size > 0 && std::strncmp(other, setting.c_str(), name_size) == 0;
  });
  variables.push_back(exec_string(setting.c_str()));
}

// From here to the exec, the process borrows its parent's memory, and must not allocate.
[[noreturn]] void fail_in_child(const char* subject, const char* reason, int status) {
  const auto piece = [](const char* text) { return iovec{exec_string(text), std::strlen(text)}; };
  const std::array pieces{piece("weft: "), piece(subject), piece(": "), piece(reason), piece("\n")};
  [[maybe_unused]] const ssize_t written = ::writev(2, pieces.data(), pieces.size());
  exit_child(status);
}

// A command's words come after those that would have a shell start it.
constexpr std::size_t kShellWords = 3;

// As execvp, which would give a script that has no `#!` line to /bin/sh. Sets errno.
void exec_program(char** shell_argv) {
  char** const argv = shell_argv + kShellWords;
  const std::string_view name = argv[0];
  const auto exec = [&](char* path) {
    ::execv(path, argv);
    if (errno != ENOEXEC) return;
    argv[0] = path;
    ::execvp(shell_argv[0], shell_argv);
    fail_in_child(shell_argv[0], ::strerrordesc_np(errno), 126);
  };
  if (name.empty() || name.find('/') != std::string_view::npos) return exec(argv[0]);

  const char* const search_path = std::getenv("PATH");
  int error = ENOENT;
  for (const absl::string_view folder :
       absl::StrSplit(search_path != nullptr ? search_path : "/bin:/usr/bin", ':')) {
    std::array<char, PATH_MAX> path;
    const absl::string_view start = folder.empty() ? "." : folder;
    if (start.size() + name.size() + 2 > path.size()) continue;
    char* const slash = std::copy(start.begin(), start.end(), path.data());
    *slash = '/';
    *std::copy(name.begin(), name.end(), slash + 1) = '\0';
    exec(path.data());
    if (errno != ENOENT && errno != ENOTDIR) error = errno;
    if (errno == E2BIG || errno == ENOMEM || errno == ETXTBSY) break;  // It was found.
  }
  errno = error;
}

[[noreturn]] void exec_in_child(char** argv, const char* directory, const SpawnSetup& setup) {
  if (setup.dies_with_parent) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setpgid(0, setup.group);
  if (const sched_param none{}; setup.leaves_batch_policy)
    ::sched_setscheduler(0, SCHED_OTHER, &none);
  if (setup.in != 0) ::dup2(setup.in, 0);
  if (setup.out != 1) ::dup2(setup.out, 1);
  if (setup.err != 2) ::dup2(setup.err, 2);
  if (*directory != '\0' && ::chdir(directory) != 0) {
    fail_in_child(directory, ::strerrordesc_np(errno), 126);
  }
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  const char* const program = argv[kShellWords];
  exec_program(argv);
  if (errno != ENOENT) fail_in_child(program, ::strerrordesc_np(errno), 126);
  fail_in_child(program, "command not found", 127);
}

[[gnu::noinline]] pid_t vfork_and_exec(char** argv, const char* directory,
                                       const SpawnSetup& setup) {
  // posix_spawn takes 10% longer, and cannot set the death signal.
  // NOLINTBEGIN(*vfork,*Vfork,*unsafe-functions)
  const pid_t pid = ::vfork();
  if (pid == 0) exec_in_child(argv, directory, setup);
  // NOLINTEND(*vfork,*Vfork,*unsafe-functions)
  return pid;
}

}  // namespace

void exit_child(int status) {
  for (;;) ::syscall(SYS_exit_group, status);
}

pid_t spawn(const Command& command, const SpawnSetup& setup) {
  std::vector<char*> argv;
  argv.reserve(kShellWords + command.arguments.size() + 1);
  for (const char* word : {setup.script_shell, "-c", R"("$0" "$@")"}) {
    argv.push_back(exec_string(word));
  }
  for (const std::string& word : command.arguments) argv.push_back(exec_string(word.c_str()));
  argv.push_back(nullptr);
  if (command.extra_environment.empty() && command.directory.empty()) {
    return vfork_and_exec(argv.data(), "", setup);
  }

  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.push_back(*variable);
  std::string pwd;
  if (!command.directory.empty()) {
    std::error_code ignored;  // The child will report it.
    pwd = "PWD=" + std::filesystem::canonical(command.directory, ignored).native();
    set_variable(variables, pwd);
  }
  for (const std::string& setting : command.extra_environment) set_variable(variables, setting);
  variables.push_back(nullptr);

  // Through `environ`, so that the search for the program uses the command's own PATH.
  char** const original = std::exchange(environ, variables.data());
  const pid_t pid = vfork_and_exec(argv.data(), command.directory.c_str(), setup);
  environ = original;
  return pid;
}

}  // namespace weft::batch
