#include "trailbake/rope/skin.h"

#include "trailbake/core/fail.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/rope/cost.h"
#include "trailbake/rope/mounts.h"
#include "trailbake/rope/nodes.h"

#include <map>

// With keys on frames, each node's joint hangs from the one before it, and the first from a mount.
// Between frames the rope then turns and does not shrink, and no bend is tighter than on them.
//
//     start mount - 0 - 1 - 2 - 3 - 4 - 5 - 6
//                                   4 - 5 - 6 - 7 - end mount
//
// A tied end has a chain of its own, and the weights pass from one to the other. The two agree on
// frames, and between frames the overlap takes up their difference.

namespace trailbake::rope {
namespace {

constexpr std::size_t fewest_nodes = 4;
constexpr std::size_t most_joints = 256; ///< Bevy's limit.

/// One of the joints that move the mesh.
struct Bone {
    std::size_t node = 0;
    double weight = 1; ///< Its share of that node.
};

/// The joints of a Baked are the hider, if it has one, then the mounts, and then these bones.
struct Skin {
    Nodes nodes;
    std::vector<Bone> bones;
    std::vector<int> parents; ///< Of each bone. Mounts and bones count from 0, as in Mounts.
};

/// Each frame, the end, and both sides of each jump.
std::vector<double> key_times(const Strand& strand) {
    std::vector<double> required = time_grid({0, strand.duration}, strand.frame_rate);
    for (const double step : strand.steps) {
        required.insert(required.end(), {step - step_margin, step + step_margin});
    }
    const std::vector<Break> breaks = make_breaks({0, strand.duration}, {}, required);
    std::vector<double> times(breaks.size());
    std::ranges::transform(breaks, times.begin(), &Break::time);
    return times;
}

/// The joints that the skin may have, its root included.
std::size_t joint_budget(const Rows& rows, const CentreLines& lines,
                         const PlaybackOptions& playback) {
    if (playback.joints) {
        return static_cast<std::size_t>(*playback.joints);
    }
    if (playback.key_rate.mode == KeyRate::Mode::adaptive || !rows.shape.options.link.empty()) {
        return most_joints;
    }
    // A long chain of bones needs a mount and two nodes for each.
    constexpr std::size_t for_ancestors = 12;
    return std::clamp<std::size_t>(3 * lines.holds.span_nodes.size() + for_ancestors,
                                   default_joints, most_joints);
}

/// `room` is how many joints are left for bones. With `fill` they are all used.
Skin make_skin(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
               const Mounts& mounts, std::size_t room, bool fill, bool chained) {
    // A tied end's own chain runs back over half of the nodes, and shares all but its first.
    const std::size_t overlap = mounts.end ? room / 3 - 1 : 0;
    std::size_t most = room - overlap;
    if (!mounts.spans.empty() && !fill) {
        most = std::min(most, 3 * mounts.spans.size() + 1);
    }
    Skin skin{choose_nodes(rows, needs, lines, fill ? most : std::min(fewest_nodes, most), most)};
    const std::size_t count = skin.nodes.parameters.size();
    if (count > room) {
        fail("--link: {} links need {} joints more than the skin has. Raise --joints, or use "
             "longer links",
             count - 1, count - room);
    }
    const std::size_t from_end =
        mounts.end ? std::clamp<std::size_t>(fill ? count : count / 2, 1, room - count + 1) : 0;
    const auto end_share = [&](std::size_t node) {
        return node + from_end < count ? 0
                                       : static_cast<double>(node + from_end + 1 - count) /
                                             static_cast<double>(from_end);
    };
    const auto add = [&](std::size_t node, double weight, int parent) {
        skin.bones.push_back({node, weight});
        skin.parents.push_back(parent);
        return static_cast<int>(mounts.parents.size() + skin.bones.size()) - 1;
    };
    int parent = mounts.start;
    for (std::size_t node = 0; node < count - (mounts.end ? 1 : 0); ++node) {
        if (!mounts.spans.empty()) {
            const auto span = static_cast<std::size_t>(skin.nodes.parameters[node]);
            parent = mounts.spans[std::min(span, mounts.spans.size() - 1)];
        }
        const int joint = add(node, 1 - end_share(node), parent);
        parent = chained ? joint : parent;
    }
    parent = mounts.end.value_or(no_node);
    for (std::size_t node = count; node-- > count - from_end;) {
        parent = add(node, end_share(node), parent);
    }
    return skin;
}

std::vector<Influence> row_influences(const Rows& rows, const Skin& skin, std::size_t first_bone) {
    std::vector<std::vector<std::size_t>> bones_of_node(skin.nodes.alongs.size());
    for (std::size_t bone = 0; bone < skin.bones.size(); ++bone) {
        bones_of_node[skin.bones[bone].node].push_back(bone);
    }
    std::vector<Influence> influences(rows.alongs.size());
    for (std::size_t row = 0; row < influences.size(); ++row) {
        const KeyPosition place = locate(skin.nodes.alongs, rows.alongs[row]);
        int part = 0;
        const auto add = [&](std::size_t node, double share) {
            for (const std::size_t bone : bones_of_node[node]) {
                if (const double weight = narrow(share * skin.bones[bone].weight); weight > 0) {
                    influences[row].joints[part] = static_cast<std::uint16_t>(first_bone + bone);
                    influences[row].weights[part++] = weight;
                }
            }
        };
        add(place.index, 1 - place.fraction);
        add(place.next, place.fraction);
    }
    return influences;
}

Baked bind_mesh(const Rows& rows, const Skin& skin, const Mounts& mounts, bool has_hider) {
    Baked baked{Playback::skinned,
                posed_mesh(rows, bind_frames(skin.nodes, rows.shape, rows.alongs))};
    if (has_hider) {
        baked.hider = 0;
        baked.joints.emplace_back();
    }
    const int shift = has_hider ? 1 : 0; // It takes no_node to the hider too.
    for (const int parent : mounts.parents) {
        baked.joints.push_back({.parent = parent + shift});
    }
    const std::vector<Influence> influences = row_influences(rows, skin, baked.joints.size());
    for (const std::size_t row : rows.row_of_vertex) {
        baked.mesh.influences.push_back(influences[row]);
    }
    const std::vector<Transform> bind = bind_frames(skin.nodes, rows.shape, skin.nodes.alongs);
    for (std::size_t bone = 0; bone < skin.bones.size(); ++bone) {
        baked.joints.push_back(
            {.bind = to_matrix(bind[skin.bones[bone].node]), .parent = skin.parents[bone] + shift});
    }
    return baked;
}

/// Takes the output's space to that of the keys.
Affine to_key_space(const Strand& strand, double time, double unit) {
    return inverse_at(strand.placement(time), time).prescale(unit);
}

void add_key(JointKeys& track, double time, Transform key) {
    if (!track.empty()) {
        key.rotation = on_side_of(track.back().value.rotation, key.rotation);
    }
    track.push_back({time, key});
}

/// The tracks of the mounts, whose keys for this strand begin at `first_key`, and of the bones.
std::vector<JointKeys> framed_tracks(const Skin& skin, const Mounts& mounts, std::size_t first_key,
                                     const Shape& shape, const CentreLines& lines,
                                     const Strand& strand, std::span<const double> times) {
    const std::size_t first_bone = mounts.parents.size();
    std::vector<JointKeys> tracks(first_bone + skin.bones.size());
    std::vector<Affine> matrices(tracks.size());
    const auto matrix_of = [&](int joint) {
        return joint == no_node ? Affine::Identity() : matrices[joint];
    };
    for (std::size_t key = 0; key < times.size(); ++key) {
        const double time = times[key];
        for (std::size_t mount = 0; mount < first_bone; ++mount) {
            const Transform& local = mounts.keys[mount][first_key + key];
            matrices[mount] = matrix_of(mounts.parents[mount]) * to_matrix(local);
            add_key(tracks[mount], time, local);
        }
        const Affine to_keys = to_key_space(strand, time, lines.unit);
        const std::vector<Transform> frames =
            node_frames(skin.nodes, shape, strand, time, lines.pinned);
        for (std::size_t bone = 0; bone < skin.bones.size(); ++bone) {
            const Affine parent = matrix_of(skin.parents[bone]);
            const Transform local =
                to_transform(parent.inverse() * to_keys * to_matrix(frames[skin.bones[bone].node]));
            matrices[first_bone + bone] = parent * to_matrix(local);
            add_key(tracks[first_bone + bone], time, local);
        }
    }
    return tracks;
}

/// Moves the last keys on to the next whole frame. What holds the rope goes on at its pace, so that
/// it is still in its place until the clip ends.
void lengthen(std::vector<JointKeys>& tracks, const Skin& skin, double duration) {
    const std::size_t first_bone = tracks.size() - skin.bones.size();
    for (std::size_t joint = 0; joint < tracks.size(); ++joint) {
        Probe<Transform>& last = tracks[joint].back();
        const Probe<Transform>& before = tracks[joint][tracks[joint].size() - 2];
        if (joint < first_bone || skin.parents[joint - first_bone] < static_cast<int>(first_bone)) {
            const double onward = (duration - before.time) / (last.time - before.time);
            const Eigen::AngleAxisd turn(before.value.rotation.conjugate() * last.value.rotation);
            last.value.translation = mix(before.value.translation, last.value.translation, onward);
            last.value.rotation =
                before.value.rotation * Eigen::AngleAxisd(turn.angle() * onward, turn.axis());
        }
        last.time = duration;
    }
}

/// Each bone has keys of its own, wherever the tolerance needs them.
std::vector<JointKeys> adaptive_tracks(const Skin& skin, const Shape& shape,
                                       const CentreLines& lines, const Strand& strand) {
    const std::size_t count = skin.bones.size();
    const double radius = largest_radius(shape.options);
    const double arm =
        skin.nodes.alongs.back() / static_cast<double>(count) / (skin.nodes.blended ? 4 : 1);
    const std::array<Vec3, 6> reach{Vec3(radius, 0, 0), Vec3(-radius, 0, 0), Vec3(0, arm, 0),
                                    Vec3(0, -arm, 0),   Vec3(0, 0, radius),  Vec3(0, 0, -radius)};
    // Neighbours that roll apart between their keys thin the rope, however thin it is.
    const double tolerance = std::min(shape.smooth.tolerance / 2, radius / 8);
    // Next to the hand, a gap shows sooner than in the air.
    const double start_tolerance = std::min(tolerance, shape.smooth.tolerance / 10);

    std::vector<JointKeys> tracks(count);
    for (const std::vector<Break>& window : key_windows(strand, shape.smooth.rate)) {
        // Every joint halves the same intervals, so most times are asked for again and again.
        std::map<double, std::vector<Transform>> poses;
        for (std::size_t bone = 0; bone < count; ++bone) {
            const auto at = [&](double time) {
                std::vector<Transform>& pose = poses[time];
                if (pose.empty()) {
                    const Affine to_keys = to_key_space(strand, time, lines.unit);
                    pose = node_frames(skin.nodes, shape, strand, time, lines.pinned);
                    for (Transform& frame : pose) {
                        frame = to_transform(to_keys * to_matrix(frame));
                    }
                }
                return pose[bone];
            };
            const JointKeys keys =
                fit_joint(window, at, reach, bone == 0 ? start_tolerance : tolerance);
            for (std::size_t key = tracks[bone].empty() ? 0 : 1; key < keys.size(); ++key) {
                add_key(tracks[bone], keys[key].time, keys[key].value);
            }
        }
    }
    return tracks;
}

/// With no clip playing, the rope stands in its first frame.
void set_rest_pose(Baked& baked) {
    const Animation& first = baked.animations.front();
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        baked.joints[joint].rest = first.keys[first.tracks[joint].first_key];
    }
    // A key that equals the rest pose is not written, and the hider's must undo other clips' keys.
    constexpr double nearly = 0.999;
    if (baked.hider) {
        baked.joints[*baked.hider].rest.scale *= nearly;
    }
}

} // namespace

