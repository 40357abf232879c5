#pragma once

#include "trailbake/bake/kinds.h"

namespace trailbake {

/// Bakes the same clips with other options.
using BakeAgain = std::function<Effect(const std::function<void(Job&)>& change)>;

/// Throws if any clip is further off than --max-error, or without that than its own gate. The
/// message names each such clip, and offers a change of options only if that was seen to pass.
void check_gate(const Effect& effect, const Performance& performance, const BakeAgain& bake_again);

} // namespace trailbake
