#pragma once

#include "trailbake/rope/rope.h"

namespace trailbake::rope {

/// The nodes of the rig that a rope is fixed to. `no_node` is the world.
struct Ties {
    int origin = no_node;             ///< The node in whose space the keys are.
    Vec3 origin_scale = Vec3::Ones(); ///< From that node's units to metres.
    int still = no_node;              ///< The node that the simulation takes to stand still.
    std::optional<int> start;         ///< Empty for points, which nothing holds.
    Vec3 start_point = Vec3::Zero();  ///< In that node's own units.
    std::optional<int> end;           ///< Empty for a free end.
    std::vector<int> span_nodes;      ///< Of a chain, as chain_span_nodes gives them.
};

/// The centre line in every clip: turned the way it faces, jagged if asked, and in metres in the
/// output's space.
struct CentreLines {
    std::vector<Strand> strands;
    std::vector<Clip> clips; ///< One for each strand.
    Pose bind;               ///< Along which the texture, the widths and the jags are laid.
    bool faces = false;      ///< As in a Shape.
    bool pinned = true;      ///< Whether the far end has a place that it must keep.
    Ties ties;
    int parent = no_node; ///< As in Baked.
    double unit = 1;      ///< Metres for one unit of the parent's own space.
};

/// Reads the points, if there are any, and takes their widths into `options`, which the result
/// refers to.
CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              std::span<const Clip> clips);

} // namespace trailbake::rope
