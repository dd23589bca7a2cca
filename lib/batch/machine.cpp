#include "batch/machine.hpp"

#include <csignal>
#include <sstream>
#include <string>

#include "batch/files.hpp"

namespace weft::batch {
namespace {

std::uint64_t meminfo_bytes(std::string_view key) {
  const std::string text = read_start("/proc/meminfo");
  const std::size_t at = text.find(key);
  if (at == std::string::npos) throw_cannot("read", "/proc/meminfo", ENODATA);
  return std::stoull(text.substr(at + key.size())) * 1024;
}

}  // namespace

std::uint64_t total_memory() { return meminfo_bytes("MemTotal:"); }

std::uint64_t available_memory() { return meminfo_bytes("MemAvailable:"); }

std::uint64_t runnable_threads() {
  std::istringstream fields(read_start("/proc/loadavg"));  // "0.20 0.18 0.12 1/80 11206"
  std::string average;
  std::uint64_t runnable = 0;
  fields >> average >> average >> average >> runnable;
  return runnable > 0 ? runnable - 1 : 0;
}

bool is_ignored(int signal) {
  struct sigaction action{};
  ::sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace weft::batch
