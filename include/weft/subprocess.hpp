#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/stream.hpp>

namespace weft {
namespace detail {
class ChildProcess;
}

/// Where one of a child's standard streams leads: one of the constants below, or a descriptor,
/// which stays the caller's.
struct Redirect {
  enum class Kind : std::uint8_t { kInherit, kPipe, kDevNull, kStdout, kDescriptor };

  constexpr Redirect(Kind how = Kind::kInherit) noexcept : kind(how) {}
  Redirect(const Descriptor& file) noexcept : kind(Kind::kDescriptor), descriptor(file.get()) {}

  Kind kind;
  int descriptor = -1;
};

inline constexpr Redirect kPipe = Redirect::Kind::kPipe;
inline constexpr Redirect kDevNull = Redirect::Kind::kDevNull;
/// For `err`: wherever `out` leads.
inline constexpr Redirect kStdout = Redirect::Kind::kStdout;

struct SubprocessOptions {
  Redirect in = {};
  Redirect out = {};
  Redirect err = {};
  /// The child's working directory; by default, this process's.
  std::string_view directory = {};
  /// All the child's variables, each as NAME=value; by default, this process's.
  const std::vector<std::string>* environment = nullptr;
  /// Detaches the child from the terminal, and so from Ctrl-C.
  bool start_new_session = false;
};

/// A child process. It starts with no signal blocked, and no descriptors but its standard three.
class Subprocess {
 public:
  struct Output {
    std::string out;
    std::string err;
    int returncode;
  };

  /// Starts `arguments[0]`, which is looked up in this process's PATH unless it has a slash. No
  /// shell is involved.
  ///
  /// Throws: std::system_error, naming the program, if it cannot be started.
  explicit Subprocess(const std::vector<std::string>& arguments, SubprocessOptions options = {});

  Subprocess(Subprocess&& other) noexcept = default;
  Subprocess& operator=(Subprocess other) noexcept {
    std::swap(child_, other.child_);
    return *this;
  }

  /// Closes the pipes. A child that is still running is killed, with its children, theirs and so
  /// on, and this blocks while the child dies.
  ~Subprocess();

  /// The pipes that were asked for. The others are closed streams.
  [[nodiscard]] const Stream& in() const;
  [[nodiscard]] const Stream& out() const;
  [[nodiscard]] const Stream& err() const;

  /// Waits for the child to end, and gives its exit status, or minus the signal that killed it. A
  /// child cannot end while it writes to a full pipe; `communicate` takes care of that.
  ///
  /// Cancellation: the child goes on.
  [[nodiscard]] Coro<int> wait() const;

  /// Writes `input` to `in()` and closes it, while it reads the other pipes to their ends; then
  /// waits for the child. A child that does not read all its input is no error.
  ///
  /// Cancellation: the child goes on, and no output is lost; part of `input` may have been sent.
  /// Throws: std::system_error, also if there is input but `in()` is closed.
  [[nodiscard]] Coro<Output> communicate(std::string input = {}) const;

  /// What `wait` gives, if the child has ended.
  [[nodiscard]] std::optional<int> returncode() const;

  [[nodiscard]] pid_t pid() const;

  /// Does nothing once the child has ended. It never reaches a later process with the same number.
  ///
  /// Throws: std::system_error.
  void send_signal(int signal) const;
  void terminate() const;
  void kill() const;

 private:
  [[nodiscard]] const std::shared_ptr<detail::ChildProcess>& child() const;

  std::shared_ptr<detail::ChildProcess> child_;
};

}  // namespace weft
