#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace weft {

/// Thrown at the `co_await` where a cancel reaches a task. It is no `std::exception`, so that
/// ordinary handlers let it pass.
class CancelledError final {
 public:
  CancelledError() = default;
  explicit CancelledError(std::string message) noexcept : message_(std::move(message)) {}

  /// What was given to `cancel`, if anything.
  [[nodiscard]] const std::string& message() const noexcept { return message_; }

 private:
  std::string message_;
};

class TimeoutError : public std::runtime_error {
 public:
  // An empty text needs no memory, and a timeout must be delivered also when there is none.
  TimeoutError() : std::runtime_error("") {}
  [[nodiscard]] const char* what() const noexcept override { return "weft: timed out"; }
};

/// A future, or a handle, is not in the state that the call needs.
class InvalidStateError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

class BrokenPromise : public std::runtime_error {
 public:
  BrokenPromise() : std::runtime_error("") {}  // As for TimeoutError: a destructor makes this.
  [[nodiscard]] const char* what() const noexcept override {
    return "weft: a promise was dropped without a result";
  }
};

/// Several errors that happened together. `what()` lists them.
class ExceptionGroup : public std::runtime_error {
 public:
  explicit ExceptionGroup(std::vector<std::exception_ptr> exceptions);
  ExceptionGroup(const ExceptionGroup&) = default;
  ExceptionGroup(ExceptionGroup&&) = default;
  ExceptionGroup& operator=(const ExceptionGroup&) = default;
  ExceptionGroup& operator=(ExceptionGroup&&) = default;
  ~ExceptionGroup() override;

  /// In the order in which they were seen. Nested groups are not flattened.
  [[nodiscard]] const std::vector<std::exception_ptr>& exceptions() const noexcept {
    return exceptions_;
  }

 private:
  std::vector<std::exception_ptr> exceptions_;
};

/// One line for a person: the exception's type and its message.
[[nodiscard]] std::string describe(const std::exception_ptr& exception);

}  // namespace weft
