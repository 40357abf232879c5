#pragma once

#include "trailbake/rope/rope.h"

namespace trailbake::rope {

/// The centre line in every clip: turned the way it faces, jagged if asked, and in metres in the
/// space of its keys.
struct CentreLines {
    std::vector<Strand> strands;
    std::optional<Vec3> facing;        ///< Empty for a rope that is free in 3D.
    std::optional<double> rest_length; ///< Of a hung rope.
    int parent = no_node;              ///< As in Baked.
    double unit = 1;                   ///< Metres for one unit of the parent's own space.
};

CentreLines make_centre_lines(const RopeRequest& request, std::span<const Clip> clips);

/// The first frame, unless the rope grows from much less: a mesh needs area in its bind pose.
Pose bind_pose(const Strand& strand);

} // namespace trailbake::rope
