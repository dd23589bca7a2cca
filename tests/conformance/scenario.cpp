#include "conformance/scenario.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace weft::conformance {
namespace {

Node to_node(const nlohmann::json& json) {
  Node node;
  if (json.is_array()) {
    for (const nlohmann::json& item : json) node.items.push_back(to_node(item));
  } else if (json.is_string()) {
    node.word = json.get<std::string>();
  } else if (!json.is_null()) {
    node.number = json.get<int>();
  }
  return node;
}

}  // namespace

std::vector<Scenario> load(const std::filesystem::path& file) {
  std::ifstream input(file);
  if (!input) throw std::runtime_error("cannot open " + file.string());
  std::vector<Scenario> scenarios;
  for (std::string line; std::getline(input >> std::ws, line);) {
    const auto json = nlohmann::json::parse(line);
    scenarios.push_back({json.at("name").get<std::string>(), to_node(json.at("main"))});
  }
  return scenarios;
}

}  // namespace weft::conformance
