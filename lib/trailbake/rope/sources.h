#pragma once

#include "trailbake/rope/options.h"
#include "trailbake/rope/rigging.h"
#include "trailbake/rope/strand.h"

namespace trailbake::rope {

// The three kinds of centre line, in world space. No strand has two neighbouring points that
// always coincide.

/// Leaves out each point, and its width, that always coincides with the one before it.
PointFrames without_repeats(PointFrames points, bool closed);

/// Frames are joined by straight lines, and the first and the last hold.
Strand points_strand(PointFrames points);

/// Through the origins of the bones. The rope turns with the first of them.
Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options);

/// For each span of that strand, the node in whose space its two ends stay put.
std::vector<int> chain_span_nodes(const Rig& rig, const Rigging& rigging, bool closed);

/// The node `held`, if any, is taken to stay at rest, so the rope feels none of its motion.
Strand hung_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                   const RopeOptions& options, int held = no_node);

/// From the space that make_motion gives for a node to the world, with that node at rest.
Affine space_at_rest(const Rig& rig, int node);

} // namespace trailbake::rope
