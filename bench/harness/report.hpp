#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "harness/measure.hpp"

namespace bench {

inline constexpr std::array kSystems{"weft", "tbb", "asio", "tokio", "asyncio"};

struct Comparison {
  std::string peer;
  double ratio;  // how many times faster weft is
};

/// Weft against `peer`, or against the fastest peer if that is empty. Nothing if either is absent.
std::optional<Comparison> compare(const Row& row, const std::string& peer = "");

/// Three significant digits, or a whole number.
std::string rounded(double value);

std::string table_heading();

/// `rows` is searched for the same workload on one worker.
std::string table_line(const Row& row, const std::vector<Row>& rows);

std::string as_json(const std::vector<Row>& rows);

/// An SVG chart of weft's speed against the fastest peer on each row that has a target.
std::string as_chart(const std::vector<Row>& rows);

}  // namespace bench
