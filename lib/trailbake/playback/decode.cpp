#include "trailbake/playback/decode.h"

#include "trailbake/core/hot.h"
#include "trailbake/core/time.h"

namespace trailbake {
namespace {

/// Some vertices of a skin, so that a caller pays only for their joints.
struct SkinPart {
    std::vector<bool> moves; ///< For each joint, whether it or one below it holds any of them.
    std::vector<Influence> influences;
    std::vector<std::array<Vec3, 4>> bound; ///< In the space of each joint, times its weight.
};

SkinPart part_of_skin(const Baked& baked, std::span<const std::uint32_t> vertices) {
    SkinPart part{std::vector<bool>(baked.joints.size())};
    const auto unbind =
        mapped(baked.joints, [](const Joint& joint) { return joint.bind.inverse(); });
    for (const std::uint32_t vertex : vertices) {
        const Influence& influence = part.influences.emplace_back(baked.mesh.influences[vertex]);
        std::array<Vec3, 4>& bound = part.bound.emplace_back();
        for (int slot = 0; slot < 4; ++slot) {
            bound[slot] = unbind[influence.joints[slot]] * baked.mesh.positions[vertex] *
                          influence.weights[slot];
            for (int joint = influence.joints[slot]; joint != no_node && !part.moves[joint];
                 joint = baked.joints[joint].parent) {
                part.moves[joint] = true;
            }
        }
    }
    return part;
}

TRAILBAKE_HOT std::vector<Vec3> decode_skinned(const Baked& baked, const Animation& animation,
                                               const SkinPart& part, double time,
                                               const Affine& root) {
    std::vector<Affine> matrices(baked.joints.size());
    for (std::size_t joint = 0; joint < matrices.size(); ++joint) {
        if (const int parent = baked.joints[joint].parent; part.moves[joint]) {
            matrices[joint] = (parent == no_node ? root : matrices[parent]) *
                              to_matrix(decode_joint(animation, joint, time));
        }
    }
    std::vector<Vec3> positions(part.bound.size(), Vec3::Zero());
    for (std::size_t index = 0; index < positions.size(); ++index) {
        const Influence& influence = part.influences[index];
        for (int slot = 0; slot < 4; ++slot) {
            const Affine& matrix = matrices[influence.joints[slot]];
            positions[index] += matrix.linear() * part.bound[index][slot] +
                                matrix.translation() * influence.weights[slot];
        }
    }
    return positions;
}

std::vector<Vec3> decode_morph(const Baked& baked, const Animation& animation,
                               std::span<const std::uint32_t> vertices, double time,
                               const Affine& parent) {
    const KeyPosition frame = locate(animation.frame_times, time);
    const MorphTarget& from = baked.targets[animation.first_target + frame.index];
    const MorphTarget& to = baked.targets[animation.first_target + frame.next];
    return mapped(vertices, [&](std::uint32_t vertex) -> Vec3 {
        return parent * (baked.mesh.positions[vertex] +
                         mix(from.positions[vertex], to.positions[vertex], frame.fraction));
    });
}

} // namespace

Transform decode_joint(const Animation& animation, std::size_t joint, double time) {
    const JointTrack& track = animation.tracks[joint];
    const KeyPosition position = locate(track.times, time);
    return mix(animation.keys[track.first_key + position.index],
               animation.keys[track.first_key + position.next], position.fraction);
}

Affine played_matrix(const Baked& baked, const Animation& animation, int joint, double time) {
    Affine matrix = Affine::Identity();
    for (; joint != no_node; joint = baked.joints[joint].parent) {
        matrix = to_matrix(decode_joint(animation, joint, time)) * matrix;
    }
    return matrix;
}

Decoder make_decoder(const Baked& baked, const Animation& animation,
                     std::span<const std::uint32_t> vertices) {
    if (baked.playback == Playback::morph) {
        return [&baked, &animation, vertices](double time, const Affine& parent) {
            return decode_morph(baked, animation, vertices, time, parent);
        };
    }
    return [&baked, &animation, part = part_of_skin(baked, vertices)](double time,
                                                                      const Affine& parent) {
        return decode_skinned(baked, animation, part, time, parent);
    };
}

} // namespace trailbake
