#pragma once

#include "trailbake/rope/mesh/shape.h"
#include "trailbake/rope/rope.h"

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

/// How a hung rope ends each of its clips, so that they join up.
///
/// A rope starts a clip at rest, in a shape that depends on the pose alone. So a clip that ends at
/// rest too meets every clip that starts in its last pose. A cycle whose pose no other clip shares
/// need meet only itself, and keeps its swing. A rope in one clip swings on, unless it is told not
/// to. Cycles are in the space of the node that is held.
std::vector<Ending> plan_endings(const RopeRequest& request, std::span<const Clip> clips);

/// The centre line in every clip: turned the way it faces, jagged if asked, and in metres in the
/// output's space. No strand has two neighbouring points that always coincide.
struct CentreLines {
    std::vector<Strand> strands;
    std::vector<Clip> clips; ///< One for each strand.
    Pose bind;               ///< Along which the texture, the widths and the jags are laid.

    bool moves() const { return std::ranges::any_of(strands, &Strand::duration); }
};

/// Puts points along each spline, each pushed aside by noise that is fixed to the rope. The ends
/// stay. If the rope faces some way, every push is at a right angle to that. A line that never
/// moves also keeps its own points. New jags arrive on a frame, and take the one before it to form.
void add_noise(CentreLines& lines, const RopeRequest& request, const RopeOptions& options);

/// Reads the points, if there are any, and takes their widths into `options`, which the result
/// refers to.
CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              const Pieces& pieces, std::span<const Clip> clips);

/// Refuses what is too long for its form. Call it before any of that is simulated.
void check_cost(const RopeRequest& request, std::span<const Clip> clips);

} // namespace trailbake::rope
