#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/mesh/material.h"
#include "trailbake/mesh/mesh.h"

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

/// Only the `look` needs materials, and opens images.
enum class Detail { shape, look };

/// The meshes of these nodes of the rig, each of which has one. What cannot be read and is not
/// needed, such as a missing texture, gets a note.
using PartReader = std::vector<Primitive>(const Scene&, const std::vector<int>& nodes, Detail);
PartReader read_parts;

// Its readers.
PartReader read_gltf_parts;
PartReader read_fbx_parts;
PartReader read_assimp_parts; ///< Collada, OBJ, PLY and STL.

/// A vertex's weights, each with a place among its part's joints.
using VertexWeights = std::vector<std::pair<double, std::uint16_t>>;

/// Scales each vertex's weights to a sum of 1. One that has none follows the first joint. A part
/// with no other joint is left without a skin.
void set_influences(Primitive& part, const std::function<VertexWeights(std::size_t)>& weights_of);

/// The joint that has most of a vertex's weight, and its share of that weight.
struct Hold {
    std::size_t joint = 0;
    double share = 1;
};

Hold heaviest_joint(const Primitive& part, std::size_t vertex);

/// Where the vertices are at rest, in world metres. Each follows its heaviest joint alone.
std::vector<Vec3> rest_points(const Rig& rig, const Primitive& part);

/// The file that a model names, if it is in the model's folder: a model must not pull any other
/// picture of the machine into what we write. Otherwise empty.
Bytes read_beside(const Path& model, std::string name);

/// The image that is `embedded`, or else is beside the model. With neither, a note and null.
std::shared_ptr<const Image> load_texture(const Path& model, const std::string& name,
                                          const Bytes& embedded);

} // namespace trailbake
