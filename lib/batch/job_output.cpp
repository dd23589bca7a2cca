#include "batch/job_output.hpp"

#include <utility>

namespace weft::batch {

JobOutput::JobOutput(Console& console, std::uint64_t sequence, std::function<bool()> alone)
    : console_(console),
      sequence_(sequence),
      alone_(std::move(alone)),
      position_(console.open_.insert(console.open_.end(), this)),
      sides_{{{Spool(console.space_)}, {Spool(console.space_)}}} {}

JobOutput::~JobOutput() {
  stop_streaming();
  leave_line();
}

bool JobOutput::has_turn() const {
  const Options& options = console_.options_;
  return !options.keep_order || options.grouping == Grouping::kNone || console_.earliest() == this;
}

bool JobOutput::has_spooled() const { return !sides_[0].spool.empty() || !sides_[1].spool.empty(); }

void JobOutput::begin_attempt(std::string tag) {
  tag_ = std::move(tag);
  abandoned_ = false;
  if (!grouped()) return;
  for (Side& one : sides_) one.spool.clear();
}

std::size_t JobOutput::writable_now(Channel channel, std::string_view bytes) {
  if (grouped() && channel == Channel::kOut && !side(channel).streaming && has_turn() &&
      !side(channel).spool.fits_in_memory(bytes.size())) {
    side(channel).streaming = alone_();  // It saves copying everything through a file.
  }
  const Grouping grouping = console_.options_.grouping;
  if (grouping == Grouping::kJob) return side(channel).streaming ? bytes.size() : 0;
  if (grouping == Grouping::kNone) return bytes.size();
  if (!has_turn()) return 0;
  // A line that overflowed keeps the floor only until it ends.
  const std::size_t whole_lines = bytes.rfind('\n') + 1;
  if (whole_lines > 0) side(channel).streaming = false;
  return side(channel).streaming ? bytes.size() : whole_lines;
}

Coro<> JobOutput::write(Channel channel, std::string_view bytes) {
  if (abandoned_) co_return;
  if (const std::size_t ready = writable_now(channel, bytes); ready > 0) {
    co_await take_floor();
    // A slow reader would not have held up a job whose output was grouped.
    PauseClock* const pause = grouped() ? &pause_ : nullptr;
    co_await flush(channel, pause);
    co_await emit(channel, bytes.substr(0, ready), pause);
    bytes.remove_prefix(ready);
    if (!sides_[0].streaming && !sides_[1].streaming) stop_streaming();
  }
  if (!bytes.empty() && !side(channel).spool.append(bytes)) co_await overflow(channel, bytes);
}

std::size_t JobOutput::splice_stdout(int pipe) {
  if (!grouped() || abandoned_) return 0;
  Side& out = side(Channel::kOut);
  if (out.streaming) return tag_.empty() ? console_.out_.splice_from(pipe) : 0;
  // If the job may stream by now, `write` is to see to that.
  return out.spool.is_spilling() && !(has_turn() && alone_()) ? out.spool.splice_from(pipe) : 0;
}

Coro<> JobOutput::overflow(Channel channel, std::string_view bytes) {
  if (!std::exchange(overflowing_, true)) ++console_.overflowing_;
  if (!has_floor_ && !std::exchange(console_.warned_of_space_, true)) {
    const PauseClock::Scope paused(&pause_);
    co_await console_.say("weft: warning: " + console_.space_.trouble() +
                          "; jobs will take turns to write");
  }
  if (!has_turn()) {
    const PauseClock::Scope paused(&pause_);
    ++console_.held_back_;
    co_await turn_.wait();
    --console_.held_back_;
    if (withdrawn_) co_return;
  }
  co_await take_floor();
  // Those who had the floor meanwhile have made room, which may be enough.
  if (abandoned_ || side(channel).spool.append(bytes)) {
    if (!sides_[0].streaming && !sides_[1].streaming) stop_streaming();
    co_return;
  }
  side(channel).streaming = true;
  co_await flush(channel, &pause_);
  co_await emit(channel, bytes, &pause_);
}

bool JobOutput::withdraw() {
  if (std::exchange(withdrawn_, true)) return false;
  abandoned_ = true;
  for (Side& one : sides_) one.spool.clear();
  turn_.set();
  return true;
}

Coro<> JobOutput::end_attempt() {
  // It still counts as overflowing, so no new job takes the slot that it gave up.
  if (std::exchange(withdrawn_, false) && !has_turn()) {
    turn_.clear();
    co_await turn_.wait();
  }
  if (!grouped() && has_turn() && has_spooled()) {
    co_await take_floor();
    co_await flush(Channel::kOut, nullptr);
    co_await flush(Channel::kErr, nullptr);
  }
  stop_streaming();
}

Coro<> JobOutput::deliver() {
  const bool live_in_order = console_.options_.keep_order && !grouped();
  if (abandoned_ || (!has_spooled() && !live_in_order)) co_return;
  if (!has_turn()) co_await turn_.wait();
  co_await take_floor();
  co_await flush(Channel::kOut, nullptr);
  co_await flush(Channel::kErr, nullptr);
  if (!live_in_order) co_return;

  // The next job's lines so far are due now, not when it next writes. It cannot end meanwhile, as
  // it needs the floor for that.
  leave_line();
  if (console_.open_.empty()) co_return;
  JobOutput& next = *console_.open_.front();
  co_await next.flush(Channel::kOut, nullptr);
  co_await next.flush(Channel::kErr, nullptr);
}

Coro<> JobOutput::follow_with(Channel channel, std::string_view text) {
  co_await take_floor();
  co_await console_.write(channel, text, nullptr);
}

Coro<> JobOutput::take_floor() {
  if (has_floor_) co_return;
  const PauseClock::Scope paused(&pause_);
  co_await console_.floor_.acquire();
  has_floor_ = true;
}

void JobOutput::stop_streaming() {
  for (Side& one : sides_) one.streaming = false;
  if (std::exchange(overflowing_, false)) --console_.overflowing_;
  if (std::exchange(has_floor_, false)) console_.floor_.release();
}

void JobOutput::leave_line() {
  std::list<JobOutput*>& line = console_.open_;
  if (position_ == line.end()) return;
  line.erase(std::exchange(position_, line.end()));
  if (console_.options_.keep_order && !line.empty()) line.front()->turn_.set();
}

Coro<> JobOutput::flush(Channel channel, PauseClock* pause) {
  Spool& spool = side(channel).spool;
  if (channel == Channel::kOut && tag_.empty() && spool.has_spilled()) {
    co_await console_.out_.send_from(spool, pause);
  }
  while (!spool.empty()) {
    spool.pop(console_.piece_);
    co_await emit(channel, console_.piece_, pause);
  }
}

Coro<> JobOutput::emit(Channel channel, std::string_view bytes, PauseClock* pause) {
  if (tag_.empty()) {
    co_await console_.write(channel, bytes, pause);
    co_return;
  }
  std::string& tagged = console_.tagged_;
  bool& at_line_start = side(channel).at_line_start;
  while (!bytes.empty()) {
    tagged.clear();
    while (!bytes.empty() && tagged.size() < SpoolSpace::kBlockSize) {
      const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size()) + 1);
      if (at_line_start) tagged += tag_;
      tagged += line;
      at_line_start = line.ends_with('\n');
      bytes.remove_prefix(line.size());
    }
    co_await console_.write(channel, tagged, pause);
  }
}

}  // namespace weft::batch
