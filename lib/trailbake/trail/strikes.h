#pragma once

#include "trailbake/trail/blade.h"

namespace trailbake {

/// The windows in which the blade strikes, without wind-up and recovery; none if it never does.
/// Their ends are whole milliseconds, so that typing them back gives the same bake.
std::vector<Span> find_strikes(const BladeMotion& blade, const std::vector<Span>& cuts);

} // namespace trailbake
