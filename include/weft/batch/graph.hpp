#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <weft/batch/job.hpp>
#include <weft/batch/options.hpp>

namespace weft::batch {

/// Jobs and what each waits for.
///
/// Jobs are stored packed: each costs about 100 bytes and the text that is its own.
class Graph {
 public:
  /// A job or a group, numbered from 0 in the order added.
  using Node = std::uint32_t;

  Graph();
  Graph(Graph&&) noexcept;
  Graph& operator=(Graph&&) noexcept;
  ~Graph();

  /// Throws: Error if the name is empty or taken, or if another job writes one of its outputs.
  Node add(const Job& job);

  /// A node that runs nothing. It ends when all its members have, and succeeds if they all did, so
  /// that M jobs wait for N others through M + N edges. It has no name.
  Node add_group(std::span<const Node> members);

  /// `job` runs only once `prerequisite` has succeeded, and is skipped otherwise.
  void needs(Node job, Node prerequisite);
  /// `job` runs once `prerequisite` has ended in any way.
  void after(Node job, Node prerequisite);

  [[nodiscard]] std::optional<Node> find(std::string_view name) const;
  [[nodiscard]] std::size_t size() const;  ///< Jobs and groups.
  [[nodiscard]] bool is_group(Node node) const;
  [[nodiscard]] std::string_view name(Node node) const;
  [[nodiscard]] Job job(Node node) const;

  /// Running a graph does this first.
  ///
  /// Throws: Error that shows a cycle, or names a demand that `options` can never meet.
  void validate(const Options& options) const;

  struct Packed;
  Node add(const Packed& job);

  struct Storage;
  [[nodiscard]] const Storage& storage() const { return *storage_; }

 private:
  std::unique_ptr<Storage> storage_;
};

}  // namespace weft::batch
