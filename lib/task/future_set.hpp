#pragma once

#include <absl/container/flat_hash_set.h>

#include <functional>

#include "sched/essential_allocator.hpp"

namespace weft::detail {

class FutureState;

/// The futures that a cancel has reached. Adding one never throws.
using FutureSet = absl::flat_hash_set<const FutureState*, absl::Hash<const FutureState*>,
                                      std::equal_to<>, EssentialAllocator<const FutureState*>>;

}  // namespace weft::detail
