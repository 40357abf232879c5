#pragma once

#include "trailbake/rope/physics/simulate.h"
#include "trailbake/rope/rigging.h"

namespace trailbake::rope {

/// What the simulated rope was asked and could not do, with the cause: it is stretched, or an end
/// is held under the ground or inside a collider.
std::map<std::string, Strain> find_strains(const Strand& strand, const Stage& stage,
                                           const Rigging& rigging);

} // namespace trailbake::rope
