#include "trailbake/import/blade.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/parts.h"

namespace trailbake {
namespace {

/// Exporters key every node, with this much noise on those that do not move.
constexpr double key_noise = 1e-4;

/// A node's own mesh, or else those below it.
std::vector<int> meshes_at(const Rig& rig, int top) {
    if (rig.nodes[top].has_mesh) {
        return {top};
    }
    return filtered(nodes_with_meshes(rig), [&](int node) { return is_within(rig, node, top); });
}

/// A weapon often has the name of its bone, so this prefers a node of that name with a mesh, then
/// one with meshes below it, then a node whose mesh has that name.
int find_weapon_node(const Scene& scene, std::string_view name) {
    const Rig& rig = scene.rig;
    const std::vector<int> holders = filtered(every_node(rig), [&](int node) {
        return rig.nodes[node].name == name && !meshes_at(rig, node).empty();
    });
    const auto by_node = filtered(holders, [&](int node) { return rig.nodes[node].has_mesh; });
    if (by_node.size() == 1) {
        return by_node.front();
    }
    const std::vector<int> by_mesh = filtered(every_node(rig), [&](int node) {
        return !name.empty() && rig.nodes[node].mesh_name == name;
    });
    if (!holders.empty() || by_mesh.empty()) {
        return find_node(rig, name);
    }
    if (by_mesh.size() > 1) {
        fail("{} nodes show the mesh '{}'. Name one, such as '{}' or '{}'", by_mesh.size(), name,
             node_address(rig, by_mesh[0]), node_address(rig, by_mesh[1]));
    }
    return by_mesh.front();
}

[[noreturn]] void fail_without_mesh(const Rig& rig, int weapon) {
    const std::vector<std::string> names = names_of(filtered(rig.nodes, &Node::has_mesh));
    if (names.empty()) {
        fail("the file has no meshes. Give --weapon, or --bone, --base and --tip instead");
    }
    fail("this node has no mesh, and no face is weighted to it. Those with one include {}",
         nearest_names(rig.nodes[weapon].name, names));
}

/// By the node that they move with.
using Parts = std::map<int, Triangles>;

/// The triangles whose corners all follow one node more than all others together, in its space.
Parts rigid_parts(const Scene& scene, const std::vector<int>& nodes) {
    Parts parts;
    for (const Primitive& source : read_parts(scene, nodes, Detail::shape)) {
        for_triangles(source.mesh, [&](const Triangle& corners) {
            const std::size_t joint = heaviest_joint(source, corners[0]).joint;
            const auto is_held = [&](std::size_t vertex) {
                constexpr double over_half = 0.501; // Rounding must not decide between even shares.
                const Hold hold = heaviest_joint(source, vertex);
                return source.joints[hold.joint] == source.joints[joint] && hold.share > over_half;
            };
            if (std::ranges::all_of(corners, is_held)) {
                for (const std::size_t vertex : corners) {
                    parts[source.joints[joint]].push_back(source.inverse_binds[joint] *
                                                          source.mesh.positions[vertex]);
                }
            }
        });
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
    return away(0) || std::ranges::any_of(track.corners, away);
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
    return std::ranges::none_of(scene.clips, [&](const Clip& clip) {
        const std::optional<Track> track = clip.track(index);
        return track && leaves_rest(*track, node.rest, unit);
    });
}

/// Moves the parts of `meshes` that are not skinned up the tree, as far as `top` if nothing on the
/// way moves. All parts come out in metres.
Parts joined_parts(const Scene& scene, const Parts& parts, const std::vector<int>& meshes,
                   int top) {
    const Rig& rig = scene.rig;
    Parts joined;
    for (const auto& [own, points] : parts) {
        int node = own;
        while (contains(meshes, own) && node != top && rides_on_parent(scene, node)) {
            node = rig.nodes[node].parent;
        }
        Affine lift = node == own ? Affine::Identity()
                                  : rest_matrix(rig, node).inverse() * rest_matrix(rig, own);
        lift.prescale(rest_scale(rig, node));
        append(joined[node], transformed(lift, points));
    }
    return joined;
}

/// The node of the part that is most of the weapon.
int main_part(const Parts& parts, const Rig& rig) {
    const auto length = [](const auto& part) { return bounds_of(part.second).sizes().norm(); };
    const auto longest = std::ranges::max_element(parts, {}, length);
    std::vector<std::string> others;
    for (const auto& part : parts) {
        if (part.first != longest->first) {
            others.push_back(rig.nodes[part.first].name);
        }
    }
    if (parts.empty() || sum_of(parts, length) > 1.5 * length(*longest)) {
        fail("its parts move apart, so it is not a rigid weapon. Name the weapon's own mesh or its "
             "bone, or give --bone, --base and --tip");
    }
    if (!others.empty()) {
        note("the blade leaves out what moves with {}", nearest_names("", others));
    }
    return longest->first;
}

/// Each node's triangles in the world, at rest.
Parts world_parts(const Scene& scene, const std::vector<int>& nodes) {
    Parts parts;
    for (const Primitive& part : read_parts(scene, nodes, Detail::shape)) {
        const std::vector<Vec3> points = rest_points(scene.rig, part);
        for (const std::size_t vertex : part.mesh.indices) {
            parts[part.node].push_back(points[vertex]);
        }
    }
    if (parts.empty()) {
        fail("there is no mesh to measure. Export the mesh as glTF, FBX or OBJ");
    }
    return parts;
}

/// Whether a part is a plane or a cube that is broader than the others are long.
bool is_backdrop(const Parts& parts, int node) {
    Box others;
    for (const auto& part : parts) {
        if (part.first != node) {
            others.extend(bounds_of(part.second));
        }
    }
    Vec3 sizes = bounds_of(parts.at(node)).sizes();
    std::ranges::sort(sizes);
    constexpr std::size_t cube_corners = 36;
    return !others.isEmpty() && sizes[1] > others.sizes().maxCoeff() &&
           (sizes[0] < sizes[1] / 1000 || parts.at(node).size() <= cube_corners);
}

/// The part nearest to the origin, with all that touch it or each other, or nearly so.
Triangles without_strays(const Parts& parts, const Rig& rig) {
    std::vector<std::pair<int, Box>> apart;
    std::vector<std::string> strays;
    for (const auto& part : parts) {
        if (is_backdrop(parts, part.first)) {
            strays.push_back(rig.nodes[part.first].name);
        } else {
            apart.emplace_back(part.first, bounds_of(part.second));
        }
    }
    Triangles whole;
    Box reached(Vec3::Zero(), Vec3::Zero());
    while (!apart.empty()) {
        const auto gap = [&](const auto& part) { return reached.exteriorDistance(part.second); };
        const auto next = std::ranges::min_element(apart, {}, gap);
        const double size = std::max(reached.sizes().norm(), next->second.sizes().norm());
        if (whole.empty() || gap(*next) < size / 4) {
            reached = whole.empty() ? next->second : reached.merged(next->second);
            append(whole, parts.at(next->first));
        } else {
            strays.push_back(rig.nodes[next->first].name);
        }
        apart.erase(next);
    }
    if (!strays.empty()) {
        note(
            "the blade leaves out {}, as no part of the weapon. To choose a mesh, add --blade NAME",
            nearest_names("", strays));
    }
    return whole;
}

struct Finger {
    Vec3 knuckle = Vec3::Zero();
    Vec3 end = Vec3::Zero();
    std::size_t joints = 0;
    bool is_named_thumb = false;
};

/// One for each child of the hand, along the bones to its farthest descendant.
std::vector<Finger> find_fingers(const Rig& rig, int hand, const Affine& to_hand) {
    const std::vector<Affine> rest = rest_pose(rig);
    const auto place = [&](int node) { return Vec3(to_hand * rest[node].translation()); };
    std::vector<Finger> fingers;
    // A node's descendants follow it directly.
    for (int node = hand + 1; node < std::ssize(rig.nodes) && is_within(rig, node, hand); ++node) {
        if (rig.nodes[node].parent == hand) {
            fingers.emplace_back();
        }
        if (rig.nodes[node].has_mesh || rig.nodes[node].of_effect ||
            place(node).norm() <= fingers.back().end.norm()) {
            continue;
        }
        Finger& finger = fingers.back() = {place(node), place(node)};
        for (int joint = node; joint != hand; joint = rig.nodes[joint].parent) {
            constexpr double metacarpal = 0.35; // Of the way to the end. Such a bone starts nearer.
            if (place(joint).norm() > metacarpal * finger.end.norm()) {
                finger.knuckle = place(joint);
            }
            finger.is_named_thumb |= matches_glob("*thumb*", lower_case(rig.nodes[joint].name));
            ++finger.joints;
        }
    }
    // A socket or a twist bone is no finger, unless all are as short.
    const auto is_single = [](const Finger& finger) { return finger.joints == 1; };
    std::erase_if(fingers, [](const Finger& finger) { return finger.joints == 0; });
    if (!std::ranges::all_of(fingers, is_single)) {
        std::erase_if(fingers, is_single);
    }
    return fingers;
}

} // namespace

FoundBlade find_blade(const Scene& scene, std::string_view name) {
    const int weapon = find_weapon_node(scene, name);
    return within(fmt::format("'{}'", name), [&] {
        const std::vector<int> nodes = meshes_at(scene.rig, weapon);
        Parts parts = rigid_parts(scene, nodes.empty() ? nodes_with_meshes(scene.rig) : nodes);
        if (nodes.empty()) {
            std::erase_if(parts, [&](const auto& part) { return part.first != weapon; });
            if (parts.empty()) {
                fail_without_mesh(scene.rig, weapon);
            }
        }
        parts = joined_parts(scene, parts, nodes, scene.rig.nodes[weapon].parent);
        const int bone = main_part(parts, scene.rig);
        return FoundBlade{bone, measure_blade(parts.at(bone)).line};
    });
}

BladeShape measure_weapon(const Scene& weapon, std::string_view name) {
    const Rig& rig = weapon.rig;
    std::vector<int> nodes =
        name.empty() ? nodes_with_meshes(rig) : meshes_at(rig, find_weapon_node(weapon, name));
    // Unreal takes a mesh with such a name for a collider, and never draws it.
    constexpr std::array colliders{"UCX_", "UBX_", "USP_", "UCP_"};
    std::erase_if(nodes,
                  [&](int node) { return contains(colliders, rig.nodes[node].name.substr(0, 4)); });
    return measure_blade(without_strays(world_parts(weapon, nodes), rig));
}

FoundBlade find_tail(const Scene& scene, const Vec3& travel) {
    const Parts parts = world_parts(scene, nodes_with_meshes(scene.rig));
    const Quat frame = rotation_between(Vec3::UnitZ(), travel.normalized());
    Box box;
    for (const auto& part : parts) {
        for (const Vec3& point : part.second) {
            box.extend(frame.conjugate() * point);
        }
    }
    const int bone = parts.begin()->first;
    const Affine to_bone =
        space_at_rest(scene.rig, bone).inverse() * to_matrix({.rotation = frame});
    const Vec3 tail(box.center().x(), box.center().y(), box.min().z());
    const Vec3 half = Vec3::UnitY() * box.sizes().head<2>().maxCoeff() / 2;
    return {bone, {to_bone * (tail - half), to_bone * (tail + half)}};
}

Affine find_grip(const Rig& rig, int hand) {
    const Affine to_hand = space_at_rest(rig, hand).inverse();
    std::vector<Finger> fingers = find_fingers(rig, hand, to_hand);
    if (fingers.size() < 2) {
        fail("'{}' has no thumb and fingers below it. Give the hand's own bone, or leave --grip "
             "out and place the weapon with --weapon-offset and --weapon-rotation",
             rig.nodes[hand].name);
    }
    // Without a name, the thumb is the one that starts nearest to the wrist.
    std::ranges::sort(fingers, {}, [](const Finger& finger) {
        return std::pair(finger.is_named_thumb, -finger.knuckle.norm());
    });
    const Finger thumb = fingers.back();
    fingers.pop_back();
    Vec3 palm = Vec3::Zero(); // From the wrist to the middle of the knuckles.
    Vec3 curl = thumb.end;
    for (const Finger& finger : fingers) {
        palm += finger.knuckle / static_cast<double>(fingers.size());
        curl += finger.end - finger.knuckle;
    }
    const Vec3 along = palm.normalized();
    const auto ends = std::ranges::minmax(fingers, {}, [&](const Finger& finger) {
        return dot(finger.knuckle, thumb.end - along * dot(thumb.end, along));
    });
    const Vec3 row = fingers.size() > 1 ? Vec3(ends.max.knuckle - ends.min.knuckle) : thumb.knuckle;
    const Vec3 across = (row - along * dot(row, along)).normalized();
    // The thumb and fingers bend toward the palm. A flat hand faces down, or else toward the body.
    const Vec3 wrist = to_hand.inverse().translation();
    curl += to_hand.linear() * Vec3(-std::copysign(0.5, wrist.x()), -1, 0) * (0.1 * palm.norm());
    const Vec3 normal = along.cross(across);
    const Vec3 inside = normal * std::copysign(0.3 * palm.norm(), dot(normal, curl));
    return to_matrix({palm * 0.85 + inside, rotation_from_axes(across, along)});
}

} // namespace trailbake
