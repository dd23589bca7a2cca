#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>
#include <weft/batch/place.hpp>
#include <weft/signals.hpp>
#include <weft/subprocess.hpp>

#include "batch/slurm/remote_place.hpp"

namespace weft::batch::slurm {

/// The sbatch option that tells the coordinator, and nothing else, that the time limit nears.
inline constexpr const char* kWarningOption = "--signal=B:USR1@60";

/// The Slurm allocation that this process is in, with a worker on each node. It serves one run.
class Allocation final : public Cluster {
 public:
  /// How many slots a node with this many CPUs has; 0 for as many as it can take.
  using SlotRule = std::function<std::uint32_t(std::uint32_t cpus)>;

  /// `worker` is the command that runs `run_worker` on a node. From here on, SIGUSR1 is the
  /// warning of the time limit.
  ///
  /// Throws: Error if Slurm does not say what it has granted.
  Allocation(std::vector<std::string> worker, const SlotRule& slots);

  /// On all nodes together; 0 if that is not known in advance.
  [[nodiscard]] std::uint32_t slots() const;

  /// Whether the warning came during the run.
  [[nodiscard]] bool out_of_time() const { return out_of_time_; }

  Coro<> serve(Roster& roster) override;

 private:
  struct Node {
    std::string name;
    std::uint32_t cpus = 0;
    std::uint32_t slots = 0;
    Stream link;
    RemotePlace place{link};
    std::optional<Subprocess> srun;
    bool awaited = true;  // It has neither joined nor failed.
  };

  void launch(Node& node, int lease);
  Coro<> attend(Node& node, Roster& roster);
  void stop_awaiting(Node& node, Roster& roster);
  Coro<> heed_time_limit(Roster& roster);
  Coro<> end_stragglers();

  SignalSet warning_{SIGUSR1};
  std::vector<std::string> worker_;
  std::list<Node> nodes_;
  std::size_t awaited_ = 0;
  bool out_of_time_ = false;
  bool leaving_ = false;
};

}  // namespace weft::batch::slurm
