#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <weft/coro.hpp>
#include <weft/descriptor.hpp>
#include <weft/detail/io/ready_wait.hpp>

#include "io/nonblocking_file.hpp"

namespace weft::detail {

[[noreturn]] void refuse_closed_stream();

/// An owned descriptor with unbuffered reads and writes that wait on the current executor.
///
/// 1. It is touched only under a `Use`. Whichever ends last after `close` closes it, so no system
///    call meets a number that has been reused.
/// 2. Each direction has one user at a time, and is attached where that user last had to wait.
class Channel : public Pinned {
 public:
  class Use : public Pinned {
   public:
    /// Throws: std::system_error if the channel is closed.
    explicit Use(Channel& channel);
    ~Use() { channel_.leave(); }

   private:
    Channel& channel_;
  };

  /// Throws: std::system_error.
  explicit Channel(Descriptor descriptor);

  /// Under a `Use`. Gives at least one byte, or none at the end.
  [[nodiscard]] Coro<std::size_t> receive(std::span<char> space);

  /// Under a `Use`.
  [[nodiscard]] Coro<> send(std::string_view bytes);

  void end_output();
  void close() noexcept;

  [[nodiscard]] int descriptor() const noexcept { return closed() ? -1 : number_; }

 private:
  static constexpr std::uint32_t kClosed = 1;
  static constexpr std::uint32_t kUse = 2;  // The unit of a count.

  struct Attachment {
    SchedulerRef home;  // Keeps the watchpoint.
    Watchpoint* watchpoint = nullptr;
  };

  struct Side {
    Attachment attachment;  // Changed under `attachments_mutex_`.
    unsigned calls_without_waiting = 0;
  };

  [[nodiscard]] bool closed() const noexcept { return (uses_.load(kRelaxed) & kClosed) != 0; }
  [[nodiscard]] bool enter(std::uint32_t flags) noexcept;
  void leave() noexcept;

  [[nodiscard]] Side& side(Direction direction) noexcept {
    return sides_[static_cast<std::size_t>(direction)];
  }
  [[nodiscard]] Readiness next_edge(Direction direction);
  [[nodiscard]] bool overdue(Direction direction) noexcept;
  void detach(Direction direction, const Attachment& attachment) noexcept;

  [[nodiscard]] ssize_t try_receive(std::span<char> space) noexcept;
  [[nodiscard]] ssize_t try_send(std::string_view bytes) const noexcept;

  Descriptor descriptor_;
  std::optional<NonblockingFile> file_;  // Unless it is a socket, or closed.
  const int number_;
  bool is_socket_ = false;
  bool drained_ = false;  // No input is left that an edge will not announce.
  std::atomic<std::uint32_t> uses_{0};
  std::array<Side, 2> sides_;
  std::mutex attachments_mutex_;
};

}  // namespace weft::detail
