#include "batch/spawn.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <utility>

namespace weft::batch {
namespace {

char* exec_string(const std::string& text) {
  return const_cast<char*>(text.c_str());  // NOLINT(cppcoreguidelines-pro-type-const-cast)
}

void set_variable(std::vector<char*>& variables, const std::string& setting) {
  const std::size_t name_size = setting.find('=') + 1;
  std::erase_if(variables, [&](const char* other) {
    return name_size > 0 && std::strncmp(other, setting.c_str(), name_size) == 0;
  });
  variables.push_back(exec_string(setting));
}

// From here to the exec, the process borrows its parent's memory: system calls only.
[[noreturn]] void fail_in_child(const char* subject, const char* reason, int status) {
  const auto piece = [](const char* text) {
    return iovec{const_cast<char*>(text), std::strlen(text)};  // NOLINT(*-const-cast)
  };
  const std::array pieces{piece("weft: "), piece(subject), piece(": "), piece(reason), piece("\n")};
  [[maybe_unused]] const ssize_t written = ::writev(2, pieces.data(), pieces.size());
  exit_child(status);
}

[[noreturn]] void exec_in_child(char* const* argv, const char* directory, const SpawnSetup& setup) {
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
  ::execvp(argv[0], argv);
  if (errno != ENOENT) fail_in_child(argv[0], ::strerrordesc_np(errno), 126);
  fail_in_child(argv[0], "command not found", 127);
}

[[gnu::noinline]] pid_t vfork_and_exec(char* const* argv, const char* directory,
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
  std::vector<char*> argv(command.arguments.size() + 1);
  std::transform(command.arguments.begin(), command.arguments.end(), argv.begin(), exec_string);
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
