#include "trailbake/import/blade.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/geometry.h"
#include "trailbake/import/parts.h"

namespace trailbake {
namespace {

/// A vertex with this much of its weight on one bone is rigid. Weights are often stored in a byte.
constexpr double rigid_weight = 0.99;

/// Exporters key every node, with this much noise on those that do not move.
constexpr double key_noise = 1e-4;

/// A node's own mesh, or else those below it.
std::vector<int> meshes_at(const Rig& rig, int top) {
    if (rig.nodes[top].has_mesh) {
        return {top};
    }
    std::vector<int> nodes = nodes_with_meshes(rig);
    std::erase_if(nodes, [&](int node) { return !is_within(rig, node, top); });
    return nodes;
}

/// A weapon often has the name of its bone, so this prefers a node of that name with a mesh, then
/// one with meshes below it, then a node whose mesh has that name.
int find_weapon_node(const Scene& scene, std::string_view name) {
    const Rig& rig = scene.rig;
    std::vector<int> by_node;
    std::vector<int> by_mesh;
    bool names_holder = false;
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        const auto mesh = scene.mesh_names.find(rig.nodes[node].number);
        if (rig.nodes[node].name == name && rig.nodes[node].has_mesh) {
            by_node.push_back(node);
        } else if (mesh != scene.mesh_names.end() && mesh->second == name) {
            by_mesh.push_back(node);
        }
        names_holder =
            names_holder || (rig.nodes[node].name == name && !meshes_at(rig, node).empty());
    }
    if (by_node.size() == 1) {
        return by_node.front();
    }
    if (names_holder || by_mesh.empty()) {
        return find_node(rig, name);
    }
    if (by_mesh.size() > 1) {
        fail("{} nodes show the mesh '{}'. Name one, such as '{}' or '{}'", by_mesh.size(), name,
             node_address(rig, by_mesh[0]), node_address(rig, by_mesh[1]));
    }
    return by_mesh.front();
}

[[noreturn]] void fail_without_mesh(const Rig& rig, int weapon) {
    std::vector<std::string> names;
    for (const Node& node : rig.nodes) {
        if (node.has_mesh) {
            names.push_back(node.name);
        }
    }
    if (names.empty()) {
        fail("the file has no meshes. Give --weapon, or --bone, --base and --tip instead");
    }
    fail("this node has no mesh, and no face is weighted to it. Those with one include {}",
         nearest_names(rig.nodes[weapon].name, names));
}

/// The triangles whose corners all follow `node` more than all others together, in its space.
RigidPart part_held_by(const Primitive& source, int node) {
    const auto is_held = [&](std::size_t vertex) {
        constexpr double over_half = 0.501; // Rounding must not decide between two even shares.
        const Hold hold = heaviest_joint(source, vertex);
        return source.joints[hold.joint] == node && hold.share > over_half;
    };
    RigidPart part{node};
    for (std::size_t first = 0; first < source.mesh.indices.size(); first += 3) {
        const auto corners = std::span(source.mesh.indices).subspan(first, 3);
        if (std::ranges::all_of(corners, is_held)) {
            for (const std::size_t vertex : corners) {
                part.points.push_back(source.inverse_binds[heaviest_joint(source, vertex).joint] *
                                      source.mesh.positions[vertex]);
            }
        }
    }
    return part;
}

/// The one node that all of a mesh follows. The mesh must have a triangle.
int only_holder(const Primitive& part) {
    const int node = part.joints[heaviest_joint(part, part.mesh.indices.front()).joint];
    for (const std::size_t vertex : part.mesh.indices) {
        const Hold hold = heaviest_joint(part, vertex);
        if (part.joints[hold.joint] != node || hold.share < rigid_weight) {
            fail(
                "its mesh is not skinned wholly to one bone, so it is not a rigid weapon. Name the "
                "weapon's own mesh or its bone, or give --bone, --base and --tip");
        }
    }
    return node;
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
    whole.points.insert(whole.points.end(), part.points.begin(), part.points.end());
}

/// The meshes at `weapon` as one, in the space of the node that they all move with.
RigidPart own_meshes(const Scene& scene, int weapon, const std::vector<int>& nodes) {
    RigidPart whole;
    for (const Primitive& mesh : read_parts(scene, nodes, Detail::shape)) {
        if (mesh.mesh.indices.empty()) {
            continue;
        }
        RigidPart part = part_held_by(mesh, only_holder(mesh));
        if (std::ranges::count(nodes, part.node) > 0) {
            lift_part(scene, part, scene.rig.nodes[weapon].parent);
        }
        join_part(whole, part, scene.rig);
    }
    return whole;
}

/// What all the file's skins have on one bone.
RigidPart weighted_faces(const Scene& scene, int bone) {
    RigidPart whole;
    for (const Primitive& mesh : read_parts(scene, nodes_with_meshes(scene.rig), Detail::shape)) {
        join_part(whole, part_held_by(mesh, bone), scene.rig);
    }
    if (whole.points.empty()) {
        fail_without_mesh(scene.rig, bone);
    }
    return whole;
}

/// Unreal takes a mesh with such a name for a collider, and never draws it.
bool is_collider_name(std::string_view name) {
    return name.starts_with("UCX_") || name.starts_with("UBX_") || name.starts_with("USP_") ||
           name.starts_with("UCP_");
}

Vec3 in_tenths_of_millimetres(const Vec3& point) {
    return (point * 1e4).array().round() / 1e4 + 0.0; // Adding 0 turns -0 into 0.
}

} // namespace

FoundBlade find_blade(const Scene& scene, std::string_view name) {
    const int weapon = find_weapon_node(scene, name);
    return within(fmt::format("'{}'", name), [&] {
        const std::vector<int> nodes = meshes_at(scene.rig, weapon);
        RigidPart whole =
            nodes.empty() ? weighted_faces(scene, weapon) : own_meshes(scene, weapon, nodes);
        const Vec3 metres = rest_scale(scene.rig, whole.node == no_node ? weapon : whole.node);
        for (Vec3& point : whole.points) {
            point = point.cwiseProduct(metres);
        }
        const BladeLine line = measure_blade(whole);
        return FoundBlade{whole.node, in_tenths_of_millimetres(line.base),
                          in_tenths_of_millimetres(line.tip)};
    });
}

FoundBlade find_weapon_blade(const Scene& weapon, std::string_view name, const Affine& socket) {
    const Rig& rig = weapon.rig;
    std::vector<int> nodes =
        name.empty() ? nodes_with_meshes(rig) : meshes_at(rig, find_weapon_node(weapon, name));
    std::erase_if(nodes, [&](int node) { return is_collider_name(rig.nodes[node].name); });
    if (nodes.empty()) {
        fail("there is no mesh to measure. Export the weapon's mesh as glTF, FBX or OBJ");
    }
    RigidPart whole;
    for (const Primitive& part : read_parts(weapon, nodes, Detail::shape)) {
        const std::vector<Vec3> points = rest_points(rig, part);
        for (const std::size_t vertex : part.mesh.indices) {
            whole.points.push_back(points[vertex]);
        }
    }
    const BladeLine line = measure_blade(whole);
    return {no_node, in_tenths_of_millimetres(socket * line.base),
            in_tenths_of_millimetres(socket * line.tip)};
}

} // namespace trailbake
