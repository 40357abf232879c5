#pragma once

#include "trailbake/rope/options.h"
#include "trailbake/rope/rigging.h"
#include "trailbake/rope/strand.h"

namespace trailbake::rope {

// The three kinds of centre line, in world space. No strand has two neighbouring points that
// always coincide.

/// Frames are joined by straight lines, and the first and the last hold.
Strand points_strand(PointFrames points, const RopeOptions& options);

/// Through the origins of the bones. The rope turns with the first of them.
Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options);

/// Has no duration if nothing that holds or touches the rope is on a bone.
Strand hung_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                   const RopeOptions& options);

} // namespace trailbake::rope
