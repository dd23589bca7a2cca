#include "io/process_tree.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <string>
#include <vector>

namespace weft::detail {
namespace {

void stop_children(pid_t parent, std::vector<pid_t>& stopped) {
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + std::to_string(parent) + "/task")) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) kill(stopped.emplace_back(child), SIGSTOP);
  }
}

}  // namespace

// A process with a stop pending completes no fork, so the list of its children stays whole. They
// die youngest first, while a stopped parent keeps their numbers from being used again.
void kill_descendants(pid_t stopped) noexcept {
  std::vector<pid_t> found;
  for (std::size_t listed = 0; listed <= found.size(); ++listed) {
    try {
      stop_children(listed == 0 ? stopped : found[listed - 1], found);
    } catch (const std::exception&) {
      continue;  // It has ended, or there is no memory to look any deeper.
    }
  }
  for (const pid_t process : std::views::reverse(found)) kill(process, SIGKILL);
}

}  // namespace weft::detail
