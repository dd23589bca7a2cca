#include "batch/slurm/remote_place.hpp"

#include <absl/cleanup/cleanup.h>

#include <system_error>
#include <weft/weft.hpp>

namespace weft::batch::slurm {

Coro<std::string> RemotePlace::serve(Roster& roster, Sizer sizer) {
  std::string problem = co_await await_greeting();
  if (!problem.empty()) co_return problem;
  const Link::Handler handler = [&](Message kind, std::uint64_t number, Unpacker& fields) {
    if (kind != Message::kReady) {
      note(kind, number, fields);
      return;
    }
    Offer offer;
    offer_fields(offer, fields);
    roster.add(*this, sizer(offer));
  };
  problem = co_await link_.converse(handler, 2 * kOutputWindow);
  roster.remove(*this);
  co_return problem;
}

// A site's task prolog may print lines first.
Coro<std::string> RemotePlace::await_greeting() {
  try {
    for (;;) {
      const std::string line = co_await stream_.readline();
      if (line.empty()) co_return "it did not start";
      if (line.ends_with(kGreeting)) co_return "";
      if (line.starts_with(kGreeting.substr(0, kGreeting.rfind(' ')))) {
        co_return "it is another version of weft";
      }
    }
  } catch (const std::system_error& failure) {
    co_return failure.what();
  }
}

void RemotePlace::note(Message kind, std::uint64_t number, Unpacker& fields) {
  const auto found = calls_.find(number);
  if (found == calls_.end() || (kind != Message::kOutput && kind != Message::kEnded)) {
    throw Error("something else wrote into the link");
  }
  Call& call = *found->second;
  if (kind == Message::kOutput) {
    const Channel channel = fields.read<bool>() ? Channel::kErr : Channel::kOut;
    call.output.emplace_back(channel, fields.read<std::string>());
  } else {
    Fate fate{.kind = static_cast<Fate::Kind>(fields.read<std::uint8_t>())};
    ending_fields(fate.ending, fields);
    call.fate = std::move(fate);
  }
  call.changed.set();
}

void RemotePlace::give_up() {
  for (const auto& [number, call] : calls_) {
    if (!call->fate) call->fate = Fate{.kind = Fate::Kind::kLost};
    call->changed.set();
  }
}

Coro<Fate> RemotePlace::run(Attempt& attempt) {
  const std::uint64_t number = ++calls_made_;
  Call call;
  calls_.emplace(number, &call);
  const absl::Cleanup forget = [this, number] { calls_.erase(number); };
  std::string command;
  run_fields(attempt.command(), Packer(command));
  link_.send(Message::kRun, number, std::exchange(command, std::string()));
  const std::stop_callback on_stop(attempt.stop_token(),
                                   [this, number] { link_.send(Message::kStop, number); });
  for (;;) {
    for (; !call.output.empty(); call.output.pop_front()) {
      const std::string& bytes = call.output.front().second;
      co_await attempt.write(call.output.front().first, bytes);
      if (!call.fate) link_.send(Message::kTaken, number, bytes.size());
    }
    if (call.fate) co_return std::move(*call.fate);
    call.changed.clear();
    co_await call.changed.wait();
  }
}

}  // namespace weft::batch::slurm
