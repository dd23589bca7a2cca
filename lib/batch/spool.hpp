#pragma once

#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include <weft/descriptor.hpp>

namespace weft::batch {

/// A nameless file in TMPDIR, in blocks that spools take and give back.
struct SpillFile {
  Descriptor descriptor;
  off_t end = 0;
  std::vector<off_t> free_blocks{};
};

/// The room that a run's spools share: a budget of memory, then a few files.
class SpoolSpace {
 public:
  static constexpr std::size_t kBlockSize = std::size_t{256} << 10;
  static constexpr std::size_t kMemoryBudget = std::size_t{4} << 20;
  /// Further spools share the last of them, so that waiting output cannot use up the descriptors.
  static constexpr std::size_t kMostFiles = 8;

  SpoolSpace();

  /// Why the last spill failed.
  [[nodiscard]] std::string trouble() const;

 private:
  friend class Spool;

  [[nodiscard]] std::shared_ptr<SpillFile> open();

  std::string folder_;
  std::vector<std::weak_ptr<SpillFile>> files_;
  std::size_t memory_used_ = 0;
  int error_ = 0;
};

/// A queue of bytes: the oldest in a file, the newest in memory.
class Spool {
 public:
  explicit Spool(SpoolSpace& space) : space_(space) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { clear(); }

  [[nodiscard]] bool empty() const { return read_ == written_ && recent_.empty(); }

  /// Whether `size` more bytes would stay in memory.
  [[nodiscard]] bool fits_in_memory(std::size_t size) const;

  /// Returns false, having taken none of `bytes`, if there is no room.
  [[nodiscard]] bool append(std::string_view bytes);

  /// Replaces `piece` with the oldest bytes, at most a block of them, and drops those.
  void pop(std::string& piece);

  /// Whether its newest bytes are in the file.
  [[nodiscard]] bool is_spilling() const { return written_ > 0 && recent_.empty(); }

  /// While it is spilling, appends from `pipe` without a copy in memory, and says how much.
  /// Failures are left for `append` to find.
  [[nodiscard]] std::size_t splice_from(int pipe);

  /// Whether its oldest bytes are in the file.
  [[nodiscard]] bool has_spilled() const { return read_ < written_; }

  /// Move some of those on without a copy in memory, and give what sendfile(2) does. Only a spool
  /// that has a file to itself can send to a pipe, which goes on referring to the file's pages.
  [[nodiscard]] ssize_t send_to_file(int file);
  [[nodiscard]] ssize_t send_to_pipe(int pipe);

  void clear();

 private:
  /// What is left of the block that holds a position.
  struct Extent {
    off_t start;
    std::size_t size;
  };

  [[nodiscard]] Extent extent_at(std::uint64_t position);
  [[nodiscard]] Extent oldest();
  void drop(std::size_t size);
  [[nodiscard]] bool claim_file();
  [[nodiscard]] ssize_t send_to(int fd);
  [[nodiscard]] bool spill(std::string_view bytes);
  void forget_recent();

  SpoolSpace& space_;
  std::shared_ptr<SpillFile> file_;
  std::vector<off_t> blocks_;
  std::uint64_t read_ = 0;  // Both count from the start of the first block.
  std::uint64_t written_ = 0;
  std::string recent_;
};

}  // namespace weft::batch
