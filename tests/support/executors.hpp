#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>
#include <weft/loop.hpp>
#include <weft/pool.hpp>

namespace weft::test {

enum class Kind : std::uint8_t { kLoop, kLoopOnPool, kPoolOf1, kPoolOf4 };

/// Runs one test body on every kind of executor. A report that the test does not take fails it.
///
///     WEFT_SUITE(Sleep);
///     TEST_P(Sleep, EndsEarlyWhenCancelled) { run([]() -> Coro<> { ... }); }
class OnEachExecutor : public testing::TestWithParam<Kind> {
 protected:
  OnEachExecutor();
  ~OnEachExecutor() override;

  template <class A>
  auto run(A&& coro) {
    return loop_ ? loop_->run(std::forward<A>(coro)) : pool_->run(std::forward<A>(coro));
  }

  [[nodiscard]] const Executor& executor() const;
  [[nodiscard]] bool serial() const { return loop_ != nullptr; }

  /// Shuts the executor down, and gives what its exception handler has been told.
  std::vector<ExceptionReport> finish();

 private:
  std::mutex reports_mutex_;
  std::vector<ExceptionReport> reports_;
  std::unique_ptr<Pool> pool_;
  std::unique_ptr<Loop> loop_;
};

[[nodiscard]] std::string name_of(const testing::TestParamInfo<Kind>& info);

}  // namespace weft::test

/// Declares a suite of `OnEachExecutor` tests. Use it once per name, inside `namespace weft::test`.
#define WEFT_SUITE(Name)                                                                         \
  class Name : public ::weft::test::OnEachExecutor {};                                           \
  INSTANTIATE_TEST_SUITE_P(                                                                      \
      On, Name, testing::Values(Kind::kLoop, Kind::kLoopOnPool, Kind::kPoolOf1, Kind::kPoolOf4), \
      ::weft::test::name_of)
