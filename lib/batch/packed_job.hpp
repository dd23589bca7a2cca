#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <string>
#include <weft/batch/graph.hpp>
#include <weft/batch/record.hpp>

#include "batch/job_store.hpp"

namespace weft::batch {

/// A job on its way into a graph. Packing is most of the work of adding it, and needs nothing of
/// the graph that changes, so other threads can do it while jobs are being added.
struct Graph::Packed {
  /// Replaces the contents, keeping their storage.
  ///
  /// Throws: Error if the job could be part of no graph.
  void assign(const Job& job, const Graph& graph);

  /// The graph's tables are far larger than the cache, so this pays a little before `add`.
  void prefetch(const Graph& graph) const;

  PackedFields fields;
  JobId content;
  std::uint64_t claim = 0;
  std::uint32_t name_hash = 0;
  /// The hash of each path that it writes: `stdout_path` and then `outputs`. 0 stands for none.
  absl::InlinedVector<std::uint64_t, 3> written;
  Demand uses;
  std::string directory;
  decltype(Job::coroutine) coroutine;
};

}  // namespace weft::batch
