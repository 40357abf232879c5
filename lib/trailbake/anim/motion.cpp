#include "trailbake/anim/motion.h"

#include "trailbake/core/fail.h"

#include <memory>

namespace trailbake {

Transform rest_of(const Rig& rig, int node) {
    if (node < std::ssize(rig.nodes)) {
        return rig.nodes[node].rest;
    }
    const std::size_t property = node - rig.nodes.size();
    return {property < rig.properties.size() ? rig.properties[property].rest : Vec3::Zero()};
}

Track track_or_rest(const Rig& rig, const Clip& clip, int node) {
    std::optional<Track> track = clip.track(node);
    return track ? std::move(*track) : still_track(rest_of(rig, node));
}

std::vector<Track> tracks_of(const Rig& rig, const Clip& clip, const Skeleton& skeleton) {
    return mapped(skeleton.nodes, [&](int node) { return track_or_rest(rig, clip, node); });
}

std::vector<Affine> pose_at(const Skeleton& skeleton, const std::vector<Track>& tracks,
                            double time) {
    return to_world_pose(skeleton,
                         mapped(tracks, [&](const Track& track) { return track.at(time); }));
}

void check_clip_length(const Clip& clip) {
    if (!(clip.duration <= limits::seconds)) {
        fail("{:g} s is past the limit of {:g} s for one clip. Use --range", clip.duration,
             limits::seconds);
    }
}

Motion make_motion(const Rig& rig, const Clip& clip, const std::vector<int>& bones, int space) {
    std::vector<int> wanted = bones;
    wanted.push_back(space);
    const Skeleton skeleton = make_skeleton(rig, wanted);
    const auto tracks = std::make_shared<const std::vector<Track>>(tracks_of(rig, clip, skeleton));

    Motion motion{clip.duration, clip.frame_rate, clip.loop, {0, clip.duration}};
    const Span whole{0, clip.duration};
    for (const Track& track : *tracks) {
        append(motion.corners, times_within(track.corners, whole));
        append(motion.steps, times_within(track.steps, whole));
    }
    sort_times(motion.corners);
    sort_times(motion.steps);

    const auto slots = mapped(bones, [&](int bone) { return slot_of(skeleton, bone); });
    const std::size_t space_slot = slot_of(skeleton, space);
    const Vec3 space_scale = rest_scale(rig, space);
    motion.at = [=, loop = clip.loop](double asked) {
        const double time = loop ? asked : std::clamp(asked, whole.from, whole.to);
        const std::vector<Affine> world = pose_at(skeleton, *tracks, time);
        return mapped(slots, [&](std::size_t slot) {
            Affine bone = world[slot];
            if (space != no_node) {
                bone = world[space_slot].inverse() * bone;
                bone.prescale(space_scale);
            }
            if (!(bone.matrix().cwiseAbs().sum() < limits::metres)) {
                fail("a bone has no finite place at {:g} s. Check the clip's keys and scales",
                     time);
            }
            return bone;
        });
    };
    return motion;
}

std::vector<double> motion_times(const Motion& motion, const std::vector<double>& times,
                                 Span span) {
    if (motion.loop) {
        return repeat_times(times, motion.duration, span);
    }
    const std::span<const double> inside = times_within(times, span);
    return {inside.begin(), inside.end()};
}

} // namespace trailbake
