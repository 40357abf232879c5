#include "trailbake/anim/motion.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

#include <memory>

namespace trailbake {
namespace {

struct Evaluator {
    Skeleton skeleton;
    std::vector<Track> tracks;
    std::vector<std::size_t> bones; ///< Slots in the skeleton.
    std::optional<std::size_t> space;
    Vec3 space_scale = Vec3::Ones();
};

std::vector<Affine> evaluate(const Evaluator& evaluator, double time) {
    const std::vector<Affine> world = pose_at(evaluator.skeleton, evaluator.tracks, time);
    std::vector<Affine> bones;
    bones.reserve(evaluator.bones.size());
    for (const std::size_t slot : evaluator.bones) {
        Affine& bone = bones.emplace_back(world[slot]);
        if (evaluator.space) {
            bone = world[*evaluator.space].inverse() * bone;
            bone.prescale(evaluator.space_scale);
        }
        if (!(bone.matrix().cwiseAbs().sum() < limits::metres)) {
            fail("a bone has no finite place at {:g} s. Check the clip's keys and scales", time);
        }
    }
    return bones;
}

} // namespace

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
    auto evaluator = std::make_shared<Evaluator>(Evaluator{make_skeleton(rig, wanted)});
    evaluator->bones = mapped(bones, [&](int bone) { return slot_of(evaluator->skeleton, bone); });
    if (space != no_node) {
        evaluator->space = slot_of(evaluator->skeleton, space);
        evaluator->space_scale = rest_scale(rig, space);
    }

    Motion motion{clip.duration, clip.frame_rate, clip.loop, {0, clip.duration}};
    const Span whole{0, clip.duration};
    evaluator->tracks = tracks_of(rig, clip, evaluator->skeleton);
    for (const Track& track : evaluator->tracks) {
        append(motion.corners, times_within(track.corners, whole));
        append(motion.steps, times_within(track.steps, whole));
    }
    sort_times(motion.corners);
    sort_times(motion.steps);
    motion.at = [evaluator, whole, loop = clip.loop](double time) {
        return evaluate(*evaluator, loop ? time : std::clamp(time, whole.from, whole.to));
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
