#pragma once

#include "trailbake/bake/kinds.h"

namespace trailbake {

/// Bakes the same clips with other options.
using BakeAgain = std::function<Effect(const std::function<void(Job&)>& change)>;

/// Whether a clip is within --max-error, or without that within its own gate.
bool passes(const Report& report, const Job& job);

/// Names each clip that does not pass, and offers a change of options only if that was seen to
/// pass. Empty if they all do.
std::string gate_failures(const Effect& effect, const Performance& performance,
                          const BakeAgain& bake_again);

} // namespace trailbake
