#include "trailbake/import/bound_mesh.h"

#include "trailbake/import/assimp_meshes.h"
#include "trailbake/import/gltf/meshes.h"

namespace trailbake {
namespace {

Hold heaviest_joint(const Primitive& primitive, std::size_t vertex) {
    const auto weight_on = [&](std::size_t joint) {
        double sum = 0;
        for (const std::vector<Influence>& set : primitive.influences) {
            const Influence& influence = set[vertex];
            for (int slot = 0; slot < 4; ++slot) {
                sum += influence.joints[slot] == joint ? influence.weights[slot] : 0;
            }
        }
        return sum;
    };
    Hold heaviest{0, 0};
    double total = 0;
    for (const std::vector<Influence>& set : primitive.influences) {
        total += set[vertex].weights.sum();
        for (const std::size_t joint : set[vertex].joints) {
            const double weight = weight_on(joint);
            heaviest = weight > heaviest.share ? Hold{joint, weight} : heaviest;
        }
    }
    return total > 0 ? Hold{heaviest.binding, heaviest.share / total} : Hold();
}

BoundMesh to_bound_mesh(const Primitive& primitive) {
    BoundMesh mesh{primitive.node, primitive.mesh.positions};
    const std::vector<std::uint32_t>& indices = primitive.mesh.indices;
    for (std::size_t first = 0; first < indices.size(); first += 3) {
        mesh.triangles.push_back({indices[first], indices[first + 1], indices[first + 2]});
    }
    mesh.bindings.reserve(primitive.joints.size());
    for (std::size_t joint = 0; joint < primitive.joints.size(); ++joint) {
        mesh.bindings.push_back({primitive.joints[joint], primitive.inverse_binds[joint]});
    }
    mesh.holds.reserve(mesh.points.size());
    for (std::size_t vertex = 0; vertex < mesh.points.size(); ++vertex) {
        mesh.holds.push_back(heaviest_joint(primitive, vertex));
    }
    return mesh;
}

} // namespace

std::vector<int> nodes_with_meshes(const Rig& rig) {
    std::vector<int> nodes;
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        if (rig.nodes[node].has_mesh) {
            nodes.push_back(node);
        }
    }
    return nodes;
}

std::vector<BoundMesh> read_bound_meshes(const Scene& scene, const std::vector<int>& nodes) {
    if (nodes.empty()) {
        return {};
    }
    if (!scene.gltf) {
        return scene.fbx ? read_fbx_meshes(scene, nodes) : read_collada_meshes(scene, nodes);
    }
    const GltfMeshes read = read_gltf_meshes(scene, nodes, false);
    std::vector<BoundMesh> meshes(read.primitives.size());
    std::ranges::transform(read.primitives, meshes.begin(), to_bound_mesh);
    return meshes;
}

std::vector<Vec3> rest_points(const Rig& rig, const BoundMesh& mesh) {
    std::vector<Affine> to_world;
    to_world.reserve(mesh.bindings.size());
    for (const Binding& binding : mesh.bindings) {
        to_world.push_back(rest_matrix(rig, binding.node) * binding.to_node);
    }
    std::vector<Vec3> points = mesh.points;
    for (std::size_t vertex = 0; vertex < points.size(); ++vertex) {
        points[vertex] = to_world[mesh.holds[vertex].binding] * points[vertex];
    }
    return points;
}

Primitive to_primitive(const Rig& rig, const BoundMesh& bound) {
    Primitive part{.name = rig.nodes[bound.node].name, .mesh = {bound.points}, .node = bound.node};
    for (const auto& corners : bound.triangles) {
        for (const std::size_t corner : corners) {
            part.mesh.indices.push_back(static_cast<std::uint32_t>(corner));
        }
    }
    for (const Binding& binding : bound.bindings) {
        part.joints.push_back(binding.node);
        part.inverse_binds.push_back(binding.to_node);
    }
    std::vector<Influence>& influences = part.influences.emplace_back();
    for (const Hold& hold : bound.holds) {
        influences.push_back({{static_cast<std::uint16_t>(hold.binding)}});
    }
    return part;
}

} // namespace trailbake
