#include "cli/inputs.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <utility>

namespace weft::cli {

Inputs::Inputs(std::vector<SourceSpec> sources, const TableFormat& format, bool link_all)
    : link_all_(link_all && sources.size() > 1) {
  for (SourceSpec& source : sources) {
    if (groups_.empty() || !(source.linked || link_all_)) groups_.emplace_back();
    const bool repeatable = link_all_ || groups_.size() > 1;
    auto table = std::make_unique<Table>(std::move(source), format, repeatable);
    for (const std::string& name : table->header()) {
      if (!name.empty() && std::ranges::find(names_, name) != names_.end()) {
        throw table->source().refusal("two sources have a column named '" + name + "'");
      }
    }
    names_.insert(names_.end(), table->header().begin(), table->header().end());
    groups_.back().push_back({.table = std::move(table), .row = {}});
  }
  if (!names_.empty()) width_ = names_.size();
  if (!format.has_columns()) width_ = sources.size();
}

std::optional<std::uint64_t> Inputs::check() {
  double combinations = 1;
  bool all_stored = true;
  for (Group& group : groups_) {
    std::vector<std::uint64_t> sizes;
    for (const Cursor& cursor : group) {
      Table& table = *cursor.table;
      all_stored = all_stored && table.source().is_stored();
      if (!table.source().is_stored()) continue;
      std::uint64_t& size = sizes.emplace_back();
      while (const std::optional<Row> row = table.next()) {
        ++size;
        if (groups_.size() == 1 && group.size() == 1) check_width(row->size(), table);
      }
      table.rewind();
    }
    if (sizes.empty()) continue;
    const auto [least, most] = std::ranges::minmax(sizes);
    combinations *= static_cast<double>(link_all_ && least > 0 ? most : least);
  }
  if (!all_stored || combinations > 0x1p53) return std::nullopt;
  return static_cast<std::uint64_t>(combinations);
}

std::optional<Row> Inputs::next(const std::stop_token& stop) {
  ended_ = ended_ || !advance_all(stop);
  if (ended_) return std::nullopt;
  Row combination;
  for (const Group& group : groups_) {
    for (const Cursor& cursor : group) {
      combination.insert(combination.end(), cursor.row.begin(), cursor.row.end());
    }
  }
  check_width(combination.size(), *groups_.front().front().table);
  return combination;
}

bool Inputs::advance_all(const std::stop_token& stop) {
  // Like an odometer: the groups after the one that moves start over.
  std::size_t restart = 0;
  if (std::exchange(started_, true)) {
    for (restart = groups_.size(); !advance(groups_[restart - 1], stop);) {
      if (--restart == 0) return false;
    }
    for (std::size_t i = restart; i < groups_.size(); ++i) {
      for (const Cursor& cursor : groups_[i]) cursor.table->rewind();
    }
  }
  return std::all_of(groups_.begin() + static_cast<std::ptrdiff_t>(restart), groups_.end(),
                     [&](Group& group) { return advance(group, stop); });
}

bool Inputs::advance(Group& group, const std::stop_token& stop) const {
  for (Cursor& cursor : group) {
    std::optional<Row> row = cursor.table->next(stop);
    if (!row && link_all_) {
      cursor.wrapped = true;
      cursor.table->rewind();
      row = cursor.table->next(stop);
    }
    if (!row) return false;
    cursor.row = std::move(*row);
  }
  return !std::ranges::all_of(group, &Cursor::wrapped);
}

void Inputs::check_width(std::size_t width, const Table& table) const {
  if (width >= required_) return;
  throw table.source().refusal(absl::StrCat("{", required_, "} names no column: the row has ",
                                            width, width == 1 ? " cell" : " cells",
                                            ". Is the separator right?"));
}

}  // namespace weft::cli
