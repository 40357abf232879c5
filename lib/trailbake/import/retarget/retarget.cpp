#include "trailbake/import/retarget/retarget.h"

#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/transform.h"

#include <set>

namespace trailbake {
namespace {

/// What all the clips of one file need to move the rig. The scenes hold no clips.
struct Retarget {
    Scene own;
    Scene other;
    NodeMatch match;
    FrameChanges frames;
};

bool node_moves(const Clip& clip, int node) {
    const std::optional<Track> track = clip.track(node);
    return track && !track->corners.empty();
}

std::string other_names_advice() {
    return fmt::format("If only the names differ, pair them in a --bone-map file. {}",
                       other_proportions_advice);
}

[[noreturn]] void fail_in_doubt(const Retarget& retarget, int node) {
    const Rig& rig = retarget.own.rig;
    const std::vector<int>& sources = retarget.match.doubts.at(node);
    std::vector<int> nodes;
    for (const auto& entry : retarget.match.doubts) {
        if (entry.second == sources) {
            nodes.push_back(entry.first);
        }
    }
    fail("the rig's {} and this file's {} do not match one to one by name. Pair them in a "
         "--bone-map file",
         list_nodes(rig, nodes), list_nodes(retarget.other.rig, sources));
}

/// Unrelated skeletons share a few names, such as "hips" and "head". Related ones may each have
/// extra bones, but at least a third of the smaller one's are in the other.
void check_same_skeleton(const Retarget& retarget) {
    const auto bones_of = [](const Rig& rig) {
        return filtered(every_node(rig), [&](int node) { return !rig.nodes[node].has_mesh; });
    };
    const NodeMatch& match = retarget.match;
    std::vector<int> own = bones_of(retarget.own.rig);
    std::vector<int> other = bones_of(retarget.other.rig);
    const std::size_t smaller = std::min(own.size(), other.size());
    const std::size_t matched = std::erase_if(own, [&](int node) {
        return match.sources[node] != no_node || match.doubts.contains(node);
    });
    if (3 * matched < smaller) {
        const std::set<int> taken(match.sources.begin(), match.sources.end());
        std::erase_if(other, [&](int node) { return taken.contains(node); });
        fail("this is another skeleton: only {} of its bones are in the rig. It has {}; the rig "
             "has {}. {}",
             matched, list_nodes(retarget.other.rig, other), list_nodes(retarget.own.rig, own),
             other_names_advice());
    }
}

/// Throws unless the clips move a matched node, or move nothing and some node matches. An armature
/// node that both files happen to call the same is not enough.
void check_some_match(const Retarget& retarget, const std::vector<Clip>& clips) {
    const auto moves = [&](int node) {
        return node != no_node &&
               std::ranges::any_of(clips, [&](const Clip& clip) { return node_moves(clip, node); });
    };
    const std::vector<int>& sources = retarget.match.sources;
    if (std::ranges::any_of(sources, moves)) {
        return;
    }
    if (!retarget.match.doubts.empty()) {
        fail_in_doubt(retarget, retarget.match.doubts.begin()->first);
    }
    const std::vector<int> others = every_node(retarget.other.rig);
    const auto matched = [](int node) { return node != no_node; };
    if (std::ranges::none_of(sources, matched) || std::ranges::any_of(others, moves)) {
        fail("no bone that it moves is in the rig. It has {}; the rig has {}. {}",
             list_nodes(retarget.other.rig, others),
             list_nodes(retarget.own.rig, every_node(retarget.own.rig)), other_names_advice());
    }
}

/// An FBX clip file may hold the curves without the joint orientations, which are the rig's then.
/// Empty unless that is so: the same Lcl Rotation, and pre- or post-rotation in the rig alone.
std::optional<std::pair<Quat, Quat>> missing_orientation(const Retarget& retarget, int node) {
    if (!retarget.own.fbx || !retarget.other.fbx) {
        return std::nullopt;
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
        !retarget.frames.nodes[node].turn.isApprox(Quat::Identity())) {
        return std::nullopt;
    }
    return std::pair(fbx::from_euler(own.parts[fbx::pre_rotation]),
                     fbx::from_euler(own.parts[fbx::post_rotation]).conjugate());
}

std::optional<Track> source_track(const Retarget& retarget, const Clip& clip, int node) {
    std::optional<Track> track = clip.track(retarget.match.sources[node]);
    if (const auto turns = track ? missing_orientation(retarget, node) : std::nullopt) {
        return with_poses(*track, [turns](Transform local, double) {
            local.rotation = turns->first * local.rotation * turns->second;
            return local;
        });
    }
    return track;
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
        before.scale(retarget.frames.size);
    } else {
        before =
            before * rest_matrix(rig, above) * frame_matrix(retarget.frames.nodes[above]).inverse();
        sources.push_back(retarget.match.sources[above]);
    }
    const Affine after = frame_matrix(retarget.frames.nodes[node]);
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
    const Rig& other = retarget.other.rig;
    const std::string& name =
        retarget.own.rig.properties[index - retarget.own.rig.nodes.size()].name;
    const auto found = std::ranges::find(other.properties, name, &Property::name);
    return name.empty() || found == other.properties.end()
               ? std::nullopt
               : clip.track(
                     static_cast<int>(other.nodes.size() + (found - other.properties.begin())));
}

std::optional<Track> retarget_track(const Retarget& retarget, const Clip& clip, int node) {
    if (const auto doubt = retarget.match.doubts.find(node); doubt != retarget.match.doubts.end()) {
        if (std::ranges::any_of(doubt->second,
                                [&](int other) { return node_moves(clip, other); })) {
            fail_in_doubt(retarget, node);
        }
    }
    const int other = retarget.match.sources[node];
    if (other == no_node) {
        return std::nullopt;
    }
    const Node& own = retarget.own.rig.nodes[node];
    const std::vector<Node>& others = retarget.other.rig.nodes;
    const int above = matched_ancestor(retarget.own.rig, retarget.match, node);
    const int other_above = above == no_node ? no_node : retarget.match.sources[above];
    std::optional<Track> track = source_track(retarget, clip, node);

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
        track = change_frames(*track, retarget.frames.nodes[above], retarget.frames.nodes[node]);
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

Scene without_clips(Scene scene) {
    scene.clips.clear();
    return scene;
}

} // namespace

std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given) {
    if (source.clips.empty()) {
        fail("it has no animation. Export it with its clips");
    }
    const auto retarget = std::make_shared<Retarget>(Retarget{
        without_clips(scene), without_clips(source), match_nodes(scene.rig, source.rig, given)});
    check_some_match(*retarget, source.clips);
    check_same_skeleton(*retarget);
    if (!source.states_unit) {
        stand_like_rig(scene, retarget->other, retarget->match);
    }
    retarget->frames = find_frame_changes(scene, retarget->other, retarget->match, fit_size);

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
