#pragma once

#include "trailbake/anim/rig.h"

namespace trailbake {

/// Where a fist holds a handle, in the hand's space in metres: +Y leaves it beside the thumb, and
/// +X is the way that the knuckles face. Throws if the bone has no fingers below it.
Affine find_grip(const Rig& rig, int hand);

} // namespace trailbake
