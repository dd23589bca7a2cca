#include "harness/registry.hpp"

#include <map>
#include <utility>

namespace bench {
namespace {

// A function, because registrations run while other files' globals are being initialised.
auto& implementations_by_name() {
  static std::map<std::pair<std::string, std::string>, Implementation> all;
  return all;
}

}  // namespace

Registration::Registration(const std::string& system,
                           std::initializer_list<Implementation> implementations) {
  for (const Implementation& each : implementations) add_implementation(system, each);
}

void add_implementation(const std::string& system, Implementation implementation) {
  Implementation& slot = implementations_by_name()[{system, implementation.workload}];
  slot = std::move(implementation);
}

const Implementation* find_implementation(const std::string& system, const std::string& workload) {
  const auto found = implementations_by_name().find({system, workload});
  return found == implementations_by_name().end() ? nullptr : &found->second;
}

}  // namespace bench
