#include "conformance/text.hpp"

#include <weft/barrier.hpp>
#include <weft/queue.hpp>

namespace weft::conformance {

AnyFuture untyped(const Fut& future) {
  return std::visit([](const AnyFuture& any) { return any; }, future);
}

std::string text(int value) { return std::to_string(value); }
std::string text(bool value) { return value ? "true" : "false"; }
std::string text(std::size_t value) { return std::to_string(value); }
std::string text(const std::string& word) { return word; }

std::string text(const Outcome<int>& outcome) {
  return outcome.ok() ? text(outcome.value()) : text(outcome.exception());
}

std::string text(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const UserError& user) {
    return "E" + text(user.number);
  } catch (const CancelledError& cancel) {
    return cancel.message().empty() ? "Cancelled" : "Cancelled(" + cancel.message() + ")";
  } catch (const TimeoutError&) {
    return "Timeout";
  } catch (const ExceptionGroup& group) {
    return "Group" + text(group.exceptions());
  } catch (const InvalidStateError&) {
    return "InvalidState";
  } catch (const QueueEmpty&) {
    return "QueueEmpty";
  } catch (const QueueFull&) {
    return "QueueFull";
  } catch (const QueueShutDown&) {
    return "QueueShutDown";
  } catch (const BrokenBarrierError&) {
    return "BrokenBarrier";
  } catch (const std::logic_error&) {
    return "Misuse";
  } catch (...) {
    return "<unexpected> " + describe(error);
  }
}

std::string result_of(const Fut& future) {
  return std::visit([](const auto& typed) { return text(typed.result()); }, future);
}

std::string state_of(const Fut& future) {
  const AnyFuture any = untyped(future);
  if (!any.done()) return "pending";
  if (any.cancelled()) return "cancelled";
  const std::exception_ptr error = any.exception();
  return error ? "error(" + text(error) + ")" : "result(" + result_of(future) + ")";
}

std::string ending(const std::string& value) { return value.empty() ? "" : " = " + value; }
std::string ending(const std::exception_ptr& error) { return " ! " + text(error); }

}  // namespace weft::conformance
