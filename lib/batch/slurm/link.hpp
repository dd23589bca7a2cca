#pragma once

// The protocol between the coordinator of a batch and one of its workers.
//
// The worker speaks first: a line of greeting, then `kReady`. Each message is its size, its kind,
// the number of the attempt that it concerns, and the fields named below. Either side ends the
// conversation by closing it.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/place.hpp>
#include <weft/coro.hpp>
#include <weft/event.hpp>
#include <weft/stream.hpp>

#include "batch/keeper.hpp"
#include "batch/wire.hpp"

namespace weft::batch::slurm {

/// The number goes up with any change to the messages: weft may be upgraded under a queued batch.
inline constexpr std::string_view kGreeting = "weft worker, protocol 1\n";

/// How much of one attempt's output may be on its way. An attempt whose output has to wait then
/// holds up no other on the same link.
inline constexpr std::size_t kOutputWindow = std::size_t{256} << 10;

enum class Message : std::uint8_t {
  kReady,   ///< From the worker: an Offer.
  kRun,     ///< To the worker: a Command.
  kStop,    ///< To the worker. Ignored if the attempt has ended.
  kOutput,  ///< From the worker: a channel and bytes.
  kTaken,   ///< To the worker: how many bytes of output have left the window.
  kEnded,   ///< From the worker: the kind of Fate and the Ending.
};

/// What a worker finds on its node.
struct Offer {
  std::uint32_t most_slots = 1;
  std::uint64_t memory = 0;  ///< All that the node has.
  std::vector<std::string> gpus{};
};

void offer_fields(auto& offer, auto&& visit) { visit(offer.most_slots, offer.memory, offer.gpus); }

void run_fields(auto& command, auto&& visit) {
  command_fields(command, visit);
  visit(command.outputs);
}

void ending_fields(auto& ending, auto&& visit) {
  visit(ending.exit_code, ending.signal, ending.problem);
}

/// One end of the conversation. It must be used from a single Loop.
class Link {
 public:
  using Handler = std::function<void(Message, std::uint64_t attempt, Unpacker& fields)>;

  /// The streams may be one and the same, and must outlive the link.
  Link(const Stream& in, const Stream& out) : in_(in), out_(out) {}

  /// Queues a message. Those of one turn of the loop leave in one write.
  template <class... Fields>
  void send(Message kind, std::uint64_t attempt, const Fields&... fields) {
    if (closed_) return;
    const std::size_t start = outbox_.size();
    outbox_.append(sizeof(std::uint32_t), '\0');
    Packer pack(outbox_);
    pack(static_cast<std::uint8_t>(kind), attempt, fields...);
    const auto size = static_cast<std::uint32_t>(outbox_.size() - start - sizeof(std::uint32_t));
    std::memcpy(&outbox_[start], &size, sizeof size);
    pending_.set();
  }

  /// Sends what is queued, and passes on each message that comes, until the other side closes.
  /// Gives the reason if it ended in any other way, such as a message of over `most_bytes`.
  ///
  /// Cancellation: must not be cancelled.
  Coro<std::string> converse(Handler handler, std::size_t most_bytes);

 private:
  Coro<> receive(const Handler& handler, std::size_t most_bytes);
  Coro<> transmit();

  const Stream& in_;
  const Stream& out_;
  std::string outbox_;
  Event pending_;
  bool closed_ = false;
};

}  // namespace weft::batch::slurm
