#include "trailbake/anim/edits.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

#include <future>
#include <numeric>

namespace trailbake {
namespace {

struct Repetition {
    double period = 0;
    double cycles = 1;
    bool loop = false;
};

/// The last cycle ends on its last pose. Every other seam shows the first pose of the next.
double cycle_at(const Repetition& repetition, double time) {
    const double cycle = std::floor((time + float_time_slack) / repetition.period);
    const bool past_end = time > repetition.cycles * repetition.period + float_time_slack;
    if (repetition.loop && (time < 0 || past_end)) {
        return cycle;
    }
    return std::clamp(cycle, 0.0, repetition.cycles - 1);
}

Track repeat_track(const Track& source, const Repetition& repetition, const Travel& travel) {
    const Span once{0, repetition.period};
    const Span whole{0, repetition.period * repetition.cycles};
    const auto repeated = [&](const std::vector<double>& times, bool with_seams) {
        std::vector<double> all = repeat_times(times_within(times, once), once.to, whole);
        if (with_seams) {
            // The ends are seams only in a loop.
            const double inset = repetition.loop ? 0 : once.to / 2;
            merge_times(all, repeat_times(std::array{0.0}, once.to, {inset, whole.to - inset}));
        }
        return all;
    };
    const bool jumps = !same_pose(source.at(once.to), carried(to_move(travel), source.at(0)));
    return {[at = source.at, repetition, travel](double time) {
                const double cycle = cycle_at(repetition, time);
                const double inside = time - cycle * repetition.period;
                return carried(to_move(travel * cycle),
                               at(std::clamp(inside, 0.0, repetition.period)));
            },
            repeated(source.corners, true), repeated(source.steps, jumps)};
}

std::vector<Event> repeat_events(const std::vector<Event>& once, const Repetition& repetition) {
    if (static_cast<double>(once.size()) * repetition.cycles > limits::samples) {
        fail("{:g} cycles of {} events are past the limit of {} keys. Use fewer cycles",
             repetition.cycles, once.size(), limits::samples);
    }
    std::vector<Event> events;
    for (int cycle = 0; !once.empty() && cycle < repetition.cycles; ++cycle) {
        append(events, retime_events(once, steady_clock(cycle * repetition.period),
                                     {0, repetition.period}));
    }
    return events;
}

/// Spread over this many frames, a gap of one frame's motion adds only a third to the speed.
constexpr double closing_frames = 3;

/// The frame that a cycle lacks may be a little faster than those beside it.
constexpr double seam_allowance = 1.25;

/// Metres from a joint. A turn counts for what it moves at this distance, even with no bone there.
constexpr double joint_reach = 0.1;

Transform seam_target(const Track& track, const Roots& roots, int node) {
    return carried(to_move(roots.contains(node) ? roots.at(node) : Travel{}), track.at(0));
}

/// The furthest that any joint is from its place in another pose.
double pose_distance(const std::vector<Affine>& from, const std::vector<Affine>& to) {
    double furthest = 0;
    for (std::size_t node = 0; node < from.size(); ++node) {
        const double size = std::max(from[node].linear().norm(), to[node].linear().norm());
        const double turned =
            size > 0 ? (to[node].linear() - from[node].linear()).norm() / size : 0;
        furthest = std::max(furthest, distance(from[node].translation(), to[node].translation()) +
                                          turned * joint_reach);
    }
    return furthest;
}

/// Whether the gap between the last pose and the next cycle's first is about one frame's motion:
/// that of the first frame, the last or the median, so that one fast blow does not set the measure.
/// The whole rig is judged at once, since a slow spine alone may end well off in a true cycle.
bool seam_is_small(const Rig& rig, const Clip& clip, const Roots& roots) {
    const Skeleton skeleton = make_skeleton(rig, every_node(rig));
    const std::vector<Track> tracks = tracks_of(rig, clip, skeleton);
    const std::vector<Affine> next_start = to_world_pose(
        skeleton,
        mapped(skeleton.nodes, [&](int node) { return seam_target(tracks[node], roots, node); }));
    const auto pose = [&](double time) { return pose_at(skeleton, tracks, time); };

    constexpr std::size_t samples = 17;
    const double frame = std::min(1 / clip.frame_rate, clip.duration);
    std::vector<double> moves(samples);
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const double time = (clip.duration - frame) * static_cast<double>(sample) / (samples - 1);
        moves[sample] = pose_distance(pose(time), pose(time + frame));
    }
    const double beside = std::max(moves.front(), moves.back());
    return pose_distance(pose(clip.duration), next_start) <=
           seam_allowance * std::max(beside, median_of(moves));
}

Track closed_track(Track track, const Transform& target, Span closing) {
    merge_times(track.corners, std::array{closing.from, closing.to});
    const Transform last = track.at(closing.to);
    return with_poses(std::move(track), [=](const Transform& pose, double time) {
        const double share = saturate((time - closing.from) / closing.length());
        const Quat turn =
            slerp(Quat::Identity(), target.rotation * last.rotation.conjugate(), share);
        return Transform{pose.translation + (target.translation - last.translation) * share,
                         turn * pose.rotation, pose.scale + (target.scale - last.scale) * share};
    });
}

} // namespace

Clip repeat_clip(const Clip& clip, const Roots& roots, double cycles, bool loop) {
    if (clip.duration == 0 || (cycles == 1 && !loop)) {
        return clip;
    }
    const Repetition repetition{clip.duration, cycles, loop};
    Clip repeated =
        with_tracks(cycles == 1 ? clip : as_edited(clip), [=](const Track& source, int node) {
            const Travel travel = roots.contains(node) ? roots.at(node) : Travel{};
            return source.corners.empty() ? source : repeat_track(source, repetition, travel);
        });
    repeated.duration = clip.duration * cycles;
    repeated.loop = loop;
    repeated.events = repeat_events(clip.events, repetition);
    return repeated;
}

Clip close_seam(const Rig& rig, const Clip& clip, const Roots& roots) {
    // A clip this short is all seam.
    if (clip.duration * clip.frame_rate < closing_frames) {
        return clip;
    }
    // Most cycles are closed already, and then no other track need be decoded.
    const std::shared_future<bool> is_small =
        std::async(std::launch::deferred, seam_is_small, rig, clip, roots);
    const Span closing{clip.duration - closing_frames / clip.frame_rate, clip.duration};
    return with_tracks(clip, [roots, is_small, closing](const Track& track, int node) {
        const Transform target = seam_target(track, roots, node);
        // For a track that is keyed in steps, the seam is one more.
        const bool is_open = track.steps.empty() && !same_pose(track.at(closing.to), target);
        return is_open && is_small.get() ? closed_track(track, target, closing) : track;
    });
}

} // namespace trailbake