Baked skin_rope(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
                const RopeRequest& request) {
    const PlaybackOptions& playback = request.playback;
    const bool framed = playback.key_rate.mode != KeyRate::Mode::adaptive;
    const std::size_t room = joint_budget(rows, lines, playback) - (playback.embed ? 2 : 1);
    std::vector<KeyedClip> clips;
    for (std::size_t index = 0; framed && index < lines.strands.size(); ++index) {
        clips.push_back({&lines.clips[index], key_times(lines.strands[index])});
    }
    const std::size_t for_bones = std::max(fewest_nodes, room / 3);
    const Mounts mounts =
        framed ? make_mounts(request.rig, lines, clips, room - for_bones) : Mounts();
    // A chain keeps its length but misses a far end that no mount holds. Timed points move in
    // straight lines, and so do joints that hang from nothing.
    const bool chained = framed && (!lines.pinned || mounts.end);
    const Skin skin = make_skin(rows, needs, lines, mounts, room - mounts.parents.size(),
                                playback.joints.has_value(), chained);
    Baked baked = bind_mesh(rows, skin, mounts, playback.embed);

    for (std::size_t index = 0, first_key = 0; index < lines.strands.size(); ++index) {
        const Strand& strand = lines.strands[index];
        Animation& animation = baked.animations.emplace_back(
            Animation{.name = strand.name, .duration = played_duration(strand)});
        std::vector<JointKeys> tracks;
        if (framed) {
            const std::vector<double>& times = clips[index].times;
            tracks = framed_tracks(skin, mounts, first_key, rows.shape, lines, strand, times);
            first_key += times.size();
            if (animation.duration > strand.duration) {
                lengthen(tracks, skin, animation.duration);
            }
            const bool jumps =
                times.size() > time_grid({0, strand.duration}, strand.frame_rate).size();
            animation.rate = jumps ? 0 : strand.frame_rate;
        } else {
            tracks = adaptive_tracks(skin, rows.shape, lines, strand);
        }
        if (baked.hider) {
            add_track(animation, {{0, {.scale = Vec3::Constant(1 / lines.unit)}}});
        }
        for (const JointKeys& track : tracks) {
            add_track(animation, track);
        }
    }
    set_rest_pose(baked);
    return baked;
}

} // namespace trailbake::rope
