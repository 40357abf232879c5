#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/import/parts.h"
#include "trailbake/rope/physics/simulate.h"

namespace trailbake::rope {
namespace {

/// For each node, the vertices at rest that follow it most.
std::vector<std::vector<Vec3>> points_by_bone(const Scene& scene) {
    const std::vector<int> nodes = filtered(
        nodes_with_meshes(scene.rig), [&](int node) { return !scene.rig.nodes[node].of_effect; });
    const std::vector<Primitive> parts = read_parts(scene, nodes, Detail::shape);
    const auto is_skinned = [](const Primitive& part) { return !part.influences.empty(); };
    const bool has_skin = std::ranges::any_of(parts, is_skinned);
    std::vector<std::vector<Vec3>> points(scene.rig.nodes.size());
    for (const Primitive& part : parts) {
        const std::vector<Vec3> rest =
            is_skinned(part) == has_skin ? rest_points(scene.rig, part) : std::vector<Vec3>();
        for (std::size_t vertex = 0; vertex < rest.size(); ++vertex) {
            points[part.joints[heaviest_joint(part, vertex).joint]].push_back(rest[vertex]);
        }
    }
    return points;
}

/// Along the points' principal axis, and as thick as holds most of them.
Capsule capsule_around(const std::vector<Vec3>& points) {
    const Vec3 centre = bounds_of(points).center();
    Mat3 scatter = Mat3::Zero();
    for (const Vec3& point : points) {
        scatter += (point - centre) * (point - centre).transpose();
    }
    Vec3 axis(0.5, 0.8, 0.3);
    for (int round = 0; round < 64; ++round) {
        axis = unit_or(scatter * axis / scatter.trace(), axis);
    }
    Span along{HUGE_VAL, -HUGE_VAL};
    std::vector<double> radii;
    for (const Vec3& point : points) {
        along = {std::min(along.from, dot(axis, point - centre)),
                 std::max(along.to, dot(axis, point - centre))};
        radii.push_back(axis.cross(point - centre).norm());
    }
    std::ranges::sort(radii);
    const double radius = radii[radii.size() * 4 / 5];
    // Limbs are not round at their ends, so capsules overlap there and leave no gap to catch in.
    const double inset = std::min(0.6 * radius, along.length() / 2);
    return {centre + axis * (along.from + inset), centre + axis * (along.to - inset), radius};
}

} // namespace

std::vector<Collider> fit_body(const Scene& scene, const std::vector<int>& holders) {
    const Rig& rig = scene.rig;
    std::vector<std::vector<Vec3>> points = points_by_bone(scene);
    Box whole;
    for (const std::vector<Vec3>& own : points) {
        whole.extend(bounds_of(own));
    }
    std::vector<int> large; // Children first.
    for (auto node = static_cast<int>(points.size()); node-- > 0;) {
        constexpr double smallest = 0.08; // Of the body. A finger counts as part of its hand.
        const int parent = rig.nodes[node].parent;
        if (points[node].empty()) {
            continue;
        }
        if (parent != no_node &&
            bounds_of(points[node]).diagonal().norm() < smallest * whole.sizes().maxCoeff()) {
            append(points[parent], points[node]);
        } else {
            large.push_back(node);
        }
    }
    // A hand has a holder below it, and no other large bone.
    const auto is_hand = [&](int bone) {
        const auto is_below = [&](int other) { return is_within(rig, other, bone); };
        return std::ranges::count_if(large, is_below) == 1 &&
               std::ranges::any_of(holders, is_below);
    };
    std::vector<int> bones = filtered(large, std::not_fn(is_hand));
    if (bones.empty()) {
        fail("the character has no mesh to fit capsules to. Give them with --capsule");
    }
    std::ranges::reverse(bones);
    return mapped(bones, [&](int bone) {
        const Capsule capsule = capsule_around(points[bone]);
        // Adding 0 turns -0 into 0, which prints with no sign.
        const auto millimetres = [](double metres) {
            return std::round(metres * 1000) / 1000 + 0.0;
        };
        const auto place = [&](const Vec3& point) {
            const Vec3 offset = (rest_matrix(rig, bone).inverse() * point)
                                    .cwiseProduct(rest_scale(rig, bone))
                                    .unaryExpr(millimetres);
            return Place(fmt::format("{}@{},{},{}", node_address(rig, bone), offset.x(), offset.y(),
                                     offset.z()));
        };
        return Collider{{{place(capsule.from), place(capsule.to)}},
                        std::max(millimetres(capsule.radius), 0.001)};
    });
}

} // namespace trailbake::rope
