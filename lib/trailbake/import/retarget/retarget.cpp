#include "trailbake/import/retarget/retarget.h"

#include "trailbake/anim/motion.h"
#include "trailbake/import/fbx/transform.h"

namespace trailbake {
namespace {

/// How two files write the same node differently: the rig's world matrix is the clip file's, times
/// this turn and scale.
struct FrameChange {
    Quat turn = Quat::Identity();
    double scale = 1;
};

/// What all the clips of one file need to move the rig. The scenes hold no clips.
struct Retarget {
    Scene own;
    Scene other;
    NodeMatch match;
    std::vector<FrameChange> frames; ///< For each node of the rig.
    double size = 1;                 ///< The rig's metres for each of the clip file's.
};

/// The nearest ancestor of a rig's node that has a match, or no_node.
int matched_ancestor(const Rig& rig, const NodeMatch& match, int node) {
    do {
        node = rig.nodes[node].parent;
    } while (node != no_node && match.sources[node] == no_node);
    return node;
}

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
    Vec3 world;
    Vec3 other_world;
    Vec3 direction; ///< Along the parent's axes, at unit length.
    Vec3 other_direction;
};

using Offsets = std::vector<BoneOffset>;

Offsets find_offsets(const Rig& rig, const Rig& source, const NodeMatch& match) {
    constexpr double no_length = 1e-6;
    const std::vector<Affine> pose = rest_pose(rig);
    const std::vector<Affine> other_pose = rest_pose(source);
    Offsets offsets;
    for (const int node : every_node(rig)) {
        const int other = match.sources[node];
        const int parent = rig.nodes[node].parent;
        const int other_parent = parent == no_node ? no_node : match.sources[parent];
        if (other == no_node || other_parent == no_node ||
            other_parent != source.nodes[other].parent) {
            continue;
        }
        const BoneOffset offset{pose[node].translation() - pose[parent].translation(),
                                other_pose[other].translation() -
                                    other_pose[other_parent].translation(),
                                rig.nodes[node].rest.translation.normalized(),
                                source.nodes[other].rest.translation.normalized()};
        if (offset.world.norm() > no_length && offset.other_world.norm() > no_length) {
            offsets.push_back(offset);
        }
    }
    return offsets;
}

/// Whether `count` is at least two thirds of them. The hips and helper bones may rest elsewhere.
bool is_most(const Offsets& offsets, std::ptrdiff_t count) {
    return 3 * static_cast<std::size_t>(count) >= 2 * offsets.size();
}

/// How many bones sit on their parents in the same direction, once the rig's axes take `turn`.
std::ptrdiff_t agreeing(const Offsets& offsets, const Quat& turn, double cosine) {
    return std::ranges::count_if(offsets, [&](const BoneOffset& offset) {
        return dot(turn * offset.direction, offset.other_direction) > cosine;
    });
}

/// Of the 24 ways to swap axes, the one that fits clearly best; `usual` if none does.
Quat best_axis_swap(const Offsets& offsets, const Quat& usual) {
    Quat best = usual;
    std::ptrdiff_t to_beat = agreeing(offsets, usual, same_direction) + 1;
    const auto axis = [](int index) { return Vec3(Vec3::Unit(index % 3) * (index < 3 ? 1 : -1)); };
    for (int y = 0; y < 6; ++y) {
        for (int x = 0; x < 6; ++x) {
            const Quat turn = rotation_from_axes(axis(y), axis(x));
            const std::ptrdiff_t count =
                x % 3 == y % 3 ? 0 : agreeing(offsets, turn, same_direction);
            if (count > to_beat) {
                to_beat = count;
                best = turn;
            }
        }
    }
    return best;
}

bool same_rest_pose(const Offsets& offsets) {
    const auto differing = std::ranges::count_if(offsets, [](const BoneOffset& offset) {
        return dot(offset.world.normalized(), offset.other_world.normalized()) < same_direction;
    });
    // The hips alone may rest elsewhere.
    return differing <= (offsets.size() > enough_bones ? 1 : 0);
}

/// The rig's size over the clip file's if most bones agree on it, and otherwise 1. Throws if they
/// do not agree, and yet differ by as much as a unit would.
double find_size(const Offsets& offsets, const Scene& source) {
    if (offsets.empty()) {
        return 1;
    }
    const std::vector<double> ratios = mapped(offsets, [](const BoneOffset& offset) {
        return offset.world.norm() / offset.other_world.norm();
    });
    const double median = median_of(ratios);
    const bool far_off = std::max(median, 1 / median) > unit_like;
    const bool uniform = is_most(offsets, std::ranges::count_if(ratios, [&](double ratio) {
                                     return std::abs(ratio / median - 1) < same_length;
                                 }));
    if (uniform && (ratios.size() >= enough_bones || !source.states_unit)) {
        return std::abs(median - 1) < same_length ? 1 : median;
    }
    if (far_off && ratios.size() >= enough_bones) {
        fail("the rig is {:.3g} times the size of this skeleton. If the file's unit is wrong, give "
             "--clips-unit-scale {:.4g}. {}",
             median, source.metres_per_unit * median, other_proportions_advice);
    }
    return 1;
}

Quat z_up_to_y_up() {

    return rotation_between(Vec3::UnitZ(), Vec3::UnitY());
}

/// The turn that all bones share; empty if each has its own, which their rest poses then give.
std::optional<Quat> find_common_turn(const Offsets& offsets, const Quat& conversion) {
    const bool converted = agreeing(offsets, conversion, similar_direction) >
                           agreeing(offsets, Quat::Identity(), similar_direction);
    const Quat usual = converted ? conversion : Quat::Identity();
    const Quat swap = best_axis_swap(offsets, usual);
    if (is_most(offsets, agreeing(offsets, swap, same_direction))) {
        return swap;
    }
    if (same_rest_pose(offsets)) {
        return std::nullopt;
    }
    if (is_most(offsets, agreeing(offsets, usual, similar_direction))) {
        return usual;
    }
    if (offsets.size() >= enough_bones) {
        fail("its bones have other axes and another rest pose than the rig's. Export both with the "
             "same settings. {}",
             other_proportions_advice);
    }
    return Quat::Identity();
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

/// FrameChange::scale, from a node's rest matrices. A rest pose may itself scale a bone, so it
/// keeps the scale of its matched ancestor `above` unless its own differs as a unit would.
double find_scale(const Retarget& retarget, const Affine& own, const Affine& other, int above) {
    const double ratio = axis_lengths(own).norm() / axis_lengths(other).norm();
    if (above == no_node) {
        return std::isnormal(ratio) ? ratio
                                    : retarget.own.metres_per_unit / retarget.other.metres_per_unit;
    }
    const double kept = retarget.frames[above].scale;
    return std::isnormal(ratio) && std::max(ratio / kept, kept / ratio) > unit_like ? ratio : kept;
}

/// For a file that states no up axis: makes it +Z if that gives the rig's rest pose, as it does
/// for Blender's BVH.
void stand_like_rig(const Rig& rig, Scene& source, const NodeMatch& match) {
    Rig standing = source.rig;
    standing.to_world.prerotate(z_up_to_y_up());
    const Offsets offsets = find_offsets(rig, standing, match);
    if (offsets.size() >= enough_bones && same_rest_pose(offsets) &&
        !same_rest_pose(find_offsets(rig, source.rig, match))) {
        source.rig = std::move(standing);
        source.up_axis = "+Z";
    }
}

/// A clip file's rest pose is often just a frame of its motion, so it is no guide to the rig's
/// axes. What no pose changes is where each bone sits on its parent, and that decides.
/// Throws if the skeletons are too different to share clips.
void find_frame_changes(Retarget& retarget, bool fit_size) {
    const Scene& scene = retarget.own;
    const Scene& source = retarget.other;
    const NodeMatch& match = retarget.match;
    const Offsets offsets = find_offsets(scene.rig, source.rig, match);
    retarget.size = fit_size ? find_size(offsets, source) : 1;
    const Quat conversion = to_transform(source.rig.to_world).rotation.conjugate() *
                            to_transform(scene.rig.to_world).rotation;
    const std::optional<Quat> common = find_common_turn(offsets, conversion);
    // An exporter may have changed the up axis of one file and not of the other. It always does on
    // the way to glTF, which has +Y up, and then no sign of the original is left.
    const bool converted =
        (scene.gltf == nullptr) != (source.gltf == nullptr) || scene.up_axis != source.up_axis;

    const std::vector<Affine> pose = rest_pose(scene.rig);
    const std::vector<Affine> other_pose = rest_pose(source.rig);
    // How far the clip file's rest pose has turned each node away from the rig's, in the world.
    std::vector<Quat> posed(pose.size(), Quat::Identity());
    retarget.frames.resize(pose.size());
    for (const int node : every_node(scene.rig)) {
        if (match.sources[node] == no_node) {
            continue;
        }
        const int above = matched_ancestor(scene.rig, match, node);
        const Affine resized = Affine(other_pose[match.sources[node]]).prescale(retarget.size);
        const Quat own = to_transform(pose[node]).rotation;
        const Quat other = to_transform(resized).rotation;
        const Quat at_rest =
            other.conjugate() * (above == no_node ? own : Quat(posed[above] * own));
        const Quat usual = common.value_or(at_rest);
        const Quat turn = converted ? exporter_turn(at_rest, conversion, usual) : usual;
        posed[node] = other * turn * own.conjugate();
        retarget.frames[node] = {turn, find_scale(retarget, pose[node], resized, above)};
    }
}

/// An FBX clip file may hold the curves without the joint orientations, which are the rig's then.
/// That shows as the same Lcl Rotation, and pre- or post-rotation in the rig alone.
Track with_orientation(Track track, const Retarget& retarget, int node) {
    if (!retarget.own.fbx || !retarget.other.fbx) {
        return track;
    }
    const auto placement = [](const Scene& scene, int index) {
        const std::size_t model = scene.fbx->models[scene.rig.nodes[index].number];
        return fbx::read_placement(fbx::properties_of(*scene.fbx, model));
    };
    const fbx::NodeProperties own = placement(retarget.own, node);
    const fbx::NodeProperties other = placement(retarget.other, retarget.match.sources[node]);
    if (!own.rotation_active || !other.parts[fbx::pre_rotation].isZero() ||
        !other.parts[fbx::post_rotation].isZero() ||
        own.parts[fbx::rotation] != other.parts[fbx::rotation] ||
        !retarget.frames[node].turn.isApprox(Quat::Identity())) {
        return track;
    }
    const Quat before = fbx::from_euler(own.parts[fbx::pre_rotation]);
    const Quat after = fbx::from_euler(own.parts[fbx::post_rotation]).conjugate();
    return with_poses(std::move(track), [before, after](const Transform& local, double) {
        return Transform{local.translation, before * local.rotation * after, local.scale};
    });
}

/// For a node whose parent is its parent in both files. No matrix is taken apart, so a scale of 0
/// or below passes unharmed.
Track change_frames(Track track, const FrameChange& parent, const FrameChange& own) {
    const Mat3 axis_shares = own.turn.toRotationMatrix().cwiseAbs2().transpose();
    return with_poses(std::move(track), [=](const Transform& local, double) {
        return Transform{parent.turn.conjugate() * local.translation / parent.scale,
                         parent.turn.conjugate() * local.rotation * own.turn,
                         axis_shares * local.scale * (own.scale / parent.scale)};
    });
}

Affine frame_matrix(const FrameChange& change) {
    return to_matrix({Vec3::Zero(), change.turn, Vec3::Constant(change.scale)});
}

/// For a node with other nodes above it in the two files: its place relative to the nearest
/// matched ancestor, or to the world, is carried over.
Track through_world(const Retarget& retarget, const Clip& clip, int node, int above) {
    const Rig& rig = retarget.own.rig;
    const int parent = rig.nodes[node].parent;
    Affine before = rest_matrix(rig, parent).inverse();
    std::vector<int> sources{retarget.match.sources[node]};
    if (above == no_node) {
        before.scale(retarget.size);
    } else {
        before = before * rest_matrix(rig, above) * frame_matrix(retarget.frames[above]).inverse();
        sources.push_back(retarget.match.sources[above]);
    }
    const Affine after = frame_matrix(retarget.frames[node]);
    const bool compensates = parent != no_node && rig.nodes[node].inherit == Inherit::without_scale;
    const Vec3 parent_scale = compensates ? rig.nodes[parent].rest.scale : Vec3::Ones();

    Motion motion = make_motion(retarget.other.rig, clip, sources);
    const auto at = [world = std::move(motion.at), before, after, parent_scale](double time) {
        const std::vector<Affine> pose = world(time);
        const Affine relative = pose.size() > 1 ? Affine(pose[1].inverse() * pose[0]) : pose[0];
        Transform local = to_transform(before * relative * after);
        local.scale = local.scale.cwiseProduct(parent_scale);
        return local;
    };
    return {at, std::move(motion.corners), std::move(motion.steps)};
}

std::optional<Track> property_track(const Retarget& retarget, const Clip& clip, int index) {
    const Rig& rig = retarget.own.rig;
    const Rig& other = retarget.other.rig;
    const std::string& name = rig.properties[index - rig.nodes.size()].name;
    const auto found = std::ranges::find(other.properties, name, &Property::name);
    const auto source = static_cast<int>(other.nodes.size() + (found - other.properties.begin()));
    return name.empty() || found == other.properties.end() ? std::nullopt : clip.track(source);
}

std::optional<Track> retarget_track(const Retarget& retarget, const Clip& clip, int node) {
    check_doubt(retarget.own.rig, retarget.other.rig, retarget.match, clip, node);
    const int other = retarget.match.sources[node];
    if (other == no_node) {
        return std::nullopt;
    }
    const Node& own = retarget.own.rig.nodes[node];
    const std::vector<Node>& others = retarget.other.rig.nodes;
    const int above = matched_ancestor(retarget.own.rig, retarget.match, node);
    const int other_above = above == no_node ? no_node : retarget.match.sources[above];
    std::optional<Track> track = clip.track(other);
    if (track) {
        track = with_orientation(std::move(*track), retarget, node);
    }

    // Nodes between the two that only the clip file has, such as a root that carries the travel.
    bool carried = !is_within(retarget.other.rig, other, other_above);
    for (int between = others[other].parent; !carried && between != other_above;
         between = others[between].parent) {
        carried = clip.track(between).has_value();
    }
    if (!track && !carried) {
        return std::nullopt;
    }
    const bool keeps_offset = !carried && !track->keys_translation;
    const bool same_parent =
        above != no_node && own.parent == above && others[other].parent == other_above &&
        (others[other].inherit != Inherit::without_scale || own.inherit == Inherit::without_scale);
    if (same_parent) {
        track = change_frames(*track, retarget.frames[above], retarget.frames[node]);
    } else {
        Clip oriented = clip;
        oriented.track = [&](int index) { return index == other ? track : clip.track(index); };
        track = through_world(retarget, oriented, node, above);
    }
    if (!keeps_offset) {
        return track;
    }
    track->keys_translation = false;
    return with_poses(*track, [offset = own.rest.translation](const Transform& pose, double) {
        return Transform{offset, pose.rotation, pose.scale};
    });
}

} // namespace

std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given) {
    if (source.clips.empty()) {
        fail("it has no animation. Export it with its clips");
    }
    const auto retarget =
        std::make_shared<Retarget>(Retarget{scene, source, match_nodes(scene.rig, source, given)});
    retarget->own.clips.clear();
    retarget->other.clips.clear();
    if (!source.states_unit) {
        stand_like_rig(scene.rig, retarget->other, retarget->match);
    }
    find_frame_changes(*retarget, fit_size);

    std::vector<Clip> clips = source.clips;
    for (Clip& clip : clips) {
        clip.track = [retarget, original = clip](int node) {
            return within(to_text(retarget->other.path), [&] {
                return node < std::ssize(retarget->own.rig.nodes)
                           ? retarget_track(*retarget, original, node)
                           : property_track(*retarget, original, node);
            });
        };
        clip.animation.reset();
        clip.borrowed = true;
    }
    return clips;
}

} // namespace trailbake
