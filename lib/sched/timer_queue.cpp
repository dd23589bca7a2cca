#include "sched/timer_queue.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

namespace weft::detail {
namespace {

Timer& as_timer(Job& job) noexcept { return static_cast<Timer&>(job); }

/// A stable merge sort of a chain of timers.
Job* sorted_by_deadline(Job* chain) noexcept {
  if (chain == nullptr || chain->next == nullptr) return chain;
  Job* middle = chain;
  for (Job* end = chain->next; end != nullptr && end->next != nullptr; end = end->next->next) {
    middle = middle->next;
  }
  Job* right = sorted_by_deadline(std::exchange(middle->next, nullptr));
  Job* left = sorted_by_deadline(chain);
  Job** tail = &chain;
  while (left != nullptr && right != nullptr) {
    Job*& earlier = as_timer(*right).deadline < as_timer(*left).deadline ? right : left;
    *tail = std::exchange(earlier, earlier->next);
    tail = &(*tail)->next;
  }
  *tail = left != nullptr ? left : right;
  return chain;
}

}  // namespace

bool Timer::disarm() noexcept { return queue_ != nullptr && queue_->disarm(*this); }

TimerQueue::OnArm TimerQueue::arm(Timer& timer) noexcept {
  const std::lock_guard guard(lock_);
  if (closed_) return OnArm::kRefused;
  if (!buckets_) buckets_.reset(new (Essential{}) Buckets);
  timer.queue_ = this;
  link(timer);
  if (timer.deadline >= next_.load(kRelaxed)) return OnArm::kArmed;
  next_.store(timer.deadline, kSeqCst);
  return OnArm::kEarliest;
}

bool TimerQueue::disarm(Timer& timer) noexcept {
  const std::lock_guard guard(lock_);
  const unsigned index = std::exchange(timer.bucket_, Timer::kNoBucket);
  if (index == Timer::kNoBucket) return false;
  Timer& following = as_timer(*timer.next);
  if (&following == &timer) {
    occupied_[index / 64] ^= std::uint64_t{1} << index % 64;
    const unsigned first = first_bucket();
    next_.store(first == kBuckets ? kNever : (*buckets_)[first].floor, kRelaxed);
    return true;
  }
  following.previous_ = timer.previous_;
  timer.previous_->next = &following;
  if (Bucket& bucket = (*buckets_)[index]; bucket.oldest == &timer) bucket.oldest = &following;
  return true;
}

void TimerQueue::expire(TimePoint now, JobList& due) noexcept {
  const auto fire = [&due](Job& job) {
    as_timer(job).bucket_ = Timer::kNoBucket;
    due.push(job);
  };
  const std::lock_guard guard(lock_);
  unsigned first = first_bucket();
  for (; first != kBuckets && (*buckets_)[first].floor <= now; first = first_bucket()) {
    if (first == kOverdue) {
      for_each_job(sorted_by_deadline(empty_bucket(first)), fire);
      continue;
    }
    base_ = (*buckets_)[first].floor;
    for_each_job(empty_bucket(first), [&](Job& job) {
      as_timer(job).deadline == base_ ? fire(job) : link(as_timer(job));
    });
  }
  next_.store(first == kBuckets ? kNever : (*buckets_)[first].floor, kRelaxed);
}

void TimerQueue::close() noexcept {
  {
    const std::lock_guard guard(lock_);
    closed_ = true;
  }
  JobList all;
  expire(kNever, all);
  for_each_job(all.take_all(), [](Job& job) { job.discard(); });
}

unsigned TimerQueue::bucket_for(TimePoint deadline) const noexcept {
  if (deadline <= base_) return kOverdue;
  const auto ticks = static_cast<std::uint64_t>(deadline.time_since_epoch().count());
  const auto differing = ticks ^ static_cast<std::uint64_t>(base_.time_since_epoch().count());
  const auto level = static_cast<unsigned>(63 - std::countl_zero(differing)) / kDigitBits;
  const auto digit = static_cast<unsigned>(ticks >> level * kDigitBits) % (1U << kDigitBits);
  return level << kDigitBits | digit;
}

unsigned TimerQueue::first_bucket() const noexcept {
  for (unsigned word = 0; word < occupied_.size(); ++word) {
    if (occupied_[word] != 0) {
      return word * 64 + static_cast<unsigned>(std::countr_zero(occupied_[word]));
    }
  }
  return kBuckets;
}

void TimerQueue::link(Timer& timer) noexcept {
  const unsigned index = bucket_for(timer.deadline);
  const std::uint64_t bit = std::uint64_t{1} << index % 64;
  Bucket& bucket = (*buckets_)[index];
  timer.bucket_ = static_cast<std::uint8_t>(index);
  if ((occupied_[index / 64] & bit) == 0) {
    occupied_[index / 64] |= bit;
    bucket = {&timer, timer.deadline};
    timer.next = timer.previous_ = &timer;
    return;
  }
  bucket.floor = std::min(bucket.floor, timer.deadline);
  timer.next = bucket.oldest;
  timer.previous_ = std::exchange(bucket.oldest->previous_, &timer);
  timer.previous_->next = &timer;
}

Job* TimerQueue::empty_bucket(unsigned index) noexcept {
  occupied_[index / 64] ^= std::uint64_t{1} << index % 64;
  Timer* const oldest = (*buckets_)[index].oldest;
  oldest->previous_->next = nullptr;
  return oldest;
}

}  // namespace weft::detail
