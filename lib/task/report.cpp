#include "task/report.hpp"

#include <cstdio>

#include "task/registry.hpp"

namespace weft::detail {
namespace {

void print(const std::string& message, const std::exception_ptr& exception) noexcept {
  try {
    const std::string line =
        "weft: " + message + (exception ? ": " + describe(exception) : "") + "\n";
    std::fwrite(line.data(), 1, line.size(), stderr);
  } catch (const std::bad_alloc&) {
    std::fputs("weft: out of memory while reporting an error\n", stderr);
  }
}

}  // namespace

void report(Scheduler* executor, const ExceptionReport& report) noexcept {
  const auto handler = executor != nullptr ? registry_of(*executor).handler() : nullptr;
  if (!handler) return print(report.message, report.exception);
  try {
    (*handler)(report);
  } catch (...) {
    print(report.message, report.exception);
    print("and the exception handler threw", std::current_exception());
  }
}

void report_callback_exception() noexcept {
  report(thread_state.scheduler, {"callback threw", std::current_exception(), {}});
}

}  // namespace weft::detail
