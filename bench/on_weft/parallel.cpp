#include "kernels.hpp"
#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

long plain_fib(long n) {
  if (n < 2) return n;
  const auto [a, b] =
      weft::fork_join([n] { return plain_fib(n - 1); }, [n] { return plain_fib(n - 2); });
  return a + b;
}

weft::Coro<Sample> fib_fork_join(Request request) {
  co_return time_rounds(request, [&] { return plain_fib(request.size); });
}

constexpr auto kForkJoin = [](const auto&... parts) { weft::fork_join(parts...); };

weft::Coro<Sample> matrix_product(Request request) {
  co_return time_products(request, [](const Product& product) { multiply(product, kForkJoin); });
}

weft::Coro<Sample> sort(Request request) {
  co_return time_sorts(request,
                       [](Keys keys, Keys scratch) { merge_sort(keys, scratch, kForkJoin); });
}

weft::Coro<Sample> update_cells(Request request) {
  co_return time_updates(request, [](Cell* cells, long count) {
    weft::parallel_for(0L, count, [cells](long i) { update(cells, i); });
  });
}

weft::Coro<Sample> sum_terms(Request request) {
  co_return time_rounds(request, [&] {
    return weft::parallel_reduce(
        0L, request.size, std::uint64_t{0}, [](long i) { return reduce_term(i); }, std::plus());
  });
}

const Registration kParallel("weft", {{"fib_fork_join", on_pool(fib_fork_join)},
                                      {"matrix_product", on_pool(matrix_product)},
                                      {"merge_sort", on_pool(sort)},
                                      {"parallel_for", on_pool(update_cells)},
                                      {"parallel_reduce", on_pool(sum_terms)}});

}  // namespace
}  // namespace bench::on_weft
