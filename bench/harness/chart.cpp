#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>

#include "harness/report.hpp"

namespace bench {
namespace {

// Bars grow from the line of equal speed on a logarithmic axis, so a loss shows as a win does.
constexpr int kWidth = 820;
constexpr int kTop = 64;
constexpr int kBarPitch = 16;
constexpr int kAxisLeft = 290;
constexpr int kPixelsPerDoubling = 52;
constexpr int kLowestPower = -3;
constexpr int kHighestPower = 5;

double x_of(double ratio) {
  const double power = std::clamp<double>(std::log2(ratio), kLowestPower, kHighestPower);
  return kAxisLeft + (power - kLowestPower) * kPixelsPerDoubling;
}

std::string text(double x, int y, const char* anchor, const std::string& words) {
  return absl::StrFormat("<text x='%.1f' y='%d' text-anchor='%s'>%s</text>\n", x, y, anchor, words);
}

std::string grid(int bottom) {
  std::string svg;
  for (int power = kLowestPower; power <= kHighestPower; ++power) {
    const double x = x_of(std::exp2(power));
    absl::StrAppendFormat(&svg, "<path d='M%.1f %dV%d' stroke='%s'/>\n", x, kTop - 6, bottom,
                          power == 0 ? "#333" : "#e4e4e4");
    svg += text(x, kTop - 12, "middle", absl::StrFormat("%g×", std::exp2(power)));
  }
  return svg;
}

std::string bar(int y, const Row& row, const Comparison& against) {
  const bool wins = against.ratio >= 1;
  const double end = x_of(against.ratio);
  const int baseline = y + 10;
  return text(195, baseline, "end",
              absl::StrFormat("%d worker%s", row.workers, row.workers == 1 ? "" : "s")) +
         absl::StrFormat("<rect x='%.1f' y='%d' width='%.1f' height='12' fill='%s'/>\n",
                         std::min(end, x_of(1)), y, std::abs(end - x_of(1)),
                         wins ? "#2a6fb0" : "#d1495b") +
         text(wins ? end + 5 : end - 5, baseline, wins ? "start" : "end",
              absl::StrFormat("%.2f× %s", against.ratio, against.peer));
}

}  // namespace

std::string as_chart(const std::vector<Row>& rows) {
  std::string bars;
  std::string previous;
  int y = kTop;
  for (const Row& row : rows) {
    const auto against = compare(row);
    if (!row.workload->target || !against) continue;
    if (row.name != previous) {
      y += kBarPitch / 2;
      bars += text(10, y + 10, "start", row.name);
      previous = row.name;
    }
    bars += bar(y, row, *against);
    y += kBarPitch;
  }
  return absl::StrFormat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
      "font-size='11'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
      "<text x='10' y='24' font-size='15'>weft's speed against the fastest peer on each row "
      "(above 1× is faster)</text>\n%s%s</svg>\n",
      kWidth, y + kBarPitch, grid(y), bars);
}

}  // namespace bench
