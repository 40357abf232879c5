#include "trailbake/anim/edits.h"
#include "trailbake/core/fail.h"

#include <future>

namespace trailbake {
namespace {

/// A step may take up to step_margin, which a slow clock would stretch. This moves a time out of
/// that margin, so that the step is sudden at any speed.
double clear_of_steps(const std::vector<double>& steps, double time) {
    constexpr double rounding = 1e-7;
    const std::span<const double> near =
        times_within(steps, {time - step_margin, time + step_margin});
    if (near.empty()) {
        return time;
    }
    const double after = time - near.back();
    return std::abs(after) < rounding ? time : near.back() + std::copysign(step_margin, after);
}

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
    const std::vector<double> moves = tabulate(samples, [&](std::size_t sample) {
        const double time = (clip.duration - frame) * static_cast<double>(sample) / (samples - 1);
        return pose_distance(pose(time), pose(time + frame));
    });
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

Clock steady_clock(double start, double speed) {
    return {[start, speed](double time) { return (time - start) * speed; },
            [start, speed](double time) { return time / speed + start; }};
}

Track retime_track(const Track& source, const Clock& clock, Span played) {
    if (source.corners.empty()) {
        return source;
    }
    Track track{{},
                mapped(times_within(source.corners, played), clock.output_time),
                mapped(times_within(source.steps, played), clock.output_time)};
    merge_times(track.corners, mapped(std::array{played.from, played.to}, clock.output_time));
    track.at = [at = source.at, steps = source.steps, clock, played](double time) {
        return at(std::clamp(clear_of_steps(steps, clock.clip_time(time)), played.from, played.to));
    };
    return track;
}

std::vector<Event> retime_events(const std::vector<Event>& events, const Clock& clock,
                                 Span played) {
    const auto moved = [&](double time) {
        return clock.output_time(std::clamp(time, played.from, played.to));
    };
    std::vector<Event> kept;
    for (const Event& event : events) {
        // A moment on an end is inside, though one of the two was a float. A span must reach in.
        const double margin = event.end > event.time ? -step_margin : step_margin;
        if (event.time <= played.to + margin &&
            event.end.value_or(event.time) >= played.from - margin) {
            kept.push_back({event.name, moved(event.time),
                            event.end ? std::optional(moved(*event.end)) : std::nullopt});
        }
    }
    return kept;
}

Clip retime_clip(const Clip& clip, Span played, double speed) {
    const Clock clock = steady_clock(-played.from / speed, speed);
    Clip retimed = with_tracks(as_edited(clip), [=](const Track& source, int) {
        return retime_track(source, clock, played);
    });
    retimed.duration = played.length() / speed;
    retimed.frame_rate = clip.frame_rate * speed;
    retimed.events = retime_events(clip.events, clock, played);
    return retimed;
}

Clip trim_clip(const Clip& clip, Span range) {
    // A length that was read off a screen is rounded.
    const double slack = 0.5 / clip.frame_rate;
    if (!(range.from >= 0 && range.from < std::min(range.to, clip.duration) &&
          range.to <= clip.duration + slack)) {
        fail("{:g}:{:g} is not a part of '{}', which lasts {:g} s. Give from:to within 0:{:g}",
             range.from, range.to, clip.name, clip.duration, clip.duration);
    }
    return retime_clip(clip, {range.from, std::min(range.to, clip.duration)}, 1);
}

Clip reverse_clip(const Clip& clip) {
    const auto opposite = [end = clip.duration](double time) { return end - time; };
    Clip reversed = with_tracks(as_edited(clip), [opposite](Track track, int) {
        for (std::vector<double>* times : {&track.corners, &track.steps}) {
            *times = mapped(*times, opposite);
            std::ranges::reverse(*times);
        }
        track.at = [at = track.at, opposite](double time) { return at(opposite(time)); };
        return track;
    });
    reversed.events.assign(clip.events.rbegin(), clip.events.rend());
    for (Event& event : reversed.events) {
        const double end = clip.duration - event.time;
        event.time = clip.duration - event.end.value_or(event.time);
        event.end = event.end ? std::optional(end) : std::nullopt;
    }
    sort_by_time(reversed.events);
    return reversed;
}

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
