#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>
#include <weft/coro.hpp>
#include <weft/time.hpp>

namespace weft::batch {

/// A batch was refused, or could not go on. The message is written for the person who ran it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a job holds while one of its attempts runs.
struct Demand {
  std::uint32_t slots = 1;
  std::uint64_t memory = 0;                      ///< In bytes.
  std::map<std::string, std::uint32_t> named{};  ///< How many of each counter or kind of token.

  auto operator<=>(const Demand&) const = default;
};

struct Retry {
  std::uint32_t attempts = 1;  ///< In all, so 1 means no retry.
  /// The wait before the second attempt. It doubles for each later one, up to 64 times itself.
  /// A job holds nothing while it waits.
  Delay delay = std::chrono::seconds(0);
  /// If not empty, only these statuses are retried, as `Ending::exit_status` spells them.
  std::vector<int> on{};
};

/// What a coroutine job knows of its attempt.
struct JobContext {
  std::uint32_t attempt = 1;
  std::uint32_t slot = 1;
  std::map<std::string, std::string> tokens{};  ///< By resource; several are joined by commas.
  /// What the job appends to these is treated as a command's stdout and stderr.
  std::string out{};
  std::string err{};
};

/// One thing to run: a command, or a coroutine.
struct Job {
  /// Required and unique in a graph. A streamed job needs none.
  std::string name{};
  /// Where the job was written, such as "jobs.toml:12". It starts each message that refuses it.
  std::string origin{};

  /// The program, looked up in PATH, and its arguments. No shell is added.
  std::vector<std::string> arguments{};
  /// Runs in place of `arguments`, on a pool. It fails by throwing, and a stop cancels it.
  std::function<Coro<void>(JobContext&)> coroutine{};
  /// The command as people read it, in logs and messages. By default, `arguments` quoted for a
  /// shell.
  std::string display{};

  /// With `directory` and `values`, what the journal knows the job by: the command before its
  /// values were filled in. By default `arguments`, or a coroutine's `name`.
  std::string recipe{};
  std::vector<std::string> values{};

  /// Where it runs, and what `stdout_path`, `inputs` and `outputs` are relative to.
  std::string directory{};
  std::vector<std::string> extra_environment{};  ///< NAME=VALUE, on top of this process's own.
  std::optional<std::string> input{};            ///< Piped to stdin, which is otherwise /dev/null.

  /// Put before each line of output. It includes its separator.
  std::string tag{};
  /// Takes stdout, which appears there only once the job has succeeded. Its folder is created.
  std::string stdout_path{};
  /// Files that take the last attempt's stdout, its stderr and the job's sequence number, however
  /// it ends. They are relative to this process's directory; their folders are created.
  std::string stdout_copy{};
  std::string stderr_copy{};
  std::string sequence_copy{};

  /// A change in the size or time of one of these files makes a finished job run again.
  std::vector<std::string> inputs{};
  /// Files that must exist after the job. If one is missing later, the job runs again.
  std::vector<std::string> outputs{};

  Delay timeout{};  ///< For each attempt; by default, none.
  Retry retry{};
  Demand uses{};
};

/// Stands for the tokens of `resource` that an attempt is granted, which are known only once it
/// starts. It is replaced, with no quoting, in `arguments`, `extra_environment`, `directory`,
/// `tag` and `display`. It is delimited by NUL bytes, so those fields must hold no others.
[[nodiscard]] inline std::string granted(std::string_view resource) {
  return '\0' + std::string(resource) + '\0';
}

/// Stands in the same way for the attempt's slot number, counted from 1.
[[nodiscard]] inline std::string granted_slot() { return granted(""); }

}  // namespace weft::batch
