#pragma once

#include "trailbake/rope/rigging.h"
#include "trailbake/rope/simulate.h"

namespace trailbake::rope {

/// What the simulated rope was asked and could not do, with the cause: it is stretched, or an end
/// is held under the ground or inside a collider. Each is told once, at its worst.
std::vector<std::string> strain_notes(const Strand& strand, const Stage& stage,
                                      const Rigging& rigging, const RopeOptions& options);

} // namespace trailbake::rope
