#include "cli/job_file.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <memory>
#include <utility>

#include "cli/each_rows.hpp"
#include "cli/graph_writer.hpp"
#include "cli/job_template.hpp"

namespace weft::cli {
namespace {

// Takes a file's entries in any order, and turns them into jobs and edges.
class GraphBuilder {
 public:
  GraphBuilder(const std::string& path, const Policy& policy, bool tag)
      : policy_(policy), tag_(tag) {
    blank_.origin = path + ':';
    blank_.directory = std::filesystem::path(path).parent_path();
    policy_.apply_to(blank_);
  }

  void configure(FileSettings settings) {
    settings_ = std::move(settings);
    settings_.defaults.policy.apply_to(blank_);
    policy_.apply_to(blank_);
    blank_.uses = settings_.defaults.uses.value_or(batch::Demand{});
    for (const auto& [name, resource] : settings_.resources) {
      if (!resource.tokens.empty()) vocabulary_.tokens.push_back(name);
    }
  }

  void add(JobSpec spec) {
    const std::string& name = spec.name.text;
    if (writer_.find_stage(name) != nullptr || (spec.each && writer_.graph().find(name))) {
      throw BadLine(spec.name.line, "the id '" + name + "' is used twice");
    }
    start_entry(spec);
    if (!spec.each) {
      check_job_count(writer_.graph().size() + 1, spec.name.line);
      add_job(spec, JobTemplate(spec, vocabulary_, shell_), {.id = name, .sequence = 1}, nullptr);
    } else if (spec.each->type == Node::Type::kString &&
               writer_.find_stage(spec.each->text) == nullptr) {
      orphans_[spec.each->text].push_back(std::move(spec));
    } else {
      add_stage(spec);
      auto children = orphans_.extract(name);
      if (children) std::ranges::move(children.mapped(), std::back_inserter(adopted_));
    }
  }

  JobFile finish() && {
    for (; !adopted_.empty(); adopted_.pop_front()) add(std::move(adopted_.front()));
    if (!orphans_.empty()) refuse_orphan();
    return {std::move(writer_).finish(), std::move(settings_.resources)};
  }

 private:
  // Resets `job_` to what all the jobs of `spec` share.
  void start_entry(const JobSpec& spec) {
    job_ = blank_;
    absl::StrAppend(&job_.origin, spec.name.line);
    spec.policy.apply_to(job_);
    if (spec.uses) job_.uses = *spec.uses;
  }

  void add_job(const JobSpec& spec, const JobTemplate& patterns, const Values& values,
               Stage* stage) {
    job_.name = spec.name.text;
    if (stage != nullptr) job_.name.append("/").append(values.id);
    if (tag_) job_.tag = job_.name + '\t';
    patterns.fill(values, job_);
    const GraphWriter::Node node = writer_.add(job_, stage);
    for (const auto& [name, line, must_succeed] : patterns.prerequisites()) {
      writer_.link(node, {name.fill(values), line, must_succeed});
    }
  }

  void add_stage(const JobSpec& spec) {
    Stage& stage = writer_.add_stage(spec.name.text);
    if (spec.each->type == Node::Type::kString) stage.parent = writer_.find_stage(spec.each->text);
    stage.rows = stage.parent != nullptr ? stage.parent->rows
                                         : std::make_shared<EachRows>(*spec.each, blank_.directory);
    const EachRows& rows = *stage.rows;
    check_job_count(writer_.graph().size() + rows.size(), spec.each->line);
    const JobTemplate patterns(spec, vocabulary_for(rows, spec.each->line), shell_);
    std::size_t row = 0;
    rows.for_each([&](const Row& cells, const std::string& id) {
      try {
        add_job(spec, patterns, {.cells = cells, .id = id, .sequence = ++row}, &stage);
      } catch (const BadLine& bad) {
        throw BadLine(bad.line, bad.what() + rows.mention(row - 1));
      }
    });
  }

  [[nodiscard]] Vocabulary vocabulary_for(const EachRows& rows, std::size_t line) const {
    Vocabulary vocabulary = vocabulary_;
    vocabulary.columns = rows.names();
    vocabulary.width = rows.names().size();
    const auto clash = std::ranges::find_first_of(vocabulary.columns, vocabulary.tokens);
    if (clash != vocabulary.columns.end()) {
      throw BadLine(line, "'" + *clash + "' names both a column and a resource");
    }
    return vocabulary;
  }

  // Follows `each` from an entry that was never expanded, to a missing job or round a cycle.
  [[noreturn]] void refuse_orphan() const {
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

  /// What every job starts from.
  batch::Job blank_;
  batch::Job job_;
  const Policy& policy_;
  bool tag_;
  Shell shell_ = Shell::for_job_files();
  FileSettings settings_;
  Vocabulary vocabulary_{.named = true, .has_id = true, .width = 0};

  GraphWriter writer_;
  /// Entries whose `each` names a job not yet seen, by that name; and those whose job has come.
  std::map<std::string, std::vector<JobSpec>> orphans_;
  std::deque<JobSpec> adopted_;
};

void load_toml(const std::string& path, GraphBuilder& builder) {
  const Node root = read_toml(path);
  builder.configure(read_file_settings(root));
  const auto jobs = std::ranges::find(root.children, "job", &Node::key);
  if (jobs == root.children.end()) throw BadLine(1, "there is no job: add a [job.NAME] table");
  for (const Node& table : entries_of(*jobs)) builder.add(read_job_spec(table));
}

void load_json_lines(const std::string& path, GraphBuilder& builder) {
  bool first = true;
  read_json_lines(path, [&](const Node& line) {
    const auto is_job_key = [](const Node& entry) {
      return entry.key == "id" || entry.key == "run" || entry.key == "job";
    };
    if (std::exchange(first, false) && std::ranges::none_of(line.children, is_job_key)) {
      builder.configure(read_file_settings(line));
    } else {
      builder.add(read_job_spec(line));
    }
  });
  if (first) throw BadLine(1, R"(the file is empty. For no jobs, write {"version": 1})");
}

}  // namespace

JobFile load_job_file(const std::string& path, const Policy& policy, bool tag) try {
  GraphBuilder builder(path, policy, tag);
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    load_json_lines(path, builder);
  } else {
    load_toml(path, builder);
  }
  return std::move(builder).finish();
} catch (const BadLine& bad) {
  throw Refusal(path, bad.line, bad.what());
}

}  // namespace weft::cli
