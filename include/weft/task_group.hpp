#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <weft/detail/compose/own_cancel.hpp>
#include <weft/detail/sched/spin_lock.hpp>
#include <weft/propagate.hpp>
#include <weft/task.hpp>

namespace weft {

/// The children of a running `task_group` block. Any thread may use it while the block lasts.
class TaskGroup : public detail::Pinned {
 public:
  /// Starts a child on the block's executor; see `weft::create_task`. It may borrow whatever
  /// outlives the block.
  ///
  /// A caller that runs in parallel with the children cannot know that one has just failed. If the
  /// group is shutting down, such a caller gets a child that has been cancelled like the others.
  ///
  /// Throws: InvalidStateError if the group has finished or, on its own loop, is shutting down.
  template <class A>
  auto create_task(A&& coro, TaskOptions options = {}) {
    auto owned = detail::own_as_coro(std::forward<A>(coro));
    Admission admission(*this);
    auto task = detail::start_task(*parent_.task().scheduler, std::move(owned), options);
    admission.complete(task);
    return task;
  }

  // For weft's own layers: made and run in the block's task.
  TaskGroup() noexcept = default;
  Coro<> run(Coro<> body);

 private:
  struct Member;
  class Drain;

  /// Holds the group open for a task that is about to start, and the memory to keep track of it.
  class Admission : public detail::Pinned {
   public:
    explicit Admission(TaskGroup& group);
    ~Admission();
    void complete(const AnyFuture& task) noexcept;

   private:
    Member* member_;
  };

  void on_done(Member& member) noexcept;
  void count_out() noexcept;
  bool abort() noexcept;
  [[nodiscard]] bool drained() noexcept;
  [[nodiscard]] detail::Failure combine_errors(const detail::Failure& of_body) noexcept;

  detail::OwnCancel parent_;
  detail::SpinLock lock_;  // For all below. It is never held across a cancel.
  bool exiting_ = false;
  bool aborting_ = false;
  bool parent_waits_ = false;
  std::size_t unfinished_ = 0;  // The block cannot end, nor the group go, until it is zero.
  Member* oldest_ = nullptr;
  Member* newest_ = nullptr;
  Member* next_to_cancel_ = nullptr;
  Member* failed_ = nullptr;  // Newest first.
};

namespace detail {

template <class Body>
using GroupValue = ValueOf<std::invoke_result_t<Body&, TaskGroup&>>;

template <class T, class Body>
Coro<> run_group_body(Body& body, TaskGroup& group, Slot<T>& result) {
  if constexpr (std::is_void_v<T>) {
    co_await propagate(body(group));
  } else {
    result.emplace(co_await propagate(body(group)));
  }
}

template <class Body>
Coro<GroupValue<Body>> run_group(Body body) {
  Slot<GroupValue<Body>> result;
  TaskGroup group;
  co_await propagate(group.run(run_group_body(body, group, result)));
  co_return result.take();
}

}  // namespace detail

/// asyncio's `TaskGroup` block: runs `body(group)` in the current task, waits for every child that
/// was started in the group, and gives the body's value. Children may borrow from the caller and
/// from the body's closure; the body's own locals end before they do.
///
/// The first error, of a child or of the body, cancels all the others.
///
/// Cancellation: reaches the body and each child, and is raised when all have ended. If there are
/// errors too, they come first, and the cancel is raised at the next suspension.
/// Throws: ExceptionGroup, with the children's errors in the order seen and then the body's.
template <class Body>
[[nodiscard]] auto task_group(Body&& body) {
  static_assert(std::is_invocable_v<detail::Taken<Body>&, TaskGroup&>,
                "weft: write task_group([&](weft::TaskGroup& group) -> weft::Coro<> {..})");
  return detail::run_group(detail::take_callable(std::forward<Body>(body)));
}

}  // namespace weft
