#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <weft/batch/place.hpp>

#include "batch/slurm/link.hpp"

namespace weft::batch::slurm {

/// A worker, as the coordinator sees it.
class RemotePlace final : public Place {
 public:
  using Sizer = std::function<Capacity(const Offer&)>;

  /// `stream` leads to the worker, and must outlive this.
  explicit RemotePlace(const Stream& stream) : stream_(stream), link_(stream, stream) {}

  /// Keeps this place on the roster, with the capacity that `sizer` gives, from the worker's
  /// greeting until the link ends. Gives the reason unless the worker just closed it.
  ///
  /// Cancellation: must not be cancelled.
  Coro<std::string> serve(Roster& roster, Sizer sizer);

  /// After `serve`, once the worker's processes are known to be gone: its attempts are lost.
  void give_up();

  Coro<Fate> run(Attempt& attempt) override;

 private:
  struct Call {
    std::list<std::pair<Channel, std::string>> output;
    std::optional<Fate> fate;
    Event changed;
  };

  Coro<std::string> await_greeting();
  void note(Message kind, std::uint64_t number, Unpacker& fields);

  const Stream& stream_;
  Link link_;
  std::map<std::uint64_t, Call*> calls_;
  std::uint64_t calls_made_ = 0;
};

}  // namespace weft::batch::slurm
