#include <algorithm>
#include <atomic>
#include <weft/detail/task/task_state.hpp>

namespace weft::detail {
namespace {

constexpr auto kByKey = &std::pair<Bindings::Key, Bindings::Value>::first;

}  // namespace

Ref<Bindings>& thread_context() noexcept {
  thread_local Ref<Bindings> context;
  return context;
}

void Bindings::release() noexcept {
  if (refs_.decrement()) delete this;
}

Bindings::Key Bindings::new_key() noexcept {
  static std::atomic<Key> last{0};
  return ++last;
}

const void* Bindings::find(const Bindings* bindings, Key key) noexcept {
  if (bindings == nullptr) return nullptr;
  const auto entry = std::ranges::lower_bound(bindings->entries_, key, {}, kByKey);
  return entry != bindings->entries_.end() && entry->first == key ? entry->second.get() : nullptr;
}

void stop_sharing_context() noexcept {
  if (running.strand != nullptr) static_cast<void>(running_task());
}

Bindings::Value Bindings::exchange(Key key, Value value) {
  stop_sharing_context();
  Ref<Bindings>& context = current_context();
  if (!context || !context->refs_.unique()) {
    auto copy = Ref<Bindings>::adopt(new Bindings);
    if (context) copy->entries_ = context->entries_;
    context = std::move(copy);
  }
  auto& entries = context->entries_;
  auto entry = std::ranges::lower_bound(entries, key, {}, kByKey);
  if (entry == entries.end() || entry->first != key) entry = entries.emplace(entry, key, nullptr);
  return std::exchange(entry->second, std::move(value));
}

}  // namespace weft::detail
