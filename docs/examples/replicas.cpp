// A request that goes to two replicas under one deadline. The first answer wins; the other request
// is cancelled, and has ended by the time the caller goes on.

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <string>
#include <weft/weft.hpp>

namespace {

using namespace std::chrono_literals;

struct Replica {
  const char* name;
  std::chrono::milliseconds latency;
  bool healthy = true;
};

weft::Coro<std::string> ask(Replica replica) {
  co_await weft::sleep(replica.latency);
  if (!replica.healthy) throw std::runtime_error("the replica is down");
  co_return replica.name;
}

weft::Coro<> request(Replica first, Replica second) {
  const weft::TimePoint start = weft::now();
  try {
    const std::string winner = co_await weft::timeout(100ms, weft::race(ask(first), ask(second)));
    std::cout << winner << " at ";
  } catch (const weft::TimeoutError&) {
    std::cout << "no answer in ";
  } catch (const weft::ExceptionGroup&) {
    std::cout << "both failed at ";
  }
  std::cout << (weft::now() - start) / 1ms << " ms\n";
}

}  // namespace

int main() {
  // The virtual clock makes the printed times exact. `request` runs unchanged on a pool.
  const weft::Loop loop({.virtual_time = true});
  const Replica near{.name = "near", .latency = 20ms};
  const Replica far{.name = "far", .latency = 80ms};
  const Replica stuck{.name = "stuck", .latency = 1h};
  const Replica down{.name = "down", .latency = 30ms, .healthy = false};

  loop.run(request(far, near));
  loop.run(request(down, far));
  loop.run(request(down, stuck));
  loop.run(request(down, down));
}
