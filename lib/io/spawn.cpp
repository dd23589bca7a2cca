#include "io/spawn.hpp"

#include <spawn.h>

#include <csignal>

#include "io/pipe.hpp"

namespace weft::detail {
namespace {

constexpr int kFirstOtherDescriptor = 3;

void check_spawn(int error, const std::string& what = "posix_spawn") {
  if (error != 0) throw std::system_error(error, std::generic_category(), what);
}

const char* whole_c_string(const std::string& text) {
  if (text.find('\0') != std::string::npos) {
    check_spawn(EINVAL, "weft: a null byte cannot be passed to a program");
  }
  return text.c_str();
}

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(whole_c_string(text)));
  pointers.push_back(nullptr);
  return pointers;
}

/// What the child does to its descriptors and directory before it runs the program.
class SpawnActions : public Pinned {
 public:
  SpawnActions() { check_spawn(posix_spawn_file_actions_init(&actions)); }
  ~SpawnActions() { posix_spawn_file_actions_destroy(&actions); }

  /// Gives this process's end, if it is a pipe.
  Stream redirect(int target, Redirect how) {
    switch (how.kind) {
      case Redirect::Kind::kInherit:
        break;
      case Redirect::Kind::kDevNull:
        check_spawn(posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0));
        break;
      case Redirect::Kind::kStdout:
        if (target != STDERR_FILENO) check_spawn(EINVAL, "weft: kStdout is only for .err");
        check_spawn(posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, target));
        break;
      case Redirect::Kind::kDescriptor:
        hand_over(how.descriptor, target);
        break;
      case Redirect::Kind::kPipe:
        auto [ours, theirs] = open_pipe_ends();
        if (target == STDIN_FILENO) std::swap(ours, theirs);
        hand_over(theirs.get(), target);
        checked(fcntl(ours.get(), F_SETFL, O_NONBLOCK), "fcntl");
        return Stream(std::move(ours));
    }
    return {};
  }

  posix_spawn_file_actions_t actions{};

 private:
  /// Through a copy, since `source` may itself be a number that an earlier action replaces.
  void hand_over(int source, int target) {
    Descriptor& copy = copies_.at(target);
    copy = Descriptor(checked(fcntl(source, F_DUPFD_CLOEXEC, kFirstOtherDescriptor),
                              "weft: cannot pass a descriptor to a program"));
    check_spawn(posix_spawn_file_actions_adddup2(&actions, copy.get(), target));
  }

  std::array<Descriptor, kFirstOtherDescriptor> copies_;
};

struct SpawnAttributes : Pinned {
  explicit SpawnAttributes(bool new_session) {
    check_spawn(posix_spawnattr_init(&attributes));
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    // Servers often ignore it, and the programs of a pipeline rely on it.
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (new_session ? POSIX_SPAWN_SETSID : 0));
  }
  ~SpawnAttributes() { posix_spawnattr_destroy(&attributes); }

  posix_spawnattr_t attributes{};
};

}  // namespace

pid_t spawn_program(const std::vector<std::string>& arguments, const SubprocessOptions& options,
                    StandardPipes& pipes) {
  if (arguments.empty()) check_spawn(EINVAL, "weft: a Subprocess needs a program");
  std::string failure = "weft: cannot start " + arguments.front();

  SpawnActions files;
  pipes[STDIN_FILENO] = files.redirect(STDIN_FILENO, options.in);
  pipes[STDOUT_FILENO] = files.redirect(STDOUT_FILENO, options.out);
  pipes[STDERR_FILENO] = files.redirect(STDERR_FILENO, options.err);
  check_spawn(posix_spawn_file_actions_addclosefrom_np(&files.actions, kFirstOtherDescriptor));
  if (const std::string directory(options.directory); !directory.empty()) {
    check_spawn(posix_spawn_file_actions_addchdir_np(&files.actions, whole_c_string(directory)));
    failure += " in " + directory;
  }

  const SpawnAttributes process(options.start_new_session);
  const std::vector<char*> argv = c_strings(arguments);
  std::vector<char*> variables;
  if (options.environment != nullptr) variables = c_strings(*options.environment);
  pid_t pid = 0;
  check_spawn(posix_spawnp(&pid, argv.front(), &files.actions, &process.attributes, argv.data(),
                           variables.empty() ? environ : variables.data()),
              failure);
  return pid;
}

}  // namespace weft::detail
