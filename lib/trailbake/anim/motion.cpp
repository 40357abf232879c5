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
    std::vector<Transform> locals;
    locals.reserve(evaluator.tracks.size());
    for (const Track& track : evaluator.tracks) {
        locals.push_back(track.at(time));
    }
    const std::vector<Affine> world = to_world_pose(evaluator.skeleton, locals);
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
    for (const int bone : bones) {
        evaluator->bones.push_back(slot_of(evaluator->skeleton, bone));
    }
    if (space != no_node) {
        evaluator->space = slot_of(evaluator->skeleton, space);
        evaluator->space_scale = rest_scale(rig, space);
    }

    Motion motion{clip.duration, clip.frame_rate, clip.loop, {0, clip.duration}};
    const Span whole{0, clip.duration};
    for (const int node : evaluator->skeleton.nodes) {
        const Track& track = evaluator->tracks.emplace_back(track_or_rest(rig, clip, node));
        const std::span<const double> corners = times_within(track.corners, whole);
        const std::span<const double> steps = times_within(track.steps, whole);
        motion.corners.insert(motion.corners.end(), corners.begin(), corners.end());
        motion.steps.insert(motion.steps.end(), steps.begin(), steps.end());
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
