#pragma once

#include "trailbake/core/math.h"

#include <string>

namespace trailbake {

/// How a node takes scale from above. glTF has only the first; FBX calls them RSrs, RrSs and Rrs.
enum class Inherit {
    matrix,       ///< The parent's whole matrix, which can shear.
    scale_apart,  ///< The parent's scale, applied along the node's own axes.
    without_scale ///< All but the parent's own scale: Maya's segment scale compensate.
};

constexpr int no_node = -1;

struct Node {
    std::string name; ///< May be empty or shared.
    int parent = no_node;
    Transform rest; ///< In the file's own units and axes.
    Inherit inherit = Inherit::matrix;
    int number = 0; ///< Its place in the file, which users write as "#3". In glTF, the node index.
    bool has_mesh = false;
    bool of_effect = false;     ///< Whether an earlier bake added it.
    std::string mesh_name = {}; ///< If its mesh has a name of its own.
};

/// What clips animate besides the transforms of nodes: a morph weight, a light's colour, or an FBX
/// user property. Its track comes after those of the nodes, and has its value as the translation.
struct Property {
    std::string name;   ///< The same in another file of the character; or else empty.
    int node = no_node; ///< A mask on this bone takes it in.
    Vec3 rest = Vec3::Zero();
};

struct Rig {
    std::vector<Node> nodes; ///< Parents come first.
    /// From the file's units and axes to metres, +Y up, right-handed. Applies above the top nodes.
    Affine to_world = Affine::Identity();
    std::vector<Property> properties;
};

/// Takes nodes in file order, with `parent` as an index into that order. Numbers them so, and
/// puts parents first. Throws for a cycle, a parent out of range, or too many nodes.
Rig make_rig(std::vector<Node> nodes, const Affine& to_world = Affine::Identity());

/// For each node's number, its index in the rig.
std::vector<int> indices_by_number(const Rig& rig);

/// The indices of all the rig's nodes, and of those that have a mesh.
std::vector<int> every_node(const Rig& rig);
std::vector<int> nodes_with_meshes(const Rig& rig);

/// Whether `node` is `ancestor` or lies below it.
bool is_within(const Rig& rig, int node, int ancestor);

/// Some nodes of a rig with all their ancestors, parents first: the least that must be evaluated.
struct Skeleton {
    std::vector<int> nodes;   ///< Indices into the rig.
    std::vector<int> parents; ///< Indices into `nodes`.
    std::vector<Inherit> inherits;
    Affine to_world = Affine::Identity();
};

Skeleton make_skeleton(const Rig& rig, const std::vector<int>& wanted);

/// The place of a rig's node in `skeleton.nodes`.
std::size_t slot_of(const Skeleton& skeleton, int node);

/// World matrices from one local transform for each of the skeleton's nodes.
std::vector<Affine> to_world_pose(const Skeleton& skeleton, const std::vector<Transform>& locals);

/// The world matrix of every node of the rig at rest.
std::vector<Affine> rest_pose(const Rig& rig);
/// That of one node. For no_node it is `to_world`.
Affine rest_matrix(const Rig& rig, int node);

/// World metres for one unit along each of the node's axes, at rest. Dividing an offset by this
/// makes it true metres, whatever the rig's unit and scale.
Vec3 rest_scale(const Rig& rig, int node);

/// From the space that make_motion gives for a node to the world, with that node at rest.
Affine space_at_rest(const Rig& rig, int node);

} // namespace trailbake
