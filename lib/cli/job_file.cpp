#include "cli/job_file.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <filesystem>
#include <mutex>
#include <thread>
#include <utility>
#include <weft/processors.hpp>

#include "cli/graph_builder.hpp"
#include "cli/line_source.hpp"

namespace weft::cli {
namespace {

JobFile load_toml(const std::string& path, const Policy& policy, bool tag) {
  const Node root = read_toml(path);
  FileSettings settings = read_file_settings(root);
  const auto jobs = std::ranges::find(root.children, "job", &Node::key);
  if (jobs == root.children.end()) throw BadLine(1, "there is no job: add a [job.NAME] table");
  const FileJobMaker maker(path, settings, policy, tag);
  GraphBuilder builder(maker);
  Entry entry;
  for (const Node& table : entries_of(*jobs)) {
    entry.read(table, maker);
    builder.add(entry);
  }
  return {std::move(builder).finish(), std::move(settings.resources)};
}

std::optional<std::string_view> next_filled(LineSource& lines) {
  std::optional<std::string_view> line = lines.next();
  while (line && line->find_first_not_of(" \t\r") == std::string_view::npos) line = lines.next();
  return line;
}

// Reading lines is most of the work, so a few threads each read a chunk of the file, and then take
// turns to add its entries. They are threads and not tasks so that a chunk stays in one
// processor's cache: handing it over costs as much as sharing the work gains.
class ChunkLoader {
 public:
  /// `line` is the one that `lines` gave last, and the first to load.
  ChunkLoader(LineSource& lines, std::optional<std::string_view> line, const FileJobMaker& maker,
              GraphBuilder& builder)
      : lines_(lines), line_(line), maker_(maker), builder_(builder) {}

  /// Throws the fault that comes first in the file.
  void load() {
    constexpr unsigned kMostThreads = 4;
    {
      std::vector<std::jthread> others(std::min(available_processors(), kMostThreads) - 1);
      for (std::jthread& thread : others) thread = std::jthread([this] { load_chunks(); });
      load_chunks();
    }
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  struct Chunk {
    std::size_t turn = 0;
    std::string text;
    std::vector<std::pair<std::size_t, std::size_t>> lines;  // The number and the size of each.
    std::vector<Entry> entries;  // Kept from chunk to chunk, for their storage.
    std::size_t entries_read = 0;
    std::exception_ptr fault;
  };

  void load_chunks() {
    Chunk chunk;
    while (cut(chunk)) {
      read(chunk);
      if (!add(chunk)) return;
    }
  }

  bool cut(Chunk& chunk) {
    constexpr std::size_t kChunkBytes = std::size_t{16} << 10;
    const std::scoped_lock lock(cutting_);
    if (!line_) return false;
    chunk.turn = chunks_cut_++;
    chunk.text.clear();
    chunk.lines.clear();
    try {
      for (; line_ && chunk.text.size() < kChunkBytes; line_ = next_filled(lines_)) {
        chunk.text += *line_;
        chunk.lines.emplace_back(lines_.line(), line_->size());
      }
    } catch (const std::exception&) {
      chunk.fault = std::current_exception();
      line_.reset();
    }
    return true;
  }

  void read(Chunk& chunk) const try {
    chunk.entries_read = 0;
    chunk.entries.resize(std::max(chunk.entries.size(), chunk.lines.size()));
    std::string_view rest = chunk.text;
    Node table;
    for (const auto& [number, size] : chunk.lines) {
      read_json(rest.substr(0, size), number, table);
      rest.remove_prefix(size);
      chunk.entries[chunk.entries_read].read(table, maker_);
      ++chunk.entries_read;
    }
  } catch (const std::exception&) {
    chunk.fault = std::current_exception();
  }

  bool add(const Chunk& chunk) {
    std::unique_lock lock(adding_);
    turn_passed_.wait(lock, [&] { return chunks_added_ == chunk.turn || fault_; });
    if (fault_) return false;
    try {
      for (std::size_t i = 0; i < chunk.entries_read; ++i) builder_.add(chunk.entries[i]);
      fault_ = chunk.fault;
    } catch (const std::exception&) {
      fault_ = std::current_exception();
    }
    ++chunks_added_;
    turn_passed_.notify_all();
    return !fault_;
  }

  std::mutex cutting_;
  LineSource& lines_;
  std::optional<std::string_view> line_;
  std::size_t chunks_cut_ = 0;

  const FileJobMaker& maker_;

  std::mutex adding_;
  std::condition_variable turn_passed_;
  GraphBuilder& builder_;
  std::size_t chunks_added_ = 0;
  std::exception_ptr fault_;
};

JobFile load_json_lines(const std::string& path, const Policy& policy, bool tag) {
  LineSource lines({.path = path}, std::nullopt, false);
  std::optional<std::string_view> line = next_filled(lines);
  if (!line) throw BadLine(1, R"(the file is empty. For no jobs, write {"version": 1})");
  const auto is_job_key = [](const Node& entry) {
    return entry.key == "id" || entry.key == "run" || entry.key == "job";
  };
  Node first;
  read_json(*line, lines.line(), first);
  FileSettings settings;
  if (std::ranges::none_of(first.children, is_job_key)) {
    settings = read_file_settings(first);
    line = next_filled(lines);
  }
  const FileJobMaker maker(path, settings, policy, tag);
  GraphBuilder builder(maker);
  ChunkLoader(lines, line, maker, builder).load();
  return {std::move(builder).finish(), std::move(settings.resources)};
}

}  // namespace

JobFile load_job_file(const std::string& path, const Policy& policy, bool tag) try {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  const bool json = extension == ".jsonl" || extension == ".ndjson" || extension == ".json";
  return json ? load_json_lines(path, policy, tag) : load_toml(path, policy, tag);
} catch (const BadLine& bad) {
  throw Refusal(path, bad.line, bad.what());
}

}  // namespace weft::cli
