#include "batch/slurm/link.hpp"

#include <system_error>
#include <weft/weft.hpp>

namespace weft::batch::slurm {

Coro<std::string> Link::converse(Handler handler, std::size_t most_bytes) {
  Task<> transmitter = create_task(transmit());
  std::string problem;
  try {
    co_await receive(handler, most_bytes);
  } catch (const IncompleteReadError&) {
    // The other side has closed.
  } catch (const std::exception& failure) {
    problem = failure.what();
  }
  closed_ = true;
  transmitter.cancel();
  // If a write failed, the other side had gone, and the reader has found that out too.
  [[maybe_unused]] const Outcome<> ended = co_await settle(transmitter);
  co_return problem;
}

Coro<> Link::receive(const Handler& handler, std::size_t most_bytes) {
  for (;;) {
    std::uint32_t size = 0;
    const std::string header = co_await in_.readexactly(sizeof size);
    std::memcpy(&size, header.data(), sizeof size);
    if (size > most_bytes) throw Error("something else wrote into the link");
    const std::string body = co_await in_.readexactly(size);
    Unpacker fields(body);
    const auto kind = static_cast<Message>(fields.read<std::uint8_t>());
    const auto attempt = fields.read<std::uint64_t>();
    handler(kind, attempt, fields);
  }
}

Coro<> Link::transmit() {
  for (;;) {
    co_await propagate(pending_.wait());
    pending_.clear();
    const std::string bytes = std::exchange(outbox_, std::string());
    co_await out_.write(bytes);
  }
}

}  // namespace weft::batch::slurm
