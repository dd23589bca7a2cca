#include <iostream>
#include <weft/weft.hpp>

weft::Coro<long> fib(int n) {
  if (n < 2) co_return n;
  auto [a, b] = co_await weft::gather(fib(n - 1), fib(n - 2));
  co_return a + b;
}

int main() { std::cout << weft::run(fib(30)) << '\n'; }
