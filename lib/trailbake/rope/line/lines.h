#pragma once

#include "trailbake/rope/mesh/shape.h"
#include "trailbake/rope/rope.h"

namespace trailbake::rope {

// Centre lines that are given, in world space. No strand has two neighbouring points that
// always coincide.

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

/// Points along the strand's spline, each pushed aside by noise that is fixed to the rope.
/// The ends stay. If the shape faces, every push is at a right angle to the poses' normal.
/// The jags lie `spacing` apart along `bind`. A line that never `moves` also keeps its own points.
/// New jags arrive on a frame, and take the frame before it to form.
Strand with_noise(Strand strand, const Pose& bind, const Shape& shape, double spacing, bool moves);

/// How a hung rope ends each of its clips, so that they join up.
///
/// A rope starts a clip at rest, in a shape that depends on the pose alone. So a clip that ends at
/// rest too meets every clip that starts in its last pose. A cycle whose pose no other clip shares
/// need meet only itself, and keeps its swing. A rope in one clip swings on, unless it is told not
/// to. Cycles are in the space of `held`.
std::vector<Ending> plan_endings(const Rig& rig, std::span<const Clip> clips,
                                 std::span<const Rigging> riggings, int held);

/// The centre line in every clip: turned the way it faces, jagged if asked, and in metres in the
/// output's space.
struct CentreLines {
    std::vector<Strand> strands;
    std::vector<Clip> clips; ///< One for each strand.
    Pose bind;               ///< Along which the texture, the widths and the jags are laid.
    bool faces = false;      ///< As in a Shape.
};

/// The node that an embedded rope hangs from, or that the skin of any other follows.
int bone_of(const RopeRequest& request);

/// Reads the points, if there are any, and takes their widths into `options`, which the result
/// refers to.
CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              const Pieces& pieces, std::span<const Clip> clips);

/// Refuses what is too long for its form. Call it before any of that is simulated.
void check_cost(const RopeRequest& request, std::span<const Clip> clips);

} // namespace trailbake::rope
