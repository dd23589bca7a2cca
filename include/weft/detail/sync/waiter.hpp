#pragma once

#include <cstdint>
#include <utility>
#include <weft/coro.hpp>
#include <weft/detail/sync/waiter_list.hpp>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {

/// A task's wait at a monitor. The race between a wake and a cancel is settled here, once.
///
/// 1. A waiter joins a list in the section that found it has to wait, which is before `enlist`. A
///    wake that comes in between only marks it, and `enlist` then declines to park.
/// 2. Whichever of a wake and a cancel first finds it waiting wakes the task.
/// 3. A wake hands nothing over. The task takes its item or permit when it resumes, in `proceed`;
///    or, if a cancel has come meanwhile, passes the wake on. So a cancel loses nothing.
class Waiter : public Wait, Detour {
 public:
  /// In `proceed`: whether this was woken, rather than cancelled while it waited.
  [[nodiscard]] bool was_woken() const noexcept { return status_ == Status::kWoken; }

  /// That of the running task, for `Blocker::holder`. A child of a gather gets a task for this.
  [[nodiscard]] Identity identity() const noexcept { return running_task().identity(); }

  /// Before the operation takes or gives something: seals the task if that is all it has left to
  /// do. False, with `failure` set, if the operation must give up instead.
  bool commit(Effect effect = Effect::kTake) noexcept {
    return !next_.is_last_act() || seal_task(effect);
  }

 protected:
  Waiter() noexcept {}  // NOLINT(modernize-use-equals-default): only a wait fills the fields in.
  ~Waiter() = default;

  /// Lets other tasks run before the first step. Gives true, for `start` to return.
  bool step_aside(Monitor& monitor) noexcept;

  /// After a first step that did not end in kDone. Gives what `start` returns.
  bool wait_or_fail(Monitor& monitor, Verdict verdict) noexcept;

  Resumer next_;

 private:
  friend Section;
  friend WaiterList;

  enum class Status : std::uint8_t { kAside, kWaiting, kWoken, kCancelled };

  [[nodiscard]] virtual const char* operation() const noexcept = 0;
  virtual Verdict arrive(Section& section) noexcept = 0;
  virtual Verdict proceed(Section& section) noexcept = 0;

  bool enlist(TaskState& task) noexcept final;
  bool interrupt(const Failure& reason) noexcept final;
  [[nodiscard]] Blocker blocker() const noexcept final;
  static Resumer on_resume(Detour& detour) noexcept;
  Verdict take_step() noexcept;
  bool seal_task(Effect effect) noexcept;

  Monitor* monitor_;
  WaiterList* list_;
  TaskState* task_;  // Null until `enlist`.
  Waiter* older_;    // Once woken: the next in the section's chain.
  Waiter* newer_;
  Status status_;
  bool linked_;
  bool dismissed_;
};

/// The operation of every awaitable in this layer. The awaitable is a `Rule`, which has:
///
///     const char* operation() const;       // For `Blocker::what`.
///     Monitor& monitor() const;
///     Verdict arrive(Section&, Waiter&);   // The first step. To wait, it joins a list.
///     Verdict proceed(Section&, Waiter&);  // The step after each wait. The waiter has left its
///                                          // list, and has a `failure` if it is to give up.
///     Value take();                        // Optional.
///     bool ready() const;                  // Optional: true if no step is needed.
///     static constexpr bool kAlwaysWaits;  // Optional.
template <class Rule, class Result = void>
class SyncOperation final : public Waiter {
 public:
  using Value = Result;

  explicit SyncOperation(Rule&& rule) : rule_(std::move(rule)) {}
  explicit SyncOperation(const Rule& rule) : rule_(rule) {}

  [[gnu::always_inline]] bool start(Resumer next) noexcept {
    Monitor& monitor = rule_.monitor();
    next_ = next;
    // Before anything is taken, since a cancel may arrive at the yield.
    if constexpr (!requires { Rule::kAlwaysWaits; }) {
      if (should_cooperate()) [[unlikely]] {
        return step_aside(monitor);
      }
    }
    if constexpr (requires { rule_.ready(); }) {
      if (rule_.ready()) return false;
    }
    Verdict verdict = Verdict::kDone;
    {
      Section section(monitor);
      verdict = rule_.arrive(section, *this);
      if (verdict == Verdict::kDone) [[likely]] {
        return false;
      }
      if (verdict == Verdict::kWaiting) section.add_user();
    }
    return wait_or_fail(monitor, verdict);
  }

  Value take_value() {
    if constexpr (requires { rule_.take(); }) return rule_.take();
  }

 private:
  const char* operation() const noexcept override { return rule_.operation(); }
  Verdict arrive(Section& section) noexcept override { return rule_.arrive(section, *this); }
  Verdict proceed(Section& section) noexcept override { return rule_.proceed(section, *this); }

  Rule rule_;
};

}  // namespace weft::detail
