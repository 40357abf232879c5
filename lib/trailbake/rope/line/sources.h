#pragma once

#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/options.h"
#include "trailbake/rope/rigging.h"

namespace trailbake::rope {

// Centre lines that are given, in world space. No strand has two neighbouring points that
// always coincide.

/// Leaves out each point, and its width, that always coincides with the one before it.
PointFrames without_repeats(PointFrames points, bool closed);

/// Frames are joined by straight lines, and the first and the last hold.
Strand points_strand(PointFrames points);

/// Through the origins of the bones. The rope turns with the first of them.
Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options);

} // namespace trailbake::rope
