#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <weft/batch/job.hpp>

namespace weft::batch {

/// Bytes for a Packer. A job is packed from dozens of tiny pieces, and a string makes a call for
/// each.
class ByteBuffer {
 public:
  void clear() { size_ = 0; }
  void push_back(char byte) { *extend(1) = byte; }
  void append(std::string_view bytes) { bytes.copy(extend(bytes.size()), bytes.size()); }
  [[nodiscard]] std::string_view view() const { return {room_.data(), size_}; }

 private:
  char* extend(std::size_t more) {
    if (size_ + more > room_.size()) grow(size_ + more);
    return room_.data() + std::exchange(size_, size_ + more);
  }
  void grow(std::size_t size);

  std::string room_;
  std::size_t size_ = 0;
};

/// One job, apart from its coroutine and demand: its name, and then groups of fields.
class PackedFields {
 public:
  static constexpr std::size_t kGroups = 8;

  void assign(const Job& job);

  [[nodiscard]] std::string_view name() const { return bytes_.view().substr(0, starts_[0]); }
  [[nodiscard]] std::string_view group(std::size_t index) const {
    return bytes_.view().substr(starts_[index], starts_[index + 1] - starts_[index]);
  }
  [[nodiscard]] Job unpack() const;

 private:
  ByteBuffer bytes_;
  std::array<std::size_t, kGroups + 1> starts_{};
};

/// Holds millions of jobs. Neighbours usually come from one template, so each group of fields is
/// stored as its difference from the first job of its block.
class JobStore {
 public:
  void push_back(const PackedFields& job);

  [[nodiscard]] std::size_t size() const { return offsets_.size(); }
  [[nodiscard]] std::string_view name(std::size_t index) const;
  [[nodiscard]] Job operator[](std::size_t index) const;

 private:
  struct Block {
    PackedFields model;
    std::string bytes{};
  };
  static constexpr std::size_t kJobsPerBlock = 256;

  [[nodiscard]] std::string_view bytes_from(std::size_t index) const;

  std::vector<Block> blocks_;
  std::deque<std::size_t> offsets_;
  ByteBuffer differences_;
};

}  // namespace weft::batch
