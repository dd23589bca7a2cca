#pragma once

#include <exception>
#include <optional>
#include <string>
#include <variant>
#include <weft/coro.hpp>

#include "conformance/stage.hpp"

namespace weft::conformance {

/// A coroutine of the scenario: it prints its start, runs `body` and prints its exit.
Coro<int> coroutine(Stage& stage, std::string name, const Node& body);

/// The error of a `raise` op.
[[nodiscard]] std::exception_ptr error_for(const Stage& stage, const Node& which);

/// The start of an op's line.
[[nodiscard]] std::string heading(const Node& op);

/// What an `AW` operand stands for. An inline coroutine has not started.
using Target = std::variant<Coro<int>, Fut>;
[[nodiscard]] Target target(Stage& stage, const Node& operand);

/// Runs a call op and prints its line. False if `op` is of another kind.
bool run_call(Stage& stage, const std::string& actor, const Node& op);

Coro<std::string> acquire(std::shared_ptr<Lockable> lockable);

/// What an await op waits for, which gives the op's value or an empty text.
[[nodiscard]] Coro<std::string> prepare_await(Stage& stage, const Node& op);

}  // namespace weft::conformance
