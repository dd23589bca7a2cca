#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "support/actors.hpp"
#include "support/executors.hpp"

namespace weft::test {
namespace {

static_assert(kCopyableResult<std::vector<std::string>>);
static_assert(!kCopyableResult<std::vector<std::unique_ptr<int>>>);
static_assert(!kCopyableResult<std::map<int, std::tuple<std::vector<std::unique_ptr<int>>>>>);

TEST(Promises, AreSetOnceAndLeaveALateArgumentAlone) {
  const Promise<std::unique_ptr<int>> promise;
  const auto future = promise.get_future();
  EXPECT_FALSE(future.done());
  EXPECT_THROW(future.result(), InvalidStateError);
  EXPECT_THROW(static_cast<void>(future.exception()), InvalidStateError);
  EXPECT_TRUE(promise.set_result(std::make_unique<int>(1)));

  auto late = std::make_unique<int>(2);
  EXPECT_FALSE(promise.set_result(std::move(late)));
  EXPECT_NE(late, nullptr);  // NOLINT(bugprone-use-after-move)
  EXPECT_FALSE(promise.set_exception(TimeoutError()));
  EXPECT_FALSE(future.cancel());
  EXPECT_FALSE(future.exception());
  EXPECT_EQ(*future.result(), 1);
  EXPECT_THROW(future.result(), InvalidStateError) << "the first reader took the value";
}

TEST(Promises, GiveEveryReaderTheException) {
  const Promise<> promise;
  EXPECT_THROW(promise.set_exception(std::exception_ptr()), std::invalid_argument);
  EXPECT_TRUE(promise.set_exception(TimeoutError()));
  EXPECT_THROW(promise.get_future().result(), TimeoutError);
  EXPECT_THROW(promise.get_future().get(), TimeoutError);
  EXPECT_TRUE(promise.get_future().exception());
  EXPECT_FALSE(promise.get_future().cancelled());
}

TEST(Promises, LoseToACancel) {
  const Promise<int> promise;
  const AnyFuture future = promise.get_future();
  EXPECT_TRUE(future.cancel());
  EXPECT_FALSE(promise.set_result(1));
  EXPECT_TRUE(future.done() && future.cancelled());
  EXPECT_THROW(static_cast<void>(future.exception()), CancelledError);
}

TEST(Promises, BreakWhenDroppedOrOverwritten) {
  EXPECT_THROW(
      {
        const Future<int> dropped = Promise<int>().get_future();
        dropped.get();
      },
      BrokenPromise);
  Promise<> promise;
  const Future<> future = promise.get_future();
  promise = Promise<>();
  EXPECT_THROW(future.get(), BrokenPromise);
}

TEST(Promises, EndWithTheExceptionOfAResultThatCannotBeMade) {
  struct Fussy {
    Fussy(int /*unused*/) { throw std::range_error("no"); }
  };
  const Promise<Fussy> promise;
  EXPECT_TRUE(promise.set_result(1));
  EXPECT_THROW(promise.get_future().result(), std::range_error);
}

TEST(PlainThread, IsRefusedWhatNeedsAnExecutor) {
  const Promise<> promise;
  EXPECT_THROW(promise.get_future().add_done_callback([] {}), std::logic_error);
  EXPECT_THROW(create_task(at_once(1)), std::logic_error);
  EXPECT_THROW(ensure_future(gather(at_once(1))), std::logic_error);
  EXPECT_THROW(static_cast<void>(current_executor()), std::logic_error);
  EXPECT_THROW(static_cast<void>(now()), std::logic_error);
  EXPECT_FALSE(current_task());
}

TEST(EmptyHandles, AreRefused) {
  EXPECT_THROW(Future<int>().get(), InvalidStateError);
  EXPECT_THROW(AnyFuture().cancel(), InvalidStateError);
  EXPECT_THROW(static_cast<void>(Task<>().name()), InvalidStateError);
  EXPECT_FALSE(Handle().cancel());
}

WEFT_SUITE(Futures);

TEST_P(Futures, GiveEachWaiterACopy) {
  run([]() -> Coro<> {
    const std::string text(100, 'x');
    const Promise<std::string> promise;
    std::vector<Task<std::string>> waiters;
    for (int i = 0; i < 20; ++i) waiters.push_back(create_task(promise.get_future()));
    co_await yield_now();
    promise.set_result(text);
    for (const auto& waiter : waiters) EXPECT_GIVES(text, waiter);
    EXPECT_EQ(waiters[0].result(), text);
    EXPECT_EQ(ensure_future(waiters[0]), waiters[0]);
    const AnyFuture untyped = waiters[0];
    EXPECT_ENDS("ok", untyped);
  });
}

TEST_P(Futures, ResumeAWaiterOnItsOwnExecutor) {
  const Pool other({.workers = 1});
  run([&]() -> Coro<> {
    for (int i = 0; i < 100; ++i) {
      EXPECT_GIVES(i, other.create_task(after_turns(i % 3, i)));
      EXPECT_EQ(current_executor(), executor());
    }
  });
}

TEST_P(Futures, RefuseToBlockAnExecutor) {
  const Pool other({.workers = 1});
  const Loop loop;
  run([&]() -> Coro<> {
    const Promise<int> promise;
    EXPECT_THROW(promise.get_future().get(), std::logic_error);
    EXPECT_THROW(other.run(at_once(1)), std::logic_error);
    EXPECT_THROW(loop.run(at_once(1)), std::logic_error);
    promise.set_result(1);
    EXPECT_EQ(promise.get_future().get(), 1);
    co_return;
  });
}

TEST_P(Futures, RunACallbackOnTheExecutorThatWasPassed) {
  const Promise<int> promise;
  const Promise<int> seen;
  const auto note = [&](const Future<int>& done) {
    EXPECT_EQ(current_executor(), executor());
    seen.set_result(done.result());
  };
  promise.get_future().add_done_callback(note, executor());
  promise.set_result(6);
  EXPECT_EQ(run(seen.get_future()), 6);
}

TEST(DoneCallbacks, RunInOrderAndNeverInline) {
  const Loop loop;
  const Promise<> promise;
  const Future<> future = promise.get_future();
  std::string order;
  const auto add = [&](char name) {
    return future.add_done_callback([&order, name] { order += name; }, loop);
  };
  const CallbackId first = add('a');
  const CallbackId removed = add('x');
  add('b');
  EXPECT_FALSE(Promise<>().get_future().remove_done_callback(first)) << "it is another future's";
  EXPECT_FALSE(future.remove_done_callback({}));
  EXPECT_TRUE(future.remove_done_callback(removed));
  EXPECT_FALSE(future.remove_done_callback(removed));
  promise.set_result();
  EXPECT_FALSE(future.remove_done_callback(first)) << "it is scheduled";
  add('c');
  EXPECT_EQ(order, "");
  loop.run_once();
  EXPECT_EQ(order, "abc");
}

TEST_P(Futures, LetCallbacksCancelAddRemoveAndThrow) {
  run([]() -> Coro<> {
    const Task<int> a = create_task(forever());
    const Task<int> b = create_task(forever());
    const Promise<> unset;
    const CallbackId id = unset.get_future().add_done_callback([] { ADD_FAILURE(); });
    const Promise<bool> last;
    a.add_done_callback([b] {
      b.cancel();
      throw std::runtime_error("boom");
    });
    b.add_done_callback([&] {
      EXPECT_FALSE(a.cancel());
      const bool removed = unset.get_future().remove_done_callback(id);
      b.add_done_callback([&last, removed] { last.set_result(removed); });
    });
    a.cancel();
    EXPECT_GIVES(true, last.get_future());
  });
  EXPECT_EQ(finish().size(), 1U);
}

TEST_P(Futures, LetACallbacksDestructorUseTheFuture) {
  const Promise<> promise;
  const Future<> future = promise.get_future();
  std::shared_ptr<void> cancels(nullptr, [future](void* /*unused*/) { future.cancel(); });
  const CallbackId id = future.add_done_callback([owned = std::move(cancels)] {}, executor());
  EXPECT_TRUE(future.remove_done_callback(id));
  EXPECT_TRUE(future.cancelled());
}

}  // namespace
}  // namespace weft::test
