#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/mesh/surface.h"

#include <span>

namespace trailbake {

/// The morph targets that have any weight, each with that weight.
using MorphWeights = std::vector<std::pair<std::size_t, double>>;

/// One primitive on one node. Every index in it has been checked.
struct Primitive {
    std::string name;    ///< The effect's name, or else the node's.
    bool effect = false; ///< Whether trailbake made it. The rest is the character.
    /// In its own space. It keeps the vertices of a bounds triangle, but not the triangle.
    Mesh mesh;
    Surface surface;

    int node = 0;                      ///< In the rig.
    std::vector<int> joints;           ///< The skin's nodes; or `node` alone, without a skin.
    std::vector<Affine> inverse_binds; ///< One for each of `joints`.
    /// Sets of four influences, each with one item for each vertex. None without a skin.
    std::vector<std::vector<Influence>> influences;

    std::vector<std::vector<Vec3>> position_targets;
    std::vector<std::vector<Vec3>> normal_targets; ///< As many; each may be empty.
    MorphWeights rest_weights;
};

/// The items of `weights` that are not 0.
MorphWeights sparse_weights(std::span<const double> weights);

} // namespace trailbake
