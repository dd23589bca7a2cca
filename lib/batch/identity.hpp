#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/record.hpp>

namespace weft::batch {

/// Hashes a sequence of fields. Journals store the results, so the encoding never changes.
class Hasher {
 public:
  Hasher& add(std::uint64_t number);
  Hasher& add(std::string_view text);
  Hasher& add(const std::vector<std::string>& texts);
  Hasher& add(JobId id) { return add(id.high).add(id.low); }

  [[nodiscard]] JobId id() const;

 private:
  static constexpr std::size_t kInline = 256;

  void append(std::string_view bytes);

  // Most keys are short, and a graph hashes several for each job.
  std::array<char, kInline> short_;
  std::size_t size_ = 0;
  std::string long_;
};

[[nodiscard]] std::uint64_t hash_bytes(std::string_view bytes);

/// Covers what a job does, leaving out where it runs, what it waits for and its limits.
[[nodiscard]] JobId content_of(const Job& job);

/// Covers the names, sizes and times of a job's inputs as they are now, and `upstream`.
[[nodiscard]] std::uint64_t stamp_of(const Job& job, std::uint64_t upstream);

/// Names working directories by their path from the journal, so that a batch can be moved, or
/// resumed on a machine that mounts it elsewhere.
class DirectoryNames {
 public:
  explicit DirectoryNames(const std::string& journal);

  [[nodiscard]] JobId operator()(const std::string& directory);

 private:
  std::string base_;
  std::string last_directory_;
  JobId last_name_;
};

}  // namespace weft::batch
