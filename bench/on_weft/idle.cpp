#include "harness/probes.hpp"
#include "on_weft/on_pool.hpp"

namespace bench::on_weft {
namespace {

weft::Coro<> call(std::function<void()> function) {
  function();
  co_return;
}

Submit as_task_on(weft::Pool& pool) {
  return [&pool](std::function<void()> function) { pool.create_task(call(std::move(function))); };
}

Sample wake(Request request) {
  weft::Pool pool = make_pool(request);
  return time_wake_ups(request, as_task_on(pool));
}

Sample idle(Request request) {
  weft::Pool pool = make_pool(request);
  return watch_idling(as_task_on(pool));
}

const Registration kIdle("weft", {{"wake", wake}, {"idle", idle}});

}  // namespace
}  // namespace bench::on_weft
