#pragma once

#include "batch/clock.hpp"

namespace weft::batch {

/// Adds up the time for which weft has kept an attempt waiting. Its timeout leaves that out.
class PauseClock {
 public:
  class Scope {
   public:
    explicit Scope(PauseClock* clock) : clock_(clock) {
      if (clock_ != nullptr) clock_->since_ = Clock::now();
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (clock_ == nullptr) return;
      clock_->earlier_ = clock_->total();
      clock_->since_ = {};
    }

   private:
    PauseClock* clock_;
  };

  [[nodiscard]] Duration total() const {
    return since_ == Clock::time_point() ? earlier_ : earlier_ + (Clock::now() - since_);
  }

 private:
  Duration earlier_{};
  Clock::time_point since_;
};

}  // namespace weft::batch
