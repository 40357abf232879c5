#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

namespace trailbake {

/// The part of a cycle, from 0 to 1, by which `second` must run ahead to be in step with `first`.
/// A bone that steps like a foot then lands at once in both; any other has its paths most alike.
/// Both clips stay in place. Throws if the bone holds still in either.
double find_phase_offset(const Rig& rig, const Clip& first, const Clip& second, int bone);

} // namespace trailbake
