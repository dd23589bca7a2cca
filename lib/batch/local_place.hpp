#pragma once

#include <list>
#include <memory>
#include <weft/batch/options.hpp>
#include <weft/batch/place.hpp>
#include <weft/coro.hpp>

#include "batch/keeper_link.hpp"
#include "batch/pause.hpp"

namespace weft::batch {

/// Runs commands on this machine, each under a keeper. It must be used from a single Loop.
class LocalPlace final : public Place {
 public:
  /// Uses `kill_after`, `terminal`, `out` and `err` of the options. Raises this process's soft
  /// limit on open files; commands get the original one.
  LocalPlace(const Options& options, int lease);
  /// Precondition: no attempt is running.
  ~LocalPlace() override;

  Coro<Fate> run(Attempt& attempt) override;

  /// Signals the processes of every running attempt.
  void signal_commands(int signal) const;

  /// How many attempts the limit on open files allows at once.
  [[nodiscard]] static std::uint32_t most_slots();

 private:
  KeeperSettings settings_;
  Conduit conduit_;
  std::list<std::unique_ptr<KeeperLink>> idle_;
  std::list<std::unique_ptr<KeeperLink>> busy_;
};

/// The cluster that is only this machine.
class LocalMachine final : public Cluster {
 public:
  /// `suspended` runs while the run and its jobs are suspended by Ctrl-Z.
  LocalMachine(const Options& options, PauseClock& suspended)
      : options_(options), suspended_(suspended) {}

  Coro<> serve(Roster& roster) override;

 private:
  Coro<> follow_suspensions(const LocalPlace& place);

  const Options& options_;
  PauseClock& suspended_;
};

}  // namespace weft::batch
