#include "trailbake/import/blade.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/meshes.h"
#include "trailbake/import/gltf/meshes.h"

namespace trailbake {
namespace {

/// Exporters key every node, with this much noise on those that do not move.
constexpr double key_noise = 1e-4;

/// A weapon often has the name of its bone, so a mesh of that name comes first.
int find_weapon_node(const Rig& rig, std::string_view name) {
    std::vector<int> matches;
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        if (rig.nodes[node].has_mesh && rig.nodes[node].name == name) {
            matches.push_back(node);
        }
    }
    return matches.size() == 1 ? matches.front() : find_node(rig, name);
}

std::vector<int> mesh_nodes(const Rig& rig, int weapon) {
    if (rig.nodes[weapon].has_mesh) {
        return {weapon};
    }
    std::vector<int> below;
    std::vector<std::string> names;
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        if (rig.nodes[node].has_mesh) {
            names.push_back(rig.nodes[node].name);
            if (is_within(rig, node, weapon)) {
                below.push_back(node);
            }
        }
    }
    if (names.empty()) {
        fail("the file has no meshes, or is neither glTF nor FBX. Give --bone, --base and --tip "
             "instead");
    }
    if (below.empty()) {
        fail("this node has no mesh. Those with one include {}",
             nearest_names(rig.nodes[weapon].name, names));
    }
    return below;
}

/// The place among its joints of the one that every vertex follows.
std::size_t only_joint(const Primitive& primitive) {
    if (primitive.influences.empty()) {
        return 0;
    }
    const std::vector<Influence>& influences = primitive.influences.front();
    Eigen::Index heaviest = 0;
    influences.front().weights.maxCoeff(&heaviest);
    const std::uint16_t joint = influences.front().joints[heaviest];
    for (const Influence& influence : influences) {
        double own = 0;
        for (int slot = 0; slot < 4; ++slot) {
            own += influence.joints[slot] == joint ? influence.weights[slot] : 0;
        }
        if (own < rigid_weight * influence.weights.sum()) {
            fail_not_rigid();
        }
    }
    return joint;
}

/// Each mesh in the space of its node, or of the one joint that it is skinned to.
std::vector<RigidPart> read_parts(const Scene& scene, const std::vector<int>& nodes) {
    std::vector<RigidPart> parts;
    if (!scene.gltf) {
        for (const int node : nodes) {
            std::ranges::move(read_fbx_parts(scene, node), std::back_inserter(parts));
        }
        return parts;
    }
    for (const Primitive& primitive : read_gltf_meshes(scene, nodes, false).primitives) {
        const std::size_t joint = only_joint(primitive);
        RigidPart& part = parts.emplace_back(RigidPart{primitive.joints[joint]});
        for (const Vec3& point : primitive.mesh.positions) {
            part.points.push_back(primitive.inverse_binds[joint] * point);
        }
        const std::vector<std::uint32_t>& indices = primitive.mesh.indices;
        for (std::size_t first = 0; first < indices.size(); first += 3) {
            part.triangles.push_back({indices[first], indices[first + 1], indices[first + 2]});
        }
    }
    return parts;
}

bool leaves_rest(const Track& track, const Transform& rest, double metres_per_unit) {
    const auto away = [&](double time) {
        const Transform local = track.at(time);
        return distance(local.translation, rest.translation) * metres_per_unit > key_noise ||
               local.rotation.angularDistance(rest.rotation) > key_noise ||
               distance(local.scale, rest.scale) > key_noise * rest.scale.norm();
    };
    return away(0) || std::any_of(track.corners.begin(), track.corners.end(), away);
}

/// Whether the node's place in its parent's space is the same in every clip as at rest.
bool rides_on_parent(const Scene& scene, int index) {
    const Node& node = scene.rig.nodes[index];
    if (node.parent == no_node || node.inherit == Inherit::without_scale ||
        node.rest.scale.prod() == 0 ||
        rest_matrix(scene.rig, node.parent).linear().determinant() == 0) {
        return false;
    }
    const double unit = rest_scale(scene.rig, node.parent).maxCoeff();
    return std::none_of(scene.clips.begin(), scene.clips.end(), [&](const Clip& clip) {
        const std::optional<Track> track = clip.track(index);
        return track && leaves_rest(*track, node.rest, unit);
    });
}

/// Moves a part that is not skinned up the tree, as far as `top` if nothing on the way moves.
void lift_part(const Scene& scene, RigidPart& part, int top) {
    while (part.node != top && rides_on_parent(scene, part.node)) {
        const int parent = scene.rig.nodes[part.node].parent;
        const Affine to_parent =
            rest_matrix(scene.rig, parent).inverse() * rest_matrix(scene.rig, part.node);
        for (Vec3& point : part.points) {
            point = to_parent * point;
        }
        part.node = parent;
    }
}

void join_part(RigidPart& whole, const RigidPart& part, const Rig& rig) {
    if (whole.node != no_node && whole.node != part.node) {
        fail("its parts move apart, with '{}' and '{}'. Name one mesh",
             node_address(rig, whole.node), node_address(rig, part.node));
    }
    whole.node = part.node;
    const std::size_t first = whole.points.size();
    whole.points.insert(whole.points.end(), part.points.begin(), part.points.end());
    for (const auto& corners : part.triangles) {
        whole.triangles.push_back({first + corners[0], first + corners[1], first + corners[2]});
    }
}

Vec3 in_tenths_of_millimetres(const Vec3& point) {
    return (point * 1e4).array().round() / 1e4 + 0.0; // Adding 0 turns -0 into 0.
}

} // namespace

FoundBlade find_blade(const Scene& scene, std::string_view mesh_node) {
    const int weapon = find_weapon_node(scene.rig, mesh_node);
    return within(fmt::format("'{}'", mesh_node), [&] {
        RigidPart whole;
        const std::vector<int> nodes = mesh_nodes(scene.rig, weapon);
        for (RigidPart& part : read_parts(scene, nodes)) {
            if (std::ranges::count(nodes, part.node) > 0) {
                lift_part(scene, part, scene.rig.nodes[weapon].parent);
            }
            join_part(whole, part, scene.rig);
        }
        const Vec3 metres = rest_scale(scene.rig, whole.node == no_node ? weapon : whole.node);
        for (Vec3& point : whole.points) {
            point = point.cwiseProduct(metres);
        }
        const BladeLine line = measure_blade(whole);
        return FoundBlade{whole.node, in_tenths_of_millimetres(line.base),
                          in_tenths_of_millimetres(line.tip)};
    });
}

} // namespace trailbake
