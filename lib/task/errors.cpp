#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <typeinfo>
#include <weft/detail/sched/dispose.hpp>
#include <weft/detail/sched/memory.hpp>
#include <weft/errors.hpp>

namespace weft {
namespace {

std::string name_of(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

std::string summarize(const std::vector<std::exception_ptr>& exceptions) {
  constexpr std::size_t kMostListed = 8;
  constexpr std::size_t kLongestEntry = 200;  // Or deeply nested groups would take quadratic space.
  std::string text = std::to_string(exceptions.size());
  text += exceptions.size() == 1 ? " error" : " errors";
  for (std::size_t i = 0; i < exceptions.size() && i < kMostListed; ++i) {
    text += (i == 0 ? ": " : "; ") + describe(exceptions[i]).substr(0, kLongestEntry);
  }
  return exceptions.size() > kMostListed ? text + "; ..." : text;
}

}  // namespace

ExceptionGroup::ExceptionGroup(std::vector<std::exception_ptr> exceptions)
    : std::runtime_error(summarize(exceptions)), exceptions_(std::move(exceptions)) {}

// A group may hold another, and so on without end.
ExceptionGroup::~ExceptionGroup() {
  struct Members : detail::Cached {
    std::vector<std::exception_ptr> exceptions;
  };
  if (exceptions_.empty()) return;
  detail::dispose(new (detail::Essential{}) Members{{}, std::move(exceptions_)},
                  [](void* members) noexcept { delete static_cast<Members*>(members); });
}

std::string describe(const std::exception_ptr& exception) {
  if (!exception) return "no exception";
  std::string message;
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& error) {
    message = error.what();
  } catch (const CancelledError& cancel) {
    message = cancel.message();
  } catch (...) {
    message.clear();
  }
  return name_of(*exception.__cxa_exception_type()) + (message.empty() ? "" : ": ") + message;
}

}  // namespace weft
