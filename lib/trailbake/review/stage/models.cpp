#include "trailbake/review/stage/models.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/parts.h"
#include "trailbake/review/read/readers.h"

#include <limits>

namespace trailbake {
namespace {

const Surface clay{.double_sided = true, .color = {0.5, 0.48, 0.45, 1}};

/// Two pyramids on one square, as animation tools draw a bone. Its point moves with the child.
void add_bone_shape(Primitive& part, const std::array<int, 2>& nodes,
                    const std::array<Affine, 2>& rests) {
    const auto joint = static_cast<std::uint16_t>(part.joints.size());
    for (const std::size_t end : {0, 1}) {
        part.joints.push_back(nodes[end]);
        part.inverse_binds.push_back(rests[end].inverse());
    }
    const Vec3 from = rests[0].translation();
    const Vec3 along = rests[1].translation() - from;
    const Vec3 side = along.unitOrthogonal() * along.norm() * 0.1;
    const Vec3 other = along.normalized().cross(side);
    const Vec3 waist = from + along * 0.2;
    const auto first = static_cast<std::uint32_t>(part.mesh.positions.size());
    append(part.mesh.positions,
           {waist + side, waist + other, waist - side, waist - other, from, from + along});
    part.influences[0].insert(part.influences[0].end(), 5, {{joint}});
    part.influences[0].push_back({{static_cast<std::uint16_t>(joint + 1)}});
    for (std::uint32_t corner = 0; corner < 4; ++corner) {
        const std::uint32_t next = first + (corner + 1) % 4;
        append(part.mesh.indices,
               {first + 4, next, first + corner, first + 5, first + corner, next});
    }
}

} // namespace

PlayedFile play_model(Scene scene) {
    return within(to_text(scene.path), [&] {
        if (scene.gltf || scene.fbx) {
            return scene.gltf ? play_gltf(std::move(scene)) : play_fbx(std::move(scene));
        }
        PlayedFile file{std::move(scene)};
        file.parts = read_parts(file.scene, nodes_with_meshes(file.scene.rig), Detail::look);
        return file;
    });
}

Primitive skeleton_part(const PlayedFile& file) {
    const Rig& rig = file.scene.rig;
    std::vector<bool> is_effect(rig.nodes.size());
    for (const Primitive& effect : file.parts) {
        for (const int joint : effect.joints) {
            is_effect[joint] = is_effect[joint] || !effect.influences.empty();
        }
    }
    const std::vector<Affine> rest = rest_pose(rig);
    Primitive part{.name = "skeleton", .surface = clay, .influences = {{}}};
    constexpr std::size_t most_joints = std::numeric_limits<std::uint16_t>::max() - 2;
    for (int node = 0; node < std::ssize(rig.nodes) && part.joints.size() < most_joints; ++node) {
        const int parent = rig.nodes[node].parent;
        if (parent == no_node || is_effect[node] || rig.nodes[node].has_mesh) {
            continue;
        }
        // A root stands on the floor at the origin, and is no part of the body.
        const Vec3 start = rest[parent].translation();
        if (!start.isZero(1e-6) && distance(start, rest[node].translation()) > 1e-4 &&
            rest[node].linear().determinant() != 0) {
            add_bone_shape(part, {parent, node}, {rest[parent], rest[node]});
        }
    }
    return part;
}

} // namespace trailbake
