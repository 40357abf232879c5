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

/// From the space that make_motion gives for a node to the world, with that node at rest.
Affine space_at_rest(const Rig& rig, int node);

} // namespace trailbake::rope
