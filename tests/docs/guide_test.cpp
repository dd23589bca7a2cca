#include "docs/page.hpp"

namespace docs::guide {

#include "guide/coroutines.defs"

void expect_task_prints(const char* stated, Body body) {
  expect_prints(stated, [body] { weft::run(body(), {.workers = 4}); });
  expect_prints(stated, [body] { in_virtual_time(body); });
}

TEST(DocsGuide, Coroutines) { expect_prints("guide/coroutines.output", main); }

TEST(DocsGuide, SeveralThingsAtOnce) {
  expect_task_prints("guide/several_things_at_once.output", []() -> weft::Coro<> {
#include "guide/several_things_at_once.body"
  });
}

TEST(DocsGuide, Errors) {
  expect_task_prints("guide/errors.output", []() -> weft::Coro<> {
#include "guide/errors.body"
  });
}

TEST(DocsGuide, Tasks) {
  expect_task_prints("guide/tasks.output", []() -> weft::Coro<> {
#include "guide/tasks.body"
  });
}

TEST(DocsGuide, CancellationAndTimeouts) {
  expect_task_prints("guide/cancellation_and_timeouts.output", []() -> weft::Coro<> {
#include "guide/cancellation_and_timeouts.body"
  });
}

TEST(DocsGuide, TaskGroups) {
  expect_task_prints("guide/task_groups.output", []() -> weft::Coro<> {
#include "guide/task_groups.body"
  });
}

TEST(DocsGuide, SharedState) {
  expect_prints("guide/shared_state.output", [] {
    weft::run([]() -> weft::Coro<> {
#include "guide/shared_state.body"
    });
  });
}

TEST(DocsGuide, Queues) {
  expect_task_prints("guide/queues.output", []() -> weft::Coro<> {
#include "guide/queues.body"
  });
}

TEST(DocsGuide, LongInputs) {
  expect_task_prints("guide/long_inputs.output", []() -> weft::Coro<> {
#include "guide/long_inputs.body"
  });
}

TEST(DocsGuide, BlockingCodeAndComputation) {
  expect_task_prints("guide/blocking_code_and_computation.output", []() -> weft::Coro<> {
#include "guide/blocking_code_and_computation.body"
  });
}

TEST(DocsGuide, FromOrdinaryThreads) {
  expect_prints("guide/from_ordinary_threads.output", [] {
#include "guide/from_ordinary_threads.body"
  });
}

TEST(DocsGuide, Testing) {
  expect_prints("guide/testing.output", [] {
#include "guide/testing.body"
  });
}

}  // namespace docs::guide
