#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail {

/// What a scheduler does with a job that it was given. It does one of the two, once.
enum class Fate : std::uint8_t { kRun, kDiscard };

/// A unit of work, embedded in whatever it belongs to, so that scheduling never allocates.
struct Job {
  using Action = void (*)(Job&, Fate) noexcept;

  explicit Job(Action on_turn) noexcept : action(on_turn) {}

  void run() noexcept { action(*this, Fate::kRun); }
  void discard() noexcept { action(*this, Fate::kDiscard); }

  Action action;
  Job* next;  // Set by the list that holds the job.
};

/// Turns a chain that was built newest first into one that starts with the oldest.
template <class Node>
[[nodiscard]] Node* reversed(Node* chain) noexcept {
  Node* done = nullptr;
  while (chain != nullptr) {
    Node* const rest = static_cast<Node*>(chain->next);
    chain->next = done;
    done = std::exchange(chain, rest);
  }
  return done;
}

/// A first-in first-out list of jobs for one thread.
class JobList {
 public:
  JobList() = default;
  JobList(const JobList&) = delete;
  JobList& operator=(const JobList&) = delete;

  [[nodiscard]] bool empty() const noexcept { return head_ == nullptr; }

  [[nodiscard]] bool ends_with(const Job* job) const noexcept {
    return reinterpret_cast<std::uintptr_t>(tail_) - offsetof(Job, next) ==
           reinterpret_cast<std::uintptr_t>(job);
  }

  void push(Job& job) noexcept {
    job.next = nullptr;
    *std::exchange(tail_, &job.next) = &job;
  }

  /// Empties the list and gives its jobs as a chain, oldest first.
  [[nodiscard]] Job* take_all() noexcept {
    tail_ = &head_;
    return std::exchange(head_, nullptr);
  }

 private:
  Job* head_ = nullptr;
  Job** tail_ = &head_;
};

/// Calls `visit` on each job of a chain. It may free or relink the job.
template <class Visit>
void for_each_job(Job* chain, Visit visit) noexcept {
  while (chain != nullptr) visit(*std::exchange(chain, chain->next));
}

}  // namespace weft::detail
