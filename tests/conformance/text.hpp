#pragma once

#include <exception>
#include <memory>
#include <string>
#include <variant>
#include <vector>
#include <weft/future.hpp>
#include <weft/outcome.hpp>

namespace weft::conformance {

/// Held by every coroutine, callback and error of a run, so that a leak shows in its count.
using Token = std::shared_ptr<const void>;

/// The numbered error that scenarios raise.
struct UserError : std::exception {
  UserError(int code, Token held) : number(code), token(std::move(held)) {}

  int number;
  Token token;
};

/// A future of any type that a scenario can make.
using Fut = std::variant<Future<int>, Future<std::vector<int>>, Future<std::vector<Outcome<int>>>>;

[[nodiscard]] AnyFuture untyped(const Fut& future);

// How values, errors and states are written in a trace.
[[nodiscard]] std::string text(int value);
[[nodiscard]] std::string text(bool value);
[[nodiscard]] std::string text(std::size_t value);
[[nodiscard]] std::string text(const std::string& word);
[[nodiscard]] std::string text(const std::exception_ptr& error);
[[nodiscard]] std::string text(const Outcome<int>& outcome);

template <class T>
[[nodiscard]] std::string text(const std::vector<T>& items) {
  std::string list;
  for (const T& item : items) list += (list.empty() ? "" : ",") + text(item);
  return "[" + list + "]";
}

/// Throws: what `result()` does.
[[nodiscard]] std::string result_of(const Fut& future);
[[nodiscard]] std::string state_of(const Fut& future);

/// The end of a trace line: " = VALUE", " ! ERROR", or nothing for an empty value.
[[nodiscard]] std::string ending(const std::string& value);
[[nodiscard]] std::string ending(const std::exception_ptr& error);

}  // namespace weft::conformance
