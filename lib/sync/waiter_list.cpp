#include <weft/detail/sync/waiter.hpp>
#include <weft/detail/sync/waiter_list.hpp>

namespace weft::detail {

Verdict WaiterList::insert_after(Waiter* older, Waiter& waiter) noexcept {
  waiter.list_ = this;
  waiter.task_ = nullptr;
  waiter.status_ = Waiter::Status::kWaiting;
  waiter.linked_ = true;
  waiter.dismissed_ = false;
  waiter.older_ = older;
  waiter.newer_ = std::exchange(older != nullptr ? older->newer_ : first_, &waiter);
  (waiter.newer_ != nullptr ? waiter.newer_->older_ : last_) = &waiter;
  ++waiting_;
  return Verdict::kWaiting;
}

Verdict WaiterList::add_overtaken(Waiter& waiter) noexcept {
  return insert_after(std::exchange(last_overtaken_, &waiter), waiter);
}

void WaiterList::unlink(Waiter& waiter) noexcept {
  if (last_overtaken_ == &waiter) last_overtaken_ = waiter.older_;
  (waiter.older_ != nullptr ? waiter.older_->newer_ : first_) = waiter.newer_;
  (waiter.newer_ != nullptr ? waiter.newer_->older_ : last_) = waiter.older_;
  waiter.linked_ = false;
}

bool WaiterList::oldest_is_cancelled() const noexcept {
  return first_ != nullptr && first_->status_ == Waiter::Status::kCancelled;
}

Waiter& WaiterList::wake_oldest(Section& section) noexcept {
  while (oldest_is_cancelled()) unlink(*first_);
  Waiter& waiter = *first_;
  unlink(waiter);
  waiter.status_ = Waiter::Status::kWoken;
  --waiting_;
  ++woken_;
  if (waiter.task_ != nullptr) waiter.older_ = section.wake_later(waiter);
  return waiter;
}

void WaiterList::dismiss_all(Section& section) noexcept {
  while (waiting_ != 0) wake_oldest(section).dismissed_ = true;
}

void WaiterList::remove(Waiter& waiter) noexcept {
  if (waiter.linked_) unlink(waiter);
  if (waiter.status_ == Waiter::Status::kWaiting) --waiting_;
  if (waiter.status_ == Waiter::Status::kWoken) --woken_;
}

}  // namespace weft::detail
