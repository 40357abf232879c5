#include "trailbake/core/fail.h"
#include "trailbake/import/retarget/retarget.h"

namespace trailbake {
namespace {

// Two rest poses are compared by the offset of each bone from its parent, in direction and length.
// Each has two thresholds: a tight one for the same skeleton exported in another way, and a loose
// one for a related character of another build.

/// Fewer bones than this are no evidence against what the files state.
constexpr std::size_t enough_bones = 3;
/// Cosines of 2 and 35 degrees: a trip through another format, and a character of another build.
constexpr double same_direction = 0.9994;
constexpr double similar_direction = 0.82;
/// Lengths within this share are the same; past this factor they differ by a unit, not by build.
constexpr double same_length = 2e-3;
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

/// Whether `offsets` is at least two thirds of all. The hips and helper bones may rest elsewhere.
bool is_most(const RestPair& pair, std::ptrdiff_t offsets) {
    return 3 * static_cast<std::size_t>(offsets) >= 2 * pair.offsets.size();
}

/// How many bones sit on their parents in the same direction, once the rig's axes take `turn`.
std::ptrdiff_t agreeing(const RestPair& pair, const Quat& turn, double cosine) {
    return std::ranges::count_if(pair.offsets, [&](const BoneOffset& offset) {
        const Vec3 own = turn * pair.own.rig.nodes[offset.node].rest.translation.normalized();
        return own.dot(pair.other.rig.nodes[offset.other].rest.translation.normalized()) > cosine;
    });
}

/// Of the 24 ways to swap axes, the one that fits clearly best; `usual` if none does.
Quat best_axis_swap(const RestPair& pair, const Quat& usual) {
    Quat best = usual;
    std::ptrdiff_t to_beat = agreeing(pair, usual, same_direction) + 1;
    const auto axis = [](int index) { return Vec3(Vec3::Unit(index % 3) * (index < 3 ? 1 : -1)); };
    for (int y = 0; y < 6; ++y) {
        for (int x = 0; x < 6; ++x) {
            const Quat turn = rotation_from_axes(axis(y), axis(x));
            const std::ptrdiff_t count = x % 3 == y % 3 ? 0 : agreeing(pair, turn, same_direction);
            if (count > to_beat) {
                to_beat = count;
                best = turn;
            }
        }
    }
    return best;
}

bool same_rest_pose(const RestPair& pair) {
    const auto differing = std::ranges::count_if(pair.offsets, [](const BoneOffset& offset) {
        return offset.world.normalized().dot(offset.other_world.normalized()) < same_direction;
    });
    // The hips alone may rest elsewhere.
    return differing <= (pair.offsets.size() > enough_bones ? 1 : 0);
}

double length_ratio(const BoneOffset& offset) {
    return offset.world.norm() / offset.other_world.norm();
}

/// The rig's size over the clip file's if most bones agree on it, and otherwise 1. Throws if they
/// do not agree, and yet differ by as much as a unit would.
double find_size(const RestPair& pair) {
    if (pair.offsets.empty()) {
        return 1;
    }
    const std::vector<double> ratios = mapped(pair.offsets, length_ratio);
    const double median = median_of(ratios);
    const bool far_off = std::max(median, 1 / median) > unit_like;
    const bool uniform = is_most(pair, std::ranges::count_if(ratios, [&](double ratio) {
                                     return std::abs(ratio / median - 1) < same_length;
                                 }));
    if (uniform && (ratios.size() >= enough_bones || !pair.other.states_unit)) {
        return std::abs(median - 1) < same_length ? 1 : median;
    }
    if (far_off && ratios.size() >= enough_bones) {
        fail("the rig is {:.3g} times the size of this skeleton. If the file's unit is wrong, give "
             "--clips-unit-scale {:.4g}. {}",
             median, pair.other.metres_per_unit * median, other_proportions_advice);
    }
    return 1;
}

Quat z_up_to_y_up() {
    return rotation_between(Vec3::UnitZ(), Vec3::UnitY());
}

Quat turn_between(const Affine& other, const Affine& own) {
    return to_transform(other).rotation.conjugate() * to_transform(own).rotation;
}

/// The turn that all bones share; empty if each has its own, which their rest poses then give.
std::optional<Quat> find_common_turn(const RestPair& pair, const Quat& conversion) {
    const bool converted = agreeing(pair, conversion, similar_direction) >
                           agreeing(pair, Quat::Identity(), similar_direction);
    const Quat usual = converted ? conversion : Quat::Identity();
    const Quat swap = best_axis_swap(pair, usual);
    if (is_most(pair, agreeing(pair, swap, same_direction))) {
        return swap;
    }
    if (same_rest_pose(pair)) {
        return std::nullopt;
    }
    if (is_most(pair, agreeing(pair, usual, similar_direction))) {
        return usual;
    }
    if (pair.offsets.size() >= enough_bones) {
        fail("its bones have other axes and another rest pose than the rig's. Export both with the "
             "same settings. {}",
             other_proportions_advice);
    }
    return Quat::Identity();
}

/// Whether an exporter may have changed the up axis of one file and not of the other. It always
/// does on the way to glTF, which has +Y up, and then no sign of the original is left.
bool may_be_converted(const Scene& rig, const Scene& source) {
    return (rig.gltf == nullptr) != (source.gltf == nullptr) || rig.up_axis != source.up_axis;
}

/// Exporters convert axes on some nodes and not on others: Blender turns objects but not bones.
/// That shows as a rest pose that differs by exactly a change of up axis.
Quat exporter_turn(const Quat& at_rest, const Quat& conversion, const Quat& otherwise) {
    constexpr double exact_turn = 1e-3; // Radians. No pose comes this close by chance.
    const Quat z_up = z_up_to_y_up();
    for (const Quat& turn : {Quat::Identity(), conversion, z_up, z_up.conjugate()}) {
        if (at_rest.angularDistance(turn) < exact_turn) {
            return turn;
        }
    }
    return otherwise;
}

/// The node's FrameChange::scale, given that of its matched ancestor. A rest pose may itself scale
/// a bone, so a node keeps the scale `above` unless its own differs by as much as a unit would.
double find_scale(const RestPair& pair, int node, std::optional<double> above) {
    const double ratio = axis_lengths(pair.pose[node]).norm() /
                         axis_lengths(pair.other_pose[pair.match.sources[node]]).norm();
    if (!std::isnormal(ratio)) {
        return above.value_or(pair.own.metres_per_unit / pair.other.metres_per_unit);
    }
    return !above || std::max(ratio / *above, *above / ratio) > unit_like ? ratio : *above;
}

} // namespace

void stand_like_rig(const Scene& rig, Scene& source, const NodeMatch& match) {
    Rig standing = source.rig;
    standing.to_world.prerotate(z_up_to_y_up());
    RestPair pair{rig, source, match, rest_pose(rig.rig), rest_pose(standing)};
    pair.offsets = find_offsets(pair);
    if (pair.offsets.size() < enough_bones || !same_rest_pose(pair)) {
        return;
    }
    pair.other_pose = rest_pose(source.rig);
    pair.offsets = find_offsets(pair);
    if (!same_rest_pose(pair)) {
        source.rig = std::move(standing);
        source.up_axis = "+Z";
    }
}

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
    const bool converted = may_be_converted(rig, source);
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
