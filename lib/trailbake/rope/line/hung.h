#pragma once

#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/mesh/pieces.h"
#include "trailbake/rope/rigging.h"

namespace trailbake::rope {

/// A rope that hangs from bones or points, in one clip.
struct Hanging {
    const Rig& rig;
    const Clip& clip;
    const Rigging& rigging;
    const RopeOptions& options; ///< The strand refers to these.
    const Pieces& pieces;
    int held = no_node; ///< Is taken to stay at rest, so the rope feels none of its motion.
    Ending ending = {};
};

/// In world space.
Strand hung_strand(const Hanging& hanging);

} // namespace trailbake::rope
