#include "cli/graph_builder.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace weft::cli {

void Entry::read(const Node& table, const FileJobMaker& maker) {
  spec = read_job_spec(table);
  if (!spec.each) maker.make_one(spec, only_job);
}

void GraphBuilder::add(const Entry& entry) {
  if (entry.spec.each) {
    add_many(entry.spec);
    return;
  }
  check_unused(entry.spec);
  check_job_count(writer_.graph().size() + 1, entry.spec.name.line);
  writer_.add(entry.only_job, nullptr);
}

batch::Graph GraphBuilder::finish() && {
  for (; !adopted_.empty(); adopted_.pop_front()) add_many(adopted_.front());
  if (!orphans_.empty()) refuse_orphan();
  return std::move(writer_).finish();
}

// The graph itself refuses two jobs of one name.
void GraphBuilder::check_unused(const JobSpec& spec) const {
  const std::string& name = spec.name.text;
  if (writer_.find_stage(name) != nullptr || (spec.each && writer_.graph().find(name))) {
    throw BadLine(spec.name.line, "the id '" + name + "' is used twice");
  }
}

void GraphBuilder::add_many(const JobSpec& spec) {
  check_unused(spec);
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
  maker_.make_each(spec, *stage.rows, [&](const LinkedJob& made) { writer_.add(made, &stage); });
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
