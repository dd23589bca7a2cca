#include "support/executors.hpp"

#include <array>

namespace weft::test {

OnEachExecutor::OnEachExecutor() {
  if (GetParam() != Kind::kLoop) {
    pool_ = std::make_unique<Pool>(PoolOptions{.workers = GetParam() == Kind::kPoolOf1 ? 1U : 4U});
  }
  if (GetParam() == Kind::kLoop) loop_ = std::make_unique<Loop>();
  if (GetParam() == Kind::kLoopOnPool) loop_ = std::make_unique<Loop>(*pool_);
  executor().set_exception_handler([this](const ExceptionReport& report) {
    const std::lock_guard guard(reports_mutex_);
    reports_.push_back(report);
  });
}

OnEachExecutor::~OnEachExecutor() {
  for (const ExceptionReport& report : finish()) {
    // A warning, such as that of a slow shutdown, may be due to a loaded machine alone.
    if (report.exception) ADD_FAILURE() << report.message << ": " << describe(report.exception);
  }
}

const Executor& OnEachExecutor::executor() const {
  if (loop_) return *loop_;
  return *pool_;
}

std::vector<ExceptionReport> OnEachExecutor::finish() {
  loop_.reset();
  pool_.reset();
  const std::lock_guard guard(reports_mutex_);
  return std::exchange(reports_, {});
}

std::string name_of(const testing::TestParamInfo<Kind>& info) {
  constexpr std::array kNames{"Loop", "LoopOnPool", "PoolOf1", "PoolOf4"};
  return kNames.at(static_cast<std::size_t>(info.param));
}

}  // namespace weft::test
