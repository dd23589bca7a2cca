#include <absl/strings/str_format.h>

#include <cstring>
#include <weft/batch/record.hpp>

namespace weft::batch {

std::string JobId::hex() const { return absl::StrFormat("%016x%016x", high, low); }

int Ending::exit_status() const {
  if (timed_out) return 124;
  if (signal != 0) return 128 + signal;
  if (exit_code != 0) return exit_code;
  return problem.empty() ? 0 : 1;
}

std::string Ending::describe() const {
  if (timed_out) return "timed out";
  if (!problem.empty()) return problem;
  if (signal == 0) return absl::StrFormat("exit status %d", exit_code);
  const char* name = ::sigabbrev_np(signal);
  return name != nullptr ? absl::StrFormat("killed by SIG%s", name)
                         : absl::StrFormat("killed by signal %d", signal);
}

}  // namespace weft::batch
