#pragma once

// Where commands run. The engine decides what runs when, and keeps the output and the journal; a
// Place only runs single attempts. Everything here is called on the run's own Loop.

#include <cstdint>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/job.hpp>
#include <weft/batch/options.hpp>
#include <weft/batch/record.hpp>

namespace weft::batch {

/// A job's fields of the same names, with what it was granted filled in.
struct Command {
  std::vector<std::string> arguments{};
  std::vector<std::string> extra_environment{};
  std::string directory{};
  std::optional<std::string> input{};
  /// Those that the command writes itself, and not by way of its stdout.
  std::vector<std::string> outputs{};
};

enum class Channel : std::uint8_t { kOut, kErr };

/// What became of an attempt.
struct Fate {
  enum class Kind : std::uint8_t {
    kEnded,    ///< By itself.
    kStopped,  ///< Because a stop was requested.
    kLost,     ///< Its place failed. The attempt is not spent, and the job runs again.
    kBusy,     ///< The place was short of processes or memory: as `kLost`, after a pause.
  };

  Kind kind = Kind::kEnded;
  Ending ending{};  ///< For `kBusy`, `problem` gives the reason.
};

/// One attempt at a job, as its place sees it.
class Attempt {
 public:
  virtual ~Attempt() = default;

  [[nodiscard]] virtual const Command& command() const = 0;

  /// Requested on a timeout, a halt or a signal, perhaps while a `write` is waiting.
  [[nodiscard]] virtual std::stop_token stop_token() const = 0;

  /// Passes on the next piece of output, one call at a time. It waits while there is no room for
  /// it, perhaps until other attempts have ended, so it must not hold up theirs. It never throws.
  ///
  /// Cancellation: must not be cancelled.
  virtual Coro<void> write(Channel channel, std::string_view bytes) = 0;

  /// A shortcut for a place that reads a pipe: moves some of its bytes on without copying them, if
  /// that is possible at this moment, and says how many. If none, they are to be given to `write`.
  [[nodiscard]] virtual std::size_t splice_from(Channel /*channel*/, int /*pipe*/) { return 0; }
};

class Place {
 public:
  virtual ~Place() = default;

  /// Runs the command. One that exits with 0 and lacks one of its `outputs` has failed: only the
  /// place can tell, as other machines may not see a new file yet. Unless it succeeded or was lost,
  /// its processes are gone on return.
  ///
  /// Cancellation: never cancelled; see `Attempt::stop_token`.
  virtual Coro<Fate> run(Attempt& attempt) = 0;
};

struct Capacity {
  std::string host{};  ///< For the journal and the job log.
  std::uint32_t slots = 1;
  std::uint64_t memory = 0;
  /// The place's own, such as its GPUs. Other names are drawn from `Options::resources`.
  std::map<std::string, Resource> resources{};
};

/// The engine, as a cluster sees it.
class Roster {
 public:
  virtual ~Roster() = default;

  /// `place` must last until `Cluster::serve` is cancelled, or until it is removed and its
  /// attempts have returned.
  virtual void add(Place& place, Capacity capacity) = 0;
  /// No more attempts start there. Those that are running still have to return.
  virtual void remove(Place& place) = 0;
  /// No more places will come: jobs that fit in none of those left end the run with an error.
  virtual void close() = 0;

  /// Start nothing more, and end the run, incomplete, when the running attempts have ended.
  virtual void drain() = 0;
  /// As `drain`, and also stop the running attempts.
  virtual void stop() = 0;
  virtual void warn(std::string message) = 0;

  /// A descriptor, or -1. While any process holds a copy, the next run on this journal waits.
  [[nodiscard]] virtual int lease() const = 0;
};

/// Places that come and go.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// Supplies places for one run. If it throws, the run stops with that error.
  ///
  /// Cancellation: comes once every attempt has returned; the run waits for it to clean up.
  virtual Coro<void> serve(Roster& roster) = 0;
};

}  // namespace weft::batch
