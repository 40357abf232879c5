#pragma once

#include "trailbake/rope/physics/solver.h"

namespace trailbake::rope {

/// The lowest that a place of this radius may be. Places count particles.
double floor_of(double place, double radius, const Particles& rope, const Cord& cord,
                const Surroundings& surroundings);

/// With the ground and the capsules.
std::vector<Contact> find_contacts(const Particles& rope, const Cord& cord,
                                   const Surroundings& surroundings);

} // namespace trailbake::rope
