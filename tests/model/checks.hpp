#pragma once

#include <vector>

#include "model/checker.hpp"

namespace weft::model {

std::vector<Check> queue_checks();
std::vector<Check> idle_checks();
std::vector<Check> callback_list_checks();
std::vector<Check> task_checks();
std::vector<Check> exclusion_checks();

}  // namespace weft::model
