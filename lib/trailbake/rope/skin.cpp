#include "trailbake/rope/skin.h"

#include "trailbake/core/fail.h"
#include "trailbake/playback/decode.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/rope/cost.h"
#include "trailbake/rope/handles.h"
#include "trailbake/rope/mounts.h"

#include <map>

// A skin has three kinds of joint: a hider, if it is embedded; mounts, which repeat the rig's way
// to each tied end (mounts.h); and deformers, which hold the vertices, each at one handle.
//
// With keys on frames, each deformer hangs from the one before it, and the first from a mount.
// Between frames the rope then turns and does not shrink, and no bend is tighter than on them.
//
//     start mount - 0 - 1 - 2 - 3 - 4 - 5 - 6
//                                   4 - 5 - 6 - 7 - end mount
//
// A tied far end has a chain of its own, and the weights pass from one chain to the other. The two
// agree on frames, and between frames the overlap takes up their difference.

namespace trailbake::rope {
namespace {

constexpr std::size_t fewest_handles = 4;
constexpr std::size_t most_joints = 256; ///< Bevy's limit.

struct Deformer {
    std::size_t handle = 0;
    double weight = 1; ///< Its share of that handle, which two chains may both hold.
};

/// The joints of a Baked are the hider, if it has one, then the mounts, and then these deformers.
struct Skin {
    Handles handles;
    std::vector<Deformer> deformers;
    /// One for each deformer. Mounts and deformers count from 0, as in Mounts.
    std::vector<int> parents;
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
    // A long chain of bones needs a mount and two handles for each.
    constexpr std::size_t for_ancestors = 12;
    return std::clamp<std::size_t>(3 * lines.ties.span_nodes.size() + for_ancestors, default_joints,
                                   most_joints);
}

/// `room` is how many joints are left for deformers. With `fill` they are all used. Unless they are
/// `chained`, those from the start all hang from their mount.
Skin make_skin(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
               const Mounts& mounts, std::size_t room, bool fill, bool chained) {
    // A tied end's own chain runs back over half of the handles, and shares all but its first.
    const std::size_t overlap = mounts.end ? room / 3 - 1 : 0;
    std::size_t most = room - overlap;
    if (!mounts.spans.empty() && !fill) {
        most = std::min(most, 3 * mounts.spans.size() + 1);
    }
    Skin skin{
        choose_handles(rows, needs, lines, fill ? most : std::min(fewest_handles, most), most)};
    const std::size_t count = skin.handles.parameters.size();
    if (count > room) {
        fail("--link: {} links need {} joints more than the skin has. Raise --joints, or use "
             "longer links",
             count - 1, count - room);
    }
    const std::size_t from_end =
        mounts.end ? std::clamp<std::size_t>(fill ? count : count / 2, 1, room - count + 1) : 0;
    const auto end_share = [&](std::size_t handle) {
        return handle + from_end < count ? 0
                                         : static_cast<double>(handle + from_end + 1 - count) /
                                               static_cast<double>(from_end);
    };
    const auto add = [&](std::size_t handle, double weight, int parent) {
        skin.deformers.push_back({handle, weight});
        skin.parents.push_back(parent);
        return static_cast<int>(mounts.parents.size() + skin.deformers.size()) - 1;
    };
    int parent = mounts.start;
    for (std::size_t handle = 0; handle < count - (mounts.end ? 1 : 0); ++handle) {
        if (!mounts.spans.empty()) {
            const auto span = static_cast<std::size_t>(skin.handles.parameters[handle]);
            parent = mounts.spans[std::min(span, mounts.spans.size() - 1)];
        }
        const int joint = add(handle, 1 - end_share(handle), parent);
        parent = chained ? joint : parent;
    }
    parent = mounts.end.value_or(no_node);
    for (std::size_t handle = count; handle-- > count - from_end;) {
        parent = add(handle, end_share(handle), parent);
    }
    return skin;
}

std::vector<Influence> row_influences(const Rows& rows, const Skin& skin,
                                      std::size_t first_deformer) {
    std::vector<std::vector<std::size_t>> deformers_of_handle(skin.handles.alongs.size());
    for (std::size_t deformer = 0; deformer < skin.deformers.size(); ++deformer) {
        deformers_of_handle[skin.deformers[deformer].handle].push_back(deformer);
    }
    std::vector<Influence> influences(rows.alongs.size());
    for (std::size_t row = 0; row < influences.size(); ++row) {
        const KeyPosition place = locate(skin.handles.alongs, rows.alongs[row]);
        int slot = 0;
        const auto add = [&](std::size_t handle, double share) {
            for (const std::size_t deformer : deformers_of_handle[handle]) {
                if (const double weight = narrow(share * skin.deformers[deformer].weight);
                    weight > 0) {
                    influences[row].joints[slot] =
                        static_cast<std::uint16_t>(first_deformer + deformer);
                    influences[row].weights[slot++] = weight;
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
                posed_mesh(rows, bind_frames(skin.handles, rows.shape, rows.alongs))};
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
    const std::vector<Transform> bind = bind_frames(skin.handles, rows.shape, skin.handles.alongs);
    for (std::size_t deformer = 0; deformer < skin.deformers.size(); ++deformer) {
        baked.joints.push_back({.bind = to_matrix(bind[skin.deformers[deformer].handle]),
                                .parent = skin.parents[deformer] + shift});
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

/// The tracks of the mounts, whose keys for this strand begin at `first_key`, and of the deformers.
std::vector<JointKeys> framed_tracks(const Skin& skin, const Mounts& mounts, std::size_t first_key,
                                     const Shape& shape, const CentreLines& lines,
                                     const Strand& strand, std::span<const double> times) {
    const std::size_t first_deformer = mounts.parents.size();
    std::vector<JointKeys> tracks(first_deformer + skin.deformers.size());
    std::vector<Affine> matrices(tracks.size());
    const auto matrix_of = [&](int joint) {
        return joint == no_node ? Affine::Identity() : matrices[joint];
    };
    for (std::size_t key = 0; key < times.size(); ++key) {
        const double time = times[key];
        for (std::size_t mount = 0; mount < first_deformer; ++mount) {
            const Transform& local = mounts.keys[mount][first_key + key];
            matrices[mount] = matrix_of(mounts.parents[mount]) * to_matrix(local);
            add_key(tracks[mount], time, local);
        }
        const Affine to_keys = to_key_space(strand, time, lines.unit);
        const std::vector<Transform> frames =
            handle_frames(skin.handles, shape, strand, time, lines.pinned);
        for (std::size_t deformer = 0; deformer < skin.deformers.size(); ++deformer) {
            const Affine parent = matrix_of(skin.parents[deformer]);
            const Transform local = to_transform(
                parent.inverse() * to_keys * to_matrix(frames[skin.deformers[deformer].handle]));
            matrices[first_deformer + deformer] = parent * to_matrix(local);
            add_key(tracks[first_deformer + deformer], time, local);
        }
    }
    return tracks;
}

/// Moves the last keys on to the next whole frame. What holds the rope goes on at its pace, so that
/// it is still in its place until the clip ends.
void lengthen(std::vector<JointKeys>& tracks, const Skin& skin, double duration) {
    const std::size_t first_deformer = tracks.size() - skin.deformers.size();
    for (std::size_t joint = 0; joint < tracks.size(); ++joint) {
        Probe<Transform>& last = tracks[joint].back();
        const Probe<Transform>& before = tracks[joint][tracks[joint].size() - 2];
        if (joint < first_deformer ||
            skin.parents[joint - first_deformer] < static_cast<int>(first_deformer)) {
            const double onward = (duration - before.time) / (last.time - before.time);
            const Eigen::AngleAxisd turn(before.value.rotation.conjugate() * last.value.rotation);
            last.value.translation = mix(before.value.translation, last.value.translation, onward);
            last.value.rotation =
                before.value.rotation * Eigen::AngleAxisd(turn.angle() * onward, turn.axis());
        }
        last.time = duration;
    }
}

/// Each deformer has keys of its own, wherever the tolerance needs them.
std::vector<JointKeys> adaptive_tracks(const Skin& skin, const Shape& shape,
                                       const CentreLines& lines, const Strand& strand) {
    const std::size_t count = skin.deformers.size();
    const double radius = largest_radius(shape.options);
    const double arm =
        skin.handles.alongs.back() / static_cast<double>(count) / (skin.handles.blended ? 4 : 1);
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
        for (std::size_t deformer = 0; deformer < count; ++deformer) {
            const auto at = [&](double time) {
                std::vector<Transform>& pose = poses[time];
                if (pose.empty()) {
                    const Affine to_keys = to_key_space(strand, time, lines.unit);
                    pose = handle_frames(skin.handles, shape, strand, time, lines.pinned);
                    for (Transform& frame : pose) {
                        frame = to_transform(to_keys * to_matrix(frame));
                    }
                }
                return pose[deformer];
            };
            const JointKeys keys =
                fit_joint(window, at, reach, deformer == 0 ? start_tolerance : tolerance);
            for (std::size_t key = tracks[deformer].empty() ? 0 : 1; key < keys.size(); ++key) {
                add_key(tracks[deformer], keys[key].time, keys[key].value);
            }
        }
    }
    return tracks;
}

/// Godot makes its levels of detail from the rest pose, so there the rope is whole: one that is
/// wound in or hidden would lose its bends. On a character, such a rope is then shrunk from sight.
void set_rest_pose(Baked& baked, const Strand& strand) {
    const double time = fullest_time(strand);
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        baked.joints[joint].rest = decode_joint(baked.animations.front(), joint, time);
    }
    // Importers drop a key that equals the rest pose, so the hider rests only near its keys.
    constexpr double nearly_shown = 0.999;
    constexpr double nearly_hidden = 10 * hidden_scale;
    if (baked.hider) {
        baked.joints[*baked.hider].rest.scale *= time > 0 ? nearly_hidden : nearly_shown;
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
        clips.push_back(
            {&lines.clips[index], &lines.strands[index], key_times(lines.strands[index])});
    }
    const std::size_t for_deformers = std::max(fewest_handles, room / 3);
    const Mounts mounts =
        framed ? make_mounts(request.rig, lines, clips, room - for_deformers) : Mounts();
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
    set_rest_pose(baked, lines.strands.front());
    return baked;
}

} // namespace trailbake::rope
