#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>
#include <weft/detail/task/bindings.hpp>

namespace weft {

template <class T>
class ContextVar;

/// A set of values for context variables. Each task and callback runs in a copy of the context
/// that was current when it was made. Copies are cheap and independent.
class Context {
 public:
  /// A context in which no variable is set.
  Context() = default;

  /// Calls a plain function with this as the current context, which keeps what the function sets.
  template <class F>
  decltype(auto) run(F&& function) {
    detail::stop_sharing_context();  // Or the scope would put the parent's back.
    const detail::RunningScope scope(detail::running.strand, &bindings_);
    return std::forward<F>(function)();
  }

  /// The value that `variable` was set to in this context, if any.
  template <class T>
  [[nodiscard]] std::optional<T> get(const ContextVar<T>& variable) const {
    const T* const value = variable.find(bindings_);
    return value != nullptr ? std::optional<T>(*value) : std::nullopt;
  }

  /// For weft's own layers.
  [[nodiscard]] const detail::Ref<detail::Bindings>& bindings() const noexcept { return bindings_; }

 private:
  friend Context copy_context() noexcept;

  detail::Ref<detail::Bindings> bindings_;
};

/// A copy of the current context.
[[nodiscard]] inline Context copy_context() noexcept {
  Context copy;
  copy.bindings_ = detail::current_context();
  return copy;
}

/// A variable with one value for each context, as a `thread_local` has one for each thread.
template <class T>
class ContextVar : public detail::Pinned {
 public:
  /// What `set` replaced.
  class Token {
    friend ContextVar;
    Token(detail::Bindings::Key key, detail::Bindings::Value old) noexcept
        : key_(key), old_(std::move(old)) {}

    detail::Bindings::Key key_;
    detail::Bindings::Value old_;
  };

  ContextVar() = default;
  explicit ContextVar(T default_value) : default_(std::move(default_value)) {}

  /// Throws: std::out_of_range if the variable is not set and has no default.
  [[nodiscard]] T get() const {
    if (const T* const value = find(detail::current_context())) return *value;
    if (default_) return *default_;
    throw std::out_of_range("weft: the context variable is not set");
  }

  [[nodiscard]] T get(T fallback) const {
    const T* const value = find(detail::current_context());
    return value != nullptr ? *value : std::move(fallback);
  }

  Token set(T value) const {
    return {key_, detail::Bindings::exchange(key_, std::make_shared<const T>(std::move(value)))};
  }

  /// Puts back what was there before the `set` that gave `token`.
  ///
  /// Throws: std::invalid_argument if the token is another variable's.
  void reset(Token token) const {
    if (token.key_ != key_) throw std::invalid_argument("weft: the token is another variable's");
    detail::Bindings::exchange(key_, std::move(token.old_));
  }

 private:
  friend Context;

  [[nodiscard]] const T* find(const detail::Ref<detail::Bindings>& bindings) const noexcept {
    return static_cast<const T*>(detail::Bindings::find(bindings.get(), key_));
  }

  detail::Bindings::Key key_ = detail::Bindings::new_key();
  std::optional<T> default_;
};

}  // namespace weft
