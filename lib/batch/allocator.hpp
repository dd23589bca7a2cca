#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <string>
#include <vector>
#include <weft/batch/place.hpp>

namespace weft::batch {

/// A place, and what is free there.
struct Site {
  Place* place;
  std::uint64_t number;
  Capacity free;
  bool removed = false;
};

/// What one attempt holds.
struct Grant {
  std::shared_ptr<Site> site;
  std::uint32_t slot = 0;
  std::map<std::string, std::vector<std::string>> tokens;

  [[nodiscard]] std::map<std::string, std::string> joined_tokens() const;

  /// Replaces the markers that `granted` makes. Throws Error for any other NUL byte.
  void fill_in(std::string& text) const;
};

/// Keeps account of slots, memory and named resources, at each place and for the run as a whole.
class Allocator {
 public:
  explicit Allocator(std::map<std::string, Resource> shared);

  void add(Place& place, Capacity capacity);
  void remove(Place& place);

  [[nodiscard]] bool has_places() const { return !sites_.empty(); }
  [[nodiscard]] bool has_free_slot() const { return !vacant_.empty(); }

  [[nodiscard]] std::optional<Grant> take(const Demand& demand);
  void give_back(const Demand& demand, Grant grant);

 private:
  [[nodiscard]] Resource* supply(Site& site, const std::string& name);
  [[nodiscard]] bool fits(Site& site, const Demand& demand);
  [[nodiscard]] std::uint32_t take_slot_number();
  void list(const std::shared_ptr<Site>& site);
  void unlist(const Site& site);

  std::map<std::string, Resource> shared_;
  std::map<const Place*, std::shared_ptr<Site>> sites_;
  // The sites with a free slot, the emptiest first, so that work is spread.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::shared_ptr<Site>, std::greater<>> vacant_;
  std::uint64_t sites_added_ = 0;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> free_numbers_;
  std::uint32_t highest_number_ = 0;
};

}  // namespace weft::batch
