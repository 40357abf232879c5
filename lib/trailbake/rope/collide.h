#pragma once

#include "trailbake/rope/solver.h"

namespace trailbake::rope {

/// Moves links out of the capsules and particles up to the ground, and returns the deepest that
/// any was. The ends that are held stay. `before` is where the particles began this step.
double collide(Body& body, const std::vector<Vec3>& before, const Surroundings& surroundings);

} // namespace trailbake::rope
