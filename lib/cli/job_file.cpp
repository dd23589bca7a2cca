#include "cli/job_file.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <span>
#include <utility>
#include <weft/map.hpp>
#include <weft/processors.hpp>
#include <weft/run.hpp>

#include "cli/graph_builder.hpp"
#include "cli/line_source.hpp"

namespace weft::cli {
namespace {

JobFile load_toml(const Node& root, const std::string& path, const Policy& policy, bool tag) {
  FileSettings settings = read_file_settings(root);
  const auto jobs = std::ranges::find(root.children, "job", &Node::key);
  if (jobs == root.children.end()) throw BadLine(1, "there is no job: add a [job.NAME] table");
  const FileJobMaker maker(path, settings, policy, tag);
  GraphBuilder builder(maker);
  GraphBuilder::Reader reader(builder);
  Entry entry;
  for (const Node& table : entries_of(*jobs)) {
    reader.read(table, entry);
    builder.add({&entry, 1});
  }
  return {std::move(builder).finish(), std::move(settings.resources)};
}

std::optional<std::string_view> next_filled(LineSource& lines) {
  while (std::optional<std::string_view> line = lines.next()) {
    // Files that were joined together each bring their own.
    if (line->starts_with(kByteOrderMark)) line->remove_prefix(kByteOrderMark.size());
    if (line->find_first_not_of(" \t\r") != std::string_view::npos) return line;
  }
  return std::nullopt;
}

// Some lines of a file, and then the entries on them. It is used again, for its storage.
class Chunk {
 public:
  /// Takes `line`, which `lines` gave last, and some that follow. Leaves in it the next one.
  void cut(LineSource& lines, std::optional<std::string_view>& line) try {
    constexpr std::size_t kChunkBytes = std::size_t{16} << 10;
    text_.clear();
    lines_.clear();
    for (; line && text_.size() < kChunkBytes; line = next_filled(lines)) {
      text_ += *line;
      lines_.emplace_back(lines.line(), line->size());
    }
  } catch (const std::exception&) {
    fault_ = std::current_exception();
    line.reset();
  }

  void read(const GraphBuilder& builder) try {
    entries_read_ = 0;
    entries_.resize(std::max(entries_.size(), lines_.size()));
    std::string_view rest = text_;
    GraphBuilder::Reader reader(builder);
    Node table;
    for (const auto& [number, size] : lines_) {
      read_json(rest.substr(0, size), number, table);
      rest.remove_prefix(size);
      reader.read(table, entries_[entries_read_]);
      ++entries_read_;
    }
  } catch (const std::exception&) {
    fault_ = std::current_exception();
  }

  /// A fault is thrown only here, so that it is the first in the file that is named.
  void add_to(GraphBuilder& builder) const {
    builder.add(std::span(entries_).first(entries_read_));
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  std::string text_;
  std::vector<std::pair<std::size_t, std::size_t>> lines_;  // The number and the size of each.
  std::vector<Entry> entries_;
  std::size_t entries_read_ = 0;
  std::exception_ptr fault_;
};

Generator<Chunk*> cut_chunks(LineSource& lines, std::optional<std::string_view> line,
                             std::span<Chunk> ring) {
  for (std::size_t turn = 0; line; ++turn) {
    Chunk* const chunk = &ring[turn % ring.size()];
    chunk->cut(lines, line);
    co_yield chunk;
  }
}

// Reading lines is most of the work, so several chunks are read while an earlier one is added.
void load_chunks(LineSource& lines, std::optional<std::string_view> first, GraphBuilder& builder) {
  constexpr unsigned kMostWorkers = 4;
  constexpr std::size_t kAhead = 8;
  std::vector<Chunk> ring(kAhead + 2);  // Also one that is being cut, and one being added.
  const auto read = [&builder](Chunk* chunk) -> Coro<Chunk*> {
    chunk->read(builder);
    co_return chunk;
  };
  const auto load = [&]() -> Coro<> {
    auto chunks = map(cut_chunks(lines, first, ring), kAhead, read);
    for (;;) {
      const std::optional<Chunk*> chunk = co_await chunks.next();
      if (!chunk) break;
      (*chunk)->add_to(builder);
    }
  };
  run(load(), {.workers = std::min(available_processors(), kMostWorkers)});
}

JobFile load_json_lines(LineSource& lines, std::optional<std::string_view> line,
                        const std::string& path, const Policy& policy, bool tag) {
  if (!line) throw BadLine(1, R"(the file is empty. For no jobs, write {"version": 1})");
  const auto is_job_key = [](const Node& entry) {
    return entry.key == "id" || entry.key == "run" || entry.key == "job";
  };
  const auto is_setting = [](const Node& entry) {
    return entry.key == "version" || entry.key == "defaults" || entry.key == "resources";
  };
  Node first;
  read_json(*line, lines.line(), first);
  FileSettings settings;
  if (std::ranges::any_of(first.children, is_setting) &&
      std::ranges::none_of(first.children, is_job_key)) {
    settings = read_file_settings(first);
    line = next_filled(lines);
  }
  const FileJobMaker maker(path, settings, policy, tag);
  GraphBuilder builder(maker);
  load_chunks(lines, line, builder);
  return {std::move(builder).finish(), std::move(settings.resources)};
}

}  // namespace

JobFile load_job_file(const std::string& path, const Policy& policy, bool tag) try {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  LineSource lines({.path = path}, std::nullopt, false);
  const std::optional<std::string_view> first = next_filled(lines);
  // No TOML starts with a brace, and a generator's pipe has no extension.
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json" ||
      (first && first->at(first->find_first_not_of(" \t\r")) == '{')) {
    return load_json_lines(lines, first, path, policy, tag);
  }
  return load_toml(read_toml(lines, first), path, policy, tag);
} catch (const BadLine& bad) {
  throw Refusal(path, bad.line, bad.what());
}

}  // namespace weft::cli
