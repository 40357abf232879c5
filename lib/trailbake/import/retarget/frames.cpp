#include "trailbake/import/retarget/frames.h"

#include "trailbake/core/error.h"

#include <numbers>

namespace trailbake {
namespace {

/// Fewer bones than this are no evidence against what the files state.
constexpr std::size_t enough_bones = 3;
/// Cosine of 35 degrees. Characters of different builds agree this well on where their bones point.
constexpr double similar_direction = 0.82;
/// Cosine of 2 degrees: the same rest pose, after a trip through another format.
constexpr double same_direction = 0.9994;
/// Radians within which a turn is an exporter's doing, and not a pose.
constexpr double exact_turn = 1e-3;
/// Lengths within this share are the same skeleton's.
constexpr double same_length = 2e-3;
/// Sizes that differ by more than this are a matter of units, not of build or pose.
constexpr double unit_like = 8;

/// A matched node on its matched parent, in the rig and in the clip file.
struct BoneOffset {
    int node = 0;
    int other = 0;
    Vec3 world;
    Vec3 other_world;
};

struct RestPair {
    const Scene& own;
    const Scene& other;
    const NodeMatch& match;
    std::vector<Affine> pose;
    std::vector<Affine> other_pose;
    std::vector<BoneOffset> offsets;
};

std::vector<BoneOffset> find_offsets(const RestPair& pair) {
    constexpr double no_length = 1e-6;
    std::vector<BoneOffset> offsets;
    for (int node = 0; node < static_cast<int>(pair.pose.size()); ++node) {
        const int other = pair.match.sources[node];
        const int parent = pair.own.rig.nodes[node].parent;
        if (other == no_node || parent == no_node || pair.match.sources[parent] == no_node ||
            pair.match.sources[parent] != pair.other.rig.nodes[other].parent) {
            continue;
        }
        const BoneOffset offset{node, other,
                                pair.pose[node].translation() - pair.pose[parent].translation(),
                                pair.other_pose[other].translation() -
                                    pair.other_pose[pair.match.sources[parent]].translation()};
        if (offset.world.norm() > no_length && offset.other_world.norm() > no_length) {
            offsets.push_back(offset);
        }
    }
    return offsets;
}

/// Two in three, since the hips and any helper bones move away from where they rest.
template <class Holds>
bool most_offsets(const RestPair& pair, const Holds& holds) {
    const auto count = std::count_if(pair.offsets.begin(), pair.offsets.end(), holds);
    return 3 * static_cast<std::size_t>(count) >= 2 * pair.offsets.size();
}

bool offsets_agree(const RestPair& pair, const Quat& turn) {
    return most_offsets(pair, [&](const BoneOffset& offset) {
        const Vec3 own = turn * pair.own.rig.nodes[offset.node].rest.translation.normalized();
        return own.dot(pair.other.rig.nodes[offset.other].rest.translation.normalized()) >
               similar_direction;
    });
}

bool same_rest_pose(const RestPair& pair) {
    const auto differing =
        std::count_if(pair.offsets.begin(), pair.offsets.end(), [](const BoneOffset& offset) {
            return offset.world.normalized().dot(offset.other_world.normalized()) < same_direction;
        });
    // The hips alone may rest elsewhere.
    return differing <= (pair.offsets.size() > enough_bones ? 1 : 0);
}

double length_ratio(const BoneOffset& offset) {
    return offset.world.norm() / offset.other_world.norm();
}

double find_size(const RestPair& pair) {
    if (pair.offsets.empty()) {
        return 1;
    }
    std::vector<double> ratios(pair.offsets.size());
    std::transform(pair.offsets.begin(), pair.offsets.end(), ratios.begin(), length_ratio);
    std::sort(ratios.begin(), ratios.end());
    const double median = ratios[ratios.size() / 2];
    const bool far_off = std::max(median, 1 / median) > unit_like;
    const bool uniform = most_offsets(pair, [&](const BoneOffset& offset) {
        return std::abs(length_ratio(offset) / median - 1) < same_length;
    });
    if (uniform && (ratios.size() >= enough_bones || !pair.other.states_unit)) {
        return std::abs(median - 1) < same_length ? 1 : median;
    }
    if (far_off && ratios.size() >= enough_bones) {
        fail("the rig is {:.3g} times the size of this skeleton. Export both in the same unit, or "
             "give --unit-scale",
             median);
    }
    return 1;
}

Quat turn_between(const Affine& other, const Affine& own) {
    return to_transform(other).rotation.conjugate() * to_transform(own).rotation;
}

/// The turn that all bones share; empty if each has its own, which their rest poses then give.
std::optional<Quat> find_common_turn(const RestPair& pair, const Quat& conversion) {
    for (const Quat& turn : {Quat::Identity(), conversion}) {
        if (offsets_agree(pair, turn)) {
            return turn;
        }
    }
    if (same_rest_pose(pair)) {
        return std::nullopt;
    }
    if (pair.offsets.size() >= enough_bones) {
        fail("its bones have other axes and another rest pose than the rig's. Export both with the "
             "same settings, or retarget the clip in an animation tool");
    }
    return Quat::Identity();
}

/// Exporters convert axes on some nodes and not on others: Blender turns objects but not bones.
/// That shows as a rest pose that differs by exactly a change of up axis.
Quat exporter_turn(const Quat& at_rest, const Quat& conversion, const Quat& otherwise) {
    const Quat z_up(Eigen::AngleAxisd(std::numbers::pi / 2, Vec3::UnitX()));
    for (const Quat& turn : {Quat::Identity(), conversion, z_up, z_up.conjugate()}) {
        if (at_rest.angularDistance(turn) < exact_turn) {
            return turn;
        }
    }
    return otherwise;
}

/// A rest pose may be scaled too, so below the top only a change of unit counts.
double find_scale(const RestPair& pair, int node, std::optional<double> above) {
    const double ratio = axis_lengths(pair.pose[node]).norm() /
                         axis_lengths(pair.other_pose[pair.match.sources[node]]).norm();
    if (!std::isnormal(ratio)) {
        return above.value_or(pair.own.metres_per_unit / pair.other.metres_per_unit);
    }
    return !above || std::max(ratio / *above, *above / ratio) > unit_like ? ratio : *above;
}

} // namespace

FrameChanges find_frame_changes(const Scene& rig, const Scene& source, const NodeMatch& match,
                                bool fit_size) {
    RestPair pair{rig, source, match, rest_pose(rig.rig), rest_pose(source.rig)};
    pair.offsets = find_offsets(pair);
    FrameChanges changes{std::vector<FrameChange>(pair.pose.size()),
                         fit_size ? find_size(pair) : 1};
    for (Affine& matrix : pair.other_pose) {
        matrix.prescale(changes.size);
    }

    const Quat conversion = turn_between(source.rig.to_world, rig.rig.to_world);
    const std::optional<Quat> common = find_common_turn(pair, conversion);
    const bool converted = !rig.gltf != !source.gltf || rig.up_axis != source.up_axis;
    // How far the clip file's rest pose has turned each node away from the rig's, in the world.
    std::vector<Quat> posed(pair.pose.size(), Quat::Identity());
    for (int node = 0; node < static_cast<int>(pair.pose.size()); ++node) {
        if (match.sources[node] == no_node) {
            continue;
        }
        const int above = matched_ancestor(rig.rig, match, node);
        const Quat own = to_transform(pair.pose[node]).rotation;
        const Quat other = to_transform(pair.other_pose[match.sources[node]]).rotation;
        const Quat at_rest =
            other.conjugate() * (above == no_node ? own : Quat(posed[above] * own));
        FrameChange& change = changes.nodes[node];
        change.turn = common.value_or(at_rest);
        if (converted) {
            change.turn = exporter_turn(at_rest, conversion, change.turn);
        }
        posed[node] = other * change.turn * own.conjugate();
        change.scale =
            find_scale(pair, node,
                       above == no_node ? std::nullopt : std::optional(changes.nodes[above].scale));
    }
    return changes;
}

} // namespace trailbake
