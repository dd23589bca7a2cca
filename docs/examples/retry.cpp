// Retry with exponential back-off. On the virtual clock, twelve seconds of it pass at once, and
// every attempt comes at an exact time that a test can check.

#include <chrono>
#include <iostream>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <weft/weft.hpp>

namespace {

using namespace std::chrono_literals;

struct Policy {
  int attempts = 5;
  std::chrono::milliseconds patience = 5s;  // For each attempt.
  std::chrono::milliseconds first_pause = 1s;
};

/// Awaits `call()` until it succeeds. Gives up with the last error, or at a cancel.
template <class Call>
std::invoke_result_t<Call&> retry(Policy policy, Call call) {
  auto pause = policy.first_pause;
  for (int attempt = 1;; ++attempt, pause *= 2) {
    // `settle` rather than `catch`, inside which C++ allows no `co_await`.
    auto outcome = co_await weft::settle(weft::wait_for(call(), policy.patience));
    if (outcome.ok() || outcome.cancelled() || attempt >= policy.attempts) {
      co_return co_await weft::propagate(std::move(outcome));
    }
    co_await weft::sleep(pause);
  }
}

/// Refuses, hangs, refuses again, and then answers.
weft::Coro<int> flaky_service(int attempt) {
  std::cout << "attempt " << attempt << " at " << weft::now().time_since_epoch() / 1s << " s\n";
  if (attempt == 2) co_await weft::sleep(1h);
  if (attempt < 4) throw std::runtime_error("connection refused");
  co_return 42;
}

}  // namespace

int main() {
  const weft::Loop loop({.virtual_time = true});
  int attempts = 0;
  const int answer = loop.run(retry({}, [&] { return flaky_service(++attempts); }));
  std::cout << "got " << answer << '\n';
}
