#pragma once

#include <array>
#include <functional>
#include <list>
#include <string>
#include <string_view>
#include <weft/coro.hpp>
#include <weft/event.hpp>

#include "batch/console.hpp"

namespace weft::batch {

/// One job's stdout and stderr on their way to the console, over all its attempts.
///
/// Output that may not be written yet waits in a spool. A job whose spool can take no more waits
/// for its turn, then *streams*: it keeps the floor, and writes as it goes. Meanwhile its pipe is
/// not read, which is what makes the command wait.
class JobOutput {
 public:
  /// `alone` says whether nothing could be lost or delayed if the job streamed from now on.
  JobOutput(Console& console, std::uint64_t sequence, std::function<bool()> alone);
  JobOutput(const JobOutput&) = delete;
  JobOutput& operator=(const JobOutput&) = delete;
  ~JobOutput();

  /// Drops the grouped output of the attempt before.
  void begin_attempt(std::string tag);
  Coro<> write(Channel channel, std::string_view bytes);
  /// Moves what it can of a long stdout straight from its pipe, and says how much that was.
  [[nodiscard]] std::size_t splice_stdout(int pipe);
  /// The attempt will not count, so nothing more of its grouped output is wanted.
  void abandon() { abandoned_ = abandoned_ || grouped(); }
  /// Drops the output of a held-back attempt, and lets it end. False if that was done already.
  [[nodiscard]] bool withdraw();
  /// Another attempt will follow. After `withdraw`, this waits for the job's turn.
  Coro<> end_attempt();

  /// Writes what is left, in the job's turn.
  Coro<> deliver();
  /// After `deliver`, writes some text of weft's own.
  Coro<> follow_with(Channel channel, std::string_view text);

  /// Part of this attempt's grouped output has been written, so no other attempt may follow.
  [[nodiscard]] bool has_streamed() const {
    return grouped() && (sides_[0].streaming || sides_[1].streaming);
  }

  [[nodiscard]] std::uint64_t sequence() const { return sequence_; }
  [[nodiscard]] Duration paused() const { return pause_.total() + console_.suspended().total(); }

 private:
  struct Side {
    Spool spool;
    bool streaming = false;
    bool at_line_start = true;
  };

  [[nodiscard]] Side& side(Channel channel) { return sides_[static_cast<std::size_t>(channel)]; }
  [[nodiscard]] bool grouped() const { return console_.options_.grouping == Grouping::kJob; }
  [[nodiscard]] bool has_turn() const;
  [[nodiscard]] bool has_spooled() const;
  [[nodiscard]] std::size_t writable_now(Channel channel, std::string_view bytes);

  Coro<> overflow(Channel channel, std::string_view bytes);
  Coro<> take_floor();
  void stop_streaming();
  void leave_line();

  // The caller of these holds the floor.
  Coro<> flush(Channel channel, PauseClock* pause);
  Coro<> emit(Channel channel, std::string_view bytes, PauseClock* pause);

  Console& console_;
  std::uint64_t sequence_;
  std::function<bool()> alone_;
  std::list<JobOutput*>::iterator position_;
  std::array<Side, 2> sides_;
  std::string tag_;
  Event turn_;
  PauseClock pause_;
  bool has_floor_ = false;
  bool overflowing_ = false;
  bool abandoned_ = false;
  bool withdrawn_ = false;
};

}  // namespace weft::batch
