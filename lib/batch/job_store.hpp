#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>
#include <weft/batch/job.hpp>

namespace weft::batch {

/// Holds millions of jobs, apart from their coroutines and demands. Neighbours usually come from
/// one template, so each field is stored as its difference from the first job of its block.
class JobStore {
 public:
  void push_back(const Job& job);

  [[nodiscard]] std::size_t size() const { return offsets_.size(); }
  [[nodiscard]] std::string_view name(std::size_t index) const;
  [[nodiscard]] Job operator[](std::size_t index) const;

 private:
  struct Block {
    std::vector<std::string> model;  // The first job's packed fields.
    std::string bytes;
  };
  static constexpr std::size_t kJobsPerBlock = 256;

  [[nodiscard]] std::string_view bytes_from(std::size_t index) const;

  std::vector<Block> blocks_;
  std::deque<std::size_t> offsets_;
  std::string field_;
};

}  // namespace weft::batch
