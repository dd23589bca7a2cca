#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>
#include <weft/coro.hpp>
#include <weft/lock.hpp>

namespace weft::batch {

/// Returns once the files, and their names, would survive a power cut. It waits on another thread.
/// What is gone, unreadable or not on a disk is passed over.
///
/// Cancellation: waits for the disk.
/// Throws: Error if a write turns out to have failed.
Coro<> force_to_disk(std::vector<std::string> paths);

/// Holds finished jobs back until their files are on disk. Those that wait together share one trip
/// to it, and all leave in the order that they came, so a job is recorded after those it needs.
class DiskQueue {
 public:
  /// Throws: Error, and again for every later call that has to wait.
  Coro<> pass(std::vector<std::string> paths);

 private:
  Lock turn_;
  std::vector<std::string> pending_;
  std::uint64_t trips_ = 0;  // That have begun.
  std::size_t waiting_ = 0;
  std::exception_ptr failure_;
};

}  // namespace weft::batch
