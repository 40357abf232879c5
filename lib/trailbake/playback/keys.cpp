#include "trailbake/playback/keys.h"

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

} // namespace

Transform decode_joint(const Animation& animation, std::size_t joint, double time) {
    const JointTrack& track = animation.tracks[joint];
    const KeyPosition position = locate(track.times, time);
    return mix(animation.keys[track.first_key + position.index],
               animation.keys[track.first_key + position.next], position.fraction);
}

Decoder make_decoder(const Baked& baked, const Animation& animation,
                     std::span<const std::uint32_t> vertices) {
    if (baked.playback == Playback::morph) {
        return [&baked, &animation, vertices](double time, const Affine& parent) {
            const KeyPosition frame = locate(animation.frame_times, time);
            const MorphTarget& from = baked.targets[animation.first_target + frame.index];
            const MorphTarget& to = baked.targets[animation.first_target + frame.next];
            return mapped(vertices, [&](std::uint32_t vertex) -> Vec3 {
                return parent * (baked.mesh.positions[vertex] +
                                 mix(from.positions[vertex], to.positions[vertex], frame.fraction));
            });
        };
    }
    return [&baked, &animation, part = part_of_skin(baked, vertices)](double time,
                                                                      const Affine& parent) {
        return decode_skinned(baked, animation, part, time, parent);
    };
}

JointKeys thin_joint(const JointKeys& keys, std::span<const Vec3> points, double tolerance) {
    const double reach = largest_of(points, &Vec3::norm);
    const auto error = [&](const Transform& from, const Transform& to, double fraction,
                           const Transform& actual) {
        const Vec4 turn = on_side_of(from.rotation, to.rotation).coeffs() - from.rotation.coeffs();
        const Quat rotation((from.rotation.coeffs() + turn * fraction).normalized());
        const Vec3 scale = mix(from.scale, to.scale, fraction);
        const Vec3 shift = mix(from.translation, to.translation, fraction) - actual.translation;
        double worst = 0;
        for (const Vec3& point : points) {
            const Vec3 miss = point.isZero(0)
                                  ? shift
                                  : Vec3(shift + rotation * point.cwiseProduct(scale) -
                                         actual.rotation * point.cwiseProduct(actual.scale));
            worst = std::max(worst, miss.squaredNorm());
        }
        // Over a turn of a radians, slerp is at most a^3 / 249 from the nlerp measured above.
        const double angle = 2 * turn.norm();
        return std::sqrt(worst) + reach * scale.cwiseAbs().maxCoeff() * angle * angle * angle / 240;
    };
    return choose_keys(keys, tolerance, error);
}

JointKeys without_holds(const JointKeys& keys) {
    const auto holds = [](const Transform& from, const Transform& to) {
        constexpr double noise = 3e-6; // Of floats, after a chain of joints.
        return distance(from.translation, to.translation) + distance(from.scale, to.scale) +
                   (on_side_of(from.rotation, to.rotation).coeffs() - from.rotation.coeffs())
                       .norm() <
               noise;
    };
    JointKeys kept;
    const auto keep = [&](Probe<Transform> key) {
        const Quat side = kept.empty() ? Quat::Identity() : kept.back().value.rotation;
        key.value.rotation = on_side_of(side, key.value.rotation);
        kept.push_back(key);
    };
    // A run of like keys needs its two ends, and at either end of the track only the inner one.
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
        while (++end < keys.size() && holds(keys[first].value, keys[end].value)) {
        }
        if (first > 0) {
            keep(keys[first]);
        }
        if (first == 0 || (end > first + 1 && end < keys.size())) {
            keep(keys[end - 1]);
        }
    }
    return kept;
}

void add_track(Animation& animation, const JointKeys& keys) {
    JointTrack& track = animation.tracks.emplace_back(JointTrack{{}, animation.keys.size()});
    const auto round = [](double value) -> double { return narrow(value); };
    for (const auto& [time, pose, mark] : keys) {
        track.times.push_back(narrow(time));
        const Quat rotation(pose.rotation.coeffs().unaryExpr(round));
        animation.keys.push_back({narrow(pose.translation), rotation, narrow(pose.scale)});
    }
}

void hold_still(Animation& animation, std::span<const Span> holds) {
    if (holds.empty()) {
        return;
    }
    Animation held{animation.name, animation.duration};
    for (std::size_t joint = 0; joint < animation.tracks.size(); ++joint) {
        std::map<double, double> shown; // For each new key, the time whose pose it has.
        for (const double time : animation.tracks[joint].times) {
            shown[time] = time;
        }
        for (const Span& hold : holds) {
            const double from = narrow(hold.from);
            shown.erase(shown.lower_bound(from - step_margin / 2),
                        shown.upper_bound(hold.to + step_margin));
            shown[from] = shown[narrow(hold.to - 2 * step_margin)] = from;
            shown[narrow(hold.to)] = hold.to;
        }
        const JointKeys keys = mapped(shown, [&](const auto& key) {
            return Probe<Transform>{key.first, decode_joint(animation, joint, key.second)};
        });
        add_track(held, without_holds(keys));
    }
    animation = std::move(held);
}

void check_frame_count(std::size_t needed, std::size_t budget) {
    if (needed > budget) {
        fail("it needs at least {} morph targets, and its share of the mesh's is {}. Raise "
             "--max-targets, put {{clip}} in the output's name, or use --playback skinned",
             needed, budget);
    }
}

Box morph_bounds(const Baked& baked) {
    Box box;
    for (const MorphTarget& target : baked.targets) {
        for (std::size_t vertex = 0; vertex < target.positions.size(); ++vertex) {
            box.extend(baked.mesh.positions[vertex] + target.positions[vertex]);
        }
    }
    return box;
}

void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals) {
    check_vertex_count(static_cast<double>((baked.targets.size() + 1) * positions.size()));
    Animation& animation = baked.animations.back();
    if (animation.frame_times.empty()) {
        animation.first_target = baked.targets.size();
    }
    animation.frame_times.push_back(narrow(time));
    const auto offsets_from = [](const std::vector<Vec3>& base, const std::vector<Vec3>& pose) {
        return tabulate(pose.size(), [&](std::size_t at) { return narrow(pose[at] - base[at]); });
    };
    baked.targets.push_back(
        {offsets_from(baked.mesh.positions, positions), offsets_from(baked.mesh.normals, normals)});
}

} // namespace trailbake
