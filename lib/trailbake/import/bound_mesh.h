#pragma once

#include "trailbake/import/geometry.h"
#include "trailbake/import/primitive.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// A vertex with this much of its weight on one bone is rigid. Weights are often stored in a byte.
constexpr double rigid_weight = 0.99;

/// A node that moves a mesh, and the matrix from the mesh's vertices into that node's space.
struct Binding {
    int node = no_node;
    Affine to_node = Affine::Identity();
};

/// The binding that has most of a vertex's weight, and its share of that weight.
struct Hold {
    std::size_t binding = 0;
    double share = 1;
};

/// As much of a mesh as it takes to measure it, whatever its format.
struct BoundMesh {
    int node = no_node; ///< The one that shows it.
    std::vector<Vec3> points;
    Triangles triangles;
    std::vector<Binding> bindings; ///< Its skin's bones, or else its own node.
    std::vector<Hold> holds;       ///< One for each point.
};

std::vector<int> nodes_with_meshes(const Rig& rig);

/// The meshes of these nodes, each of which has one.
std::vector<BoundMesh> read_bound_meshes(const Scene& scene, const std::vector<int>& nodes);

/// Where its points are at rest, in world metres. Each follows its heaviest bone alone.
std::vector<Vec3> rest_points(const Rig& rig, const BoundMesh& mesh);

/// With the default surface, and each vertex skinned to its heaviest bone alone.
Primitive to_primitive(const Rig& rig, const BoundMesh& bound);

} // namespace trailbake
