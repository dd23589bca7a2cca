#include "batch/allocator.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>

namespace weft::batch {
namespace {

// From here on, `count` is what is free of either kind of resource.
void count_tokens(std::map<std::string, Resource>& resources) {
  for (auto& [name, resource] : resources) {
    if (!resource.tokens.empty())
      resource.count = static_cast<std::uint32_t>(resource.tokens.size());
  }
}

}  // namespace

std::map<std::string, std::string> Grant::joined_tokens() const {
  std::map<std::string, std::string> joined;
  for (const auto& [name, held] : tokens) joined.emplace(name, absl::StrJoin(held, ","));
  return joined;
}

void Grant::fill_in(std::string& text) const {
  for (std::size_t open = 0; (open = text.find('\0', open)) != std::string::npos;) {
    const std::size_t close = text.find('\0', open + 1);
    if (close == std::string::npos) throw Error("its command holds a NUL byte");
    const std::string name = text.substr(open + 1, close - open - 1);
    const auto held = tokens.find(name);
    if (!name.empty() && held == tokens.end()) {
      throw Error("it was granted no token of '" + name + "'");
    }
    text.replace(open, close + 1 - open,
                 name.empty() ? std::to_string(slot) : absl::StrJoin(held->second, ","));
  }
}

Allocator::Allocator(std::map<std::string, Resource> shared) : shared_(std::move(shared)) {
  count_tokens(shared_);
}

void Allocator::add(Place& place, Capacity capacity) {
  remove(place);
  count_tokens(capacity.resources);
  const auto site = std::make_shared<Site>(Site{&place, ++sites_added_, std::move(capacity)});
  sites_.emplace(&place, site);
  list(site);
}

void Allocator::remove(Place& place) {
  const auto entry = sites_.extract(&place);
  if (!entry) return;
  unlist(*entry.mapped());
  entry.mapped()->removed = true;
}

void Allocator::list(const std::shared_ptr<Site>& site) {
  if (site->free.slots > 0 && !site->removed) vacant_[{site->free.slots, site->number}] = site;
}

void Allocator::unlist(const Site& site) { vacant_.erase({site.free.slots, site.number}); }

Resource* Allocator::supply(Site& site, const std::string& name) {
  for (auto* resources : {&site.free.resources, &shared_}) {
    if (const auto found = resources->find(name); found != resources->end()) return &found->second;
  }
  return nullptr;
}

bool Allocator::fits(Site& site, const Demand& demand) {
  return demand.slots <= site.free.slots && demand.memory <= site.free.memory &&
         std::all_of(demand.named.begin(), demand.named.end(), [&](const auto& wanted) {
           const Resource* resource = supply(site, wanted.first);
           return resource != nullptr && wanted.second <= resource->count;
         });
}

std::uint32_t Allocator::take_slot_number() {
  if (free_numbers_.empty()) return ++highest_number_;
  const std::uint32_t number = free_numbers_.top();
  free_numbers_.pop();
  return number;
}

std::optional<Grant> Allocator::take(const Demand& demand) {
  const auto found = std::find_if(vacant_.begin(), vacant_.end(),
                                  [&](const auto& entry) { return fits(*entry.second, demand); });
  if (found == vacant_.end()) return std::nullopt;
  Grant grant{found->second, take_slot_number(), {}};
  vacant_.erase(found);
  Site& site = *grant.site;
  site.free.slots -= demand.slots;
  site.free.memory -= demand.memory;
  for (const auto& [name, wanted] : demand.named) {
    Resource& resource = *supply(site, name);
    resource.count -= wanted;
    if (resource.tokens.empty()) continue;
    const auto taken = resource.tokens.begin() + wanted;
    grant.tokens[name].assign(resource.tokens.begin(), taken);
    resource.tokens.erase(resource.tokens.begin(), taken);
  }
  list(grant.site);
  return grant;
}

void Allocator::give_back(const Demand& demand, Grant grant) {
  Site& site = *grant.site;
  unlist(site);
  site.free.slots += demand.slots;
  site.free.memory += demand.memory;
  for (const auto& [name, wanted] : demand.named) {
    Resource& resource = *supply(site, name);
    resource.count += wanted;
    for (std::string& token : grant.tokens[name]) resource.tokens.push_back(std::move(token));
  }
  list(grant.site);
  free_numbers_.push(grant.slot);
}

}  // namespace weft::batch
