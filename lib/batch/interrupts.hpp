#pragma once

#include <vector>
#include <weft/coro.hpp>
#include <weft/signals.hpp>

namespace weft::batch {

/// Those of `signals` that this process does not ignore. nohup and a shell's `&` have it ignore
/// some, and mean it.
[[nodiscard]] std::vector<int> heeded(std::vector<int> signals);

/// For use after a first signal. One Ctrl-C can arrive twice, from the terminal and from a parent
/// that passes it on, but a later one is impatience, and ends this process.
///
/// Cancellation: ends the wait, which nothing else does.
Coro<> die_if_repeated(const SignalSet& signals);

}  // namespace weft::batch
