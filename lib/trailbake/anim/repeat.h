#pragma once

#include "trailbake/anim/root_motion.h"

namespace trailbake {

/// The clip played `cycles` times, at least once, each starting where `roots` left off in the one
/// before. With `loop` it also goes on before and after those. A pose is returned as it is.
Clip repeat_clip(const Clip& clip, const Roots& roots, double cycles, bool loop);

} // namespace trailbake
