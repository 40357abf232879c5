#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

namespace trailbake {

/// The velocity along the ground, in the world, at which a clip that stays in place would keep its
/// planted feet still. Names play no part.
Vec3 stride_velocity(const Rig& rig, const Clip& clip);

/// Metres a second along the ground, by its root motion. `root` is as find_roots takes it.
double root_speed(const Rig& rig, const Clip& clip, std::optional<int> root);

/// Whether its root does not keep up with its stride. A clip in place may still drift a little.
bool stays_in_place(const Rig& rig, const Clip& clip, std::optional<int> root);

} // namespace trailbake
