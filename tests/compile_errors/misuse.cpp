// Common misuse. Beside each stands the reason that the compiler must give.

#include <vector>
#include <weft/gather.hpp>
#include <weft/promise.hpp>
#include <weft/propagate.hpp>
#include <weft/wait.hpp>

weft::Coro<int> work();

weft::Coro<> awaits_named_coro() {
  weft::Coro<int> coro = work();
  co_await coro;  // error: weft: a Coro runs only once; write std::move(coro)
}

weft::Coro<> awaits_named_gather() {
  auto both = weft::gather(weft::create_task(work()));
  co_await both;  // error: weft: this awaitable runs only once; write std::move
}

weft::Coro<> awaits_number() {
  co_await 1;  // error: weft: this is not something that can be awaited
}

void passes_named_coro(weft::Coro<long> coro) {
  weft::create_task(coro);  // error: weft: this awaitable runs only once; pass it with std::move
}

void passes_number() {
  weft::create_task(1.0);  // error: weft: expected a Coro, another awaitable, or a callable
}

void passes_plain_function() {
  weft::create_task([] { return 'x'; });  // error: weft: the callable must return a Coro
}

void passes_propagate() {
  weft::create_task(weft::propagate(work()));  // error: weft: propagate() must stand directly
}

void waits_for_coros(std::vector<weft::Coro<int>>& coros) {
  static_cast<void>(weft::wait(coros));  // error: weft: wait takes futures and tasks
}

void adds_wrong_callbacks(const weft::Future<int>& future) {
  future.add_done_callback([](int) {});  // error: weft: a done callback takes the future, or
  future.add_done_callback(work);        // error: weft: a callback cannot be a coroutine
}

void drops_coro() {
  work();  // error: a Coro does nothing until it is awaited
}

weft::Promise<int&> reference;  // error: weft: a result cannot be a reference
