#include "cli/job_spec.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <set>
#include <span>

#include "cli/limits.hpp"
#include "cli/quote.hpp"
#include "cli/units.hpp"

namespace weft::cli {
namespace {

constexpr std::uint32_t kJobFileVersion = 1;
constexpr const char* kSharedKeys = "timeout, attempts, retry_delay, retry_on, uses";

[[noreturn]] void refuse_key(const Node& entry, const std::string& known) {
  throw BadLine(entry.line,
                absl::StrCat("unknown key '", entry.key, "'. The keys here are ", known));
}

template <class Parse>
auto parsed(const Node& node, const std::string& what, Parse parse) {
  try {
    return parse(scalar_of(node, what));
  } catch (const Refusal& refusal) {
    throw BadLine(node.line, what + ": " + refusal.what());
  }
}

std::uint32_t positive_count(const Node& entry) {
  const std::uint32_t count = parsed(entry, entry.key, parse_count);
  if (count == 0) throw BadLine(entry.line, entry.key + " must be at least 1");
  return count;
}

// A single value counts as a list of one.
std::span<const Node> items_of(const Node& node) {
  return node.type == Node::Type::kArray ? std::span(node.children) : std::span(&node, 1);
}

void read_text(const Node& node, const std::string& what, Located& into) {
  if (scalar_of(node, what).empty()) throw BadLine(node.line, what + " is empty");
  into.text = node.text;
  into.line = node.line;
}

void read_texts(const Node& entry, std::vector<Located>& list) {
  for (const Node& item : items_of(entry)) read_text(item, entry.key, list.emplace_back());
}

batch::Demand read_demand(const Node& table) {
  batch::Demand demand;
  for (const Node& entry : entries_of(table)) {
    if (entry.key == "cpus") {
      demand.slots = positive_count(entry);
    } else if (entry.key == "mem") {
      demand.memory = parsed(entry, entry.key, parse_size);
    } else {
      demand.named[entry.key] = positive_count(entry);
    }
  }
  return demand;
}

// Reads a key that both a job and [defaults] may have.
bool read_shared_key(const Node& entry, JobSpec& spec) {
  const std::string_view key = entry.key;
  if (key == "timeout") {
    spec.policy.timeout = parsed(entry, entry.key, parse_duration);
  } else if (key == "attempts") {
    spec.policy.attempts = positive_count(entry);
  } else if (key == "retry_delay") {
    spec.policy.retry_delay = parsed(entry, entry.key, parse_duration);
  } else if (key == "retry_on") {
    std::vector<int>& statuses = spec.policy.retry_on.emplace();
    for (const Node& item : items_of(entry)) {
      statuses.push_back(parsed(item, entry.key, parse_status));
    }
  } else if (key == "uses") {
    spec.uses = read_demand(entry);
  } else {
    return false;
  }
  return true;
}

void read_run(const Node& entry, JobSpec& spec) {
  spec.run_line = entry.line;
  spec.run_is_array = entry.type == Node::Type::kArray;
  for (const Node& word : items_of(entry)) spec.run.push_back(scalar_of(word, entry.key));
  if (spec.run.empty() || spec.run.front().find_first_not_of(" \t\n") == std::string::npos) {
    throw BadLine(entry.line, "run is empty");
  }
}

batch::Resource read_resource(const Node& entry) {
  if (entry.key == "cpus" || entry.key == "mem" || entry.key == "id" || entry.key.empty()) {
    throw BadLine(entry.line, "a resource cannot be named '" + entry.key +
                                  "'. -j sets the cpus, and mem is the machine's");
  }
  if (entry.type != Node::Type::kArray) return {.count = positive_count(entry)};
  batch::Resource resource;
  std::set<std::string> seen;
  std::vector<Located> tokens;
  read_texts(entry, tokens);
  for (const auto& [token, line] : tokens) {
    // A token enters its command when the job starts, too late to be quoted.
    if (!std::ranges::all_of(token, [](unsigned char c) { return is_plain(c) || c == ':'; })) {
      throw BadLine(line,
                    "the token '" + token + "' may hold only letters, digits and - _ . + / :");
    }
    if (!seen.insert(token).second) throw BadLine(line, "the token '" + token + "' is given twice");
    resource.tokens.push_back(token);
  }
  if (resource.tokens.empty()) throw BadLine(entry.line, entry.key + " has no tokens");
  return resource;
}

}  // namespace

void check_job_count(std::size_t count, std::size_t line) {
  if (count <= kMostGraphJobs) return;
  throw BadLine(line,
                absl::StrCat("this goes over the limit of ", kMostGraphJobs, " jobs in a file"));
}

const std::string& scalar_of(const Node& node, const std::string& what) {
  if (node.type == Node::Type::kArray || node.type == Node::Type::kTable) {
    throw BadLine(node.line, what + ": expected a string or a number, not a list or a table");
  }
  if (node.text.find('\0') != std::string::npos)
    throw BadLine(node.line, what + " holds a NUL byte");
  return node.text;
}

const std::vector<Node>& entries_of(const Node& node) {
  if (node.type != Node::Type::kTable) throw BadLine(node.line, node.key + " must be a table");
  // JSON allows a key twice. Most tables are too small to be worth a set.
  constexpr std::size_t kFewKeys = 16;
  const std::vector<Node>& entries = node.children;
  std::set<std::string_view> seen;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    const bool repeated =
        entries.size() <= kFewKeys
            ? std::ranges::find(entries.begin(), entry, entry->key, &Node::key) != entry
            : !seen.insert(entry->key).second;
    if (repeated) throw BadLine(entry->line, "the key '" + entry->key + "' is given twice");
  }
  return entries;
}

