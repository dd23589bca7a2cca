#include "cli/graph_builder.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace weft::cli {

namespace {

[[noreturn]] void refuse_second_id(std::string_view name, std::size_t line) {
  throw BadLine(line, "the id '" + std::string(name) + "' is used twice");
}

}  // namespace

void GraphBuilder::Reader::read(const Node& table, Entry& entry) {
  read_job_spec(table, spec_);
  entry.stage = spec_.each ? std::make_unique<JobSpec>(spec_) : nullptr;
  if (entry.stage) return;
  builder_.maker_.make_one(spec_, made_);
  entry.job.assign(made_.job, builder_.writer_.graph());
  entry.links = made_.links;
  entry.line = spec_.name.line;
}

void GraphBuilder::add(std::span<const Entry> entries) {
  constexpr std::size_t kLookAhead = 4;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i + kLookAhead < entries.size()) entries[i + kLookAhead].job.prefetch(writer_.graph());
    if (entries[i].stage) {
      add_many(*entries[i].stage);
    } else {
      add_one(entries[i]);
    }
  }
}

batch::Graph GraphBuilder::finish() && {
  for (; !adopted_.empty(); adopted_.pop_front()) add_many(adopted_.front());
  if (!orphans_.empty()) refuse_orphan();
  return std::move(writer_).finish();
}

// The graph itself refuses two jobs of one name.
void GraphBuilder::add_one(const Entry& entry) {
  const std::string_view name = entry.job.fields.name();
  if (writer_.find_stage(name) != nullptr) refuse_second_id(name, entry.line);
  check_job_count(writer_.graph().size() + 1, entry.line);
  writer_.add(entry.job, entry.links);
}

void GraphBuilder::add_many(const JobSpec& spec) {
  if (writer_.find_stage(spec.name.text) != nullptr || writer_.graph().find(spec.name.text)) {
    refuse_second_id(spec.name.text, spec.name.line);
  }
  const Stage* parent = nullptr;
  if (spec.each->type == Node::Type::kString) {
    parent = writer_.find_stage(spec.each->text);
    if (parent == nullptr) {
      orphans_[spec.each->text].push_back(spec);
      return;
    }
  }
  Stage& stage = writer_.add_stage(spec.name.text);
  stage.parent = parent;
  stage.rows =
      parent != nullptr ? parent->rows : std::make_shared<EachRows>(*spec.each, maker_.directory());
  check_job_count(writer_.graph().size() + stage.rows->size(), spec.each->line);
  maker_.make_each(spec, *stage.rows, [&](const LinkedJob& made) { writer_.add(made, stage); });
  auto children = orphans_.extract(spec.name.text);
  if (children) std::ranges::move(children.mapped(), std::back_inserter(adopted_));
}

// Follows `each` from an entry that was never expanded, to a missing job or round a cycle.
void GraphBuilder::refuse_orphan() const {
  absl::flat_hash_map<std::string, const Node*> each_of;
  for (const auto& [parent, specs] : orphans_) {
    for (const JobSpec& spec : specs) each_of[spec.name.text] = &*spec.each;
  }
  const JobSpec& start = orphans_.begin()->second.front();
  const Node* each = &*start.each;
  for (std::size_t steps = each_of.size(); each_of.contains(each->text) && steps > 0; --steps) {
    each = each_of.at(each->text);
  }
  const std::string& name = each->text;
  if (writer_.graph().find(name)) {
    throw BadLine(each->line,
                  "'" + name + "' has no each of its own: write needs = [\"" + name + "\"]");
  }
  if (!each_of.contains(name)) throw BadLine(each->line, "there is no job named '" + name + "'");
  std::string cycle = name;
  for (const Node* step = each_of.at(name); step->text != name; step = each_of.at(step->text)) {
    cycle += " -> " + step->text;
  }
  throw BadLine(each->line, "each forms a cycle: " + cycle + " -> " + name);
}

}  // namespace weft::cli
