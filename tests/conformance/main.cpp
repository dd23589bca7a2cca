#include <exception>
#include <iostream>
#include <string_view>

#include "conformance/run.hpp"

int main(int argc, char** argv) try {
  const bool on_pool = argc == 3 && std::string_view(argv[1]) == "--pool";
  if (argc != 2 && !on_pool) {
    std::cerr << "usage: weft_scenarios FILE.jsonl         print each scenario's trace on a loop\n"
                 "       weft_scenarios --pool FILE.jsonl  print only what goes wrong on a pool\n";
    return 2;
  }
  bool faulty = false;
  for (const auto& scenario : weft::conformance::load(argv[argc - 1])) {
    const std::string output = on_pool ? faults_on_pool(scenario) : trace_on_loop(scenario);
    faulty |= on_pool && !output.empty();
    std::cout << output << std::flush;
  }
  return faulty ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "weft_scenarios: " << error.what() << '\n';
  return 2;
}