FileSettings read_file_settings(const Node& root) {
  // First, since a later version explains any other fault.
  const auto version = std::ranges::find(root.children, "version", &Node::key);
  if (version != root.children.end() && positive_count(*version) > kJobFileVersion) {
    throw BadLine(version->line,
                  absl::StrCat("the file is version ", version->text,
                               ", and this weft reads only version ", kJobFileVersion));
  }
  FileSettings settings;
  for (const Node& section : entries_of(root)) {
    if (section.key == "defaults") {
      for (const Node& entry : entries_of(section)) {
        if (!read_shared_key(entry, settings.defaults)) refuse_key(entry, kSharedKeys);
      }
    } else if (section.key == "resources") {
      for (const Node& entry : entries_of(section)) {
        settings.resources[entry.key] = read_resource(entry);
      }
    } else if (section.key != "version" && section.key != "job") {
      refuse_key(section, "version, defaults, resources, job");
    }
  }
  return settings;
}

void read_job_spec(const Node& table, JobSpec& spec) {
  spec.name.text = table.key;
  spec.name.line = table.line;
  spec.run.clear();
  spec.each.reset();
  for (auto* list : {&spec.needs, &spec.after, &spec.inputs, &spec.outputs}) list->clear();
  spec.stdout_path.text.clear();
  spec.policy = {};
  spec.uses.reset();
  for (const Node& entry : entries_of(table)) {
    const std::string_view key = entry.key;
    if (key == "id" && table.key.empty()) {
      read_text(entry, entry.key, spec.name);
    } else if (key == "run") {
      read_run(entry, spec);
    } else if (key == "needs") {
      read_texts(entry, spec.needs);
    } else if (key == "after") {
      read_texts(entry, spec.after);
    } else if (key == "inputs") {
      read_texts(entry, spec.inputs);
    } else if (key == "outputs") {
      read_texts(entry, spec.outputs);
    } else if (key == "stdout") {
      read_text(entry, entry.key, spec.stdout_path);
    } else if (key == "each") {
      spec.each = entry;
    } else if (!read_shared_key(entry, spec)) {
      refuse_key(entry,
                 absl::StrCat("run, each, needs, after, stdout, inputs, outputs, ", kSharedKeys));
    }
  }
  if (spec.name.text.empty()) throw BadLine(table.line, "the job has no id");
  if (spec.run.empty()) throw BadLine(table.line, "job '" + spec.name.text + "' has no run");
}

}  // namespace weft::cli
