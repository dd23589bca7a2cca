#include "conformance/stage.hpp"

namespace weft::conformance {

Delay Stage::delay(const Node& limit) const {
  return limit.number ? Delay(*limit.number * tick_) : Delay();
}

void Stage::emit(const std::string& actor, const std::string& words) {
  const std::string time = std::to_string((executor_.now() - start_) / tick_);
  const std::string line = time + " " + actor + " " + words + "\n";
  const std::lock_guard guard(mutex_);
  trace_ += line;
}

std::string Stage::trace() const {
  const std::lock_guard guard(mutex_);
  return trace_;
}

void Stage::bind(const std::string& name, Binding binding) {
  const std::lock_guard guard(mutex_);
  names_.emplace(name, std::move(binding));
}

void Stage::bind_task(const std::string& name, const Task<int>& task) {
  bind(name, {Future<int>(task), AnyTask(task)});
}

void Stage::unbind(const std::string& name) {
  const std::lock_guard guard(mutex_);
  names_.erase(name);
}

std::map<std::string, Binding> Stage::bindings() const {
  const std::lock_guard guard(mutex_);
  return names_;
}

Binding Stage::find(const Node& name) const {
  if (name.word == "self") {
    const AnyTask task = current_task();
    if (!task) throw Unbound();
    return {.object = task};
  }
  const std::lock_guard guard(mutex_);
  const auto found = names_.find(name.word);
  if (found == names_.end()) throw Unbound();
  return found->second;
}

const ContextVar<int>& Stage::variable(const std::string& name) {
  const std::lock_guard guard(mutex_);
  return variables_[name];
}

}  // namespace weft::conformance
