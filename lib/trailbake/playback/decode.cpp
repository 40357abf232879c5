#include "trailbake/playback/decode.h"

#include "trailbake/core/hot.h"
#include "trailbake/core/time.h"

#include <optional>

namespace trailbake {
namespace {

/// In the space of the root. `known` keeps each joint's matrix, for its other children.
const Affine& joint_matrix(const Baked& baked, const Animation& animation, std::size_t joint,
                           double time, std::vector<std::optional<Affine>>& known) {
    if (!known[joint]) {
        const int parent = baked.joints[joint].parent;
        const Affine local = to_matrix(decode_joint(animation, joint, time));
        known[joint] =
            parent == no_node ? local : joint_matrix(baked, animation, parent, time, known) * local;
    }
    return *known[joint];
}

TRAILBAKE_HOT std::vector<Vec3> decode_skinned(const Baked& baked, const Animation& animation,
                                               double time,
                                               std::span<const std::uint32_t> vertices) {
    // A caller that asks for a few vertices pays only for their joints.
    std::vector<std::optional<Affine>> matrices(baked.joints.size());
    std::vector<std::optional<Affine>> parents(baked.joints.size());
    std::vector<Vec3> positions(vertices.size(), Vec3::Zero());
    for (std::size_t index = 0; index < vertices.size(); ++index) {
        const Influence& influence = baked.mesh.influences[vertices[index]];
        const Vec3& bound = baked.mesh.positions[vertices[index]];
        for (int part = 0; part < 4; ++part) {
            if (influence.weights[part] == 0) {
                continue;
            }
            const std::size_t joint = influence.joints[part];
            if (!matrices[joint]) {
                matrices[joint] = joint_matrix(baked, animation, joint, time, parents) *
                                  baked.joints[joint].bind.inverse();
            }
            positions[index] += (*matrices[joint] * bound) * influence.weights[part];
        }
    }
    return positions;
}

std::vector<Vec3> decode_morph(const Baked& baked, const Animation& animation, double time,
                               std::span<const std::uint32_t> vertices) {
    const KeyPosition frame = locate(animation.frame_times, time);
    const MorphTarget& from = baked.targets[animation.first_target + frame.index];
    const MorphTarget& to = baked.targets[animation.first_target + frame.next];
    std::vector<Vec3> positions;
    positions.reserve(vertices.size());
    for (const std::uint32_t vertex : vertices) {
        positions.emplace_back(baked.mesh.positions[vertex] +
                               mix(from.positions[vertex], to.positions[vertex], frame.fraction));
    }
    return positions;
}

} // namespace

Transform decode_joint(const Animation& animation, std::size_t joint, double time) {
    const JointTrack& track = animation.tracks[joint];
    const KeyPosition position = locate(track.times, time);
    return mix(animation.keys[track.first_key + position.index],
               animation.keys[track.first_key + position.next], position.fraction);
}

std::vector<Vec3> decode_vertices(const Baked& baked, const Animation& animation, double time,
                                  std::span<const std::uint32_t> vertices) {
    return baked.playback == Playback::skinned ? decode_skinned(baked, animation, time, vertices)
                                               : decode_morph(baked, animation, time, vertices);
}

} // namespace trailbake
