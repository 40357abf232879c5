#include "trailbake/anim/edits.h"
#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

Channel cubic_rotations(const std::vector<double>& times, const Track& source) {
    std::vector<Quat> keys;
    keys.reserve(times.size());
    for (const double time : times) {
        keys.push_back(
            on_side_of(keys.empty() ? Quat::Identity() : keys.back(), source.at(time).rotation));
    }
    Channel channel{times, {}, Interpolation::cubic};
    for (std::size_t key = 0; key < times.size(); ++key) {
        const std::size_t before = std::max<std::size_t>(key, 1) - 1;
        const std::size_t after = std::min(key + 1, times.size() - 1);
        const Vec4 slope =
            (keys[after].coeffs() - keys[before].coeffs()) / (times[after] - times[before]);
        append(channel.values, {slope, keys[key].coeffs(), slope});
    }
    return channel;
}

Track resample_track(const Track& source, double duration, double rate, bool cubic) {
    if (source.corners.empty()) {
        return source;
    }
    if (duration > limits::seconds) {
        fail("a take of {:g} s is past the limit of {:g} s for resampling. Use --resample none",
             duration, limits::seconds);
    }
    std::vector<double> times = time_grid({0, duration}, rate);
    for (const double step : times_within(source.steps, {0, duration})) {
        append(times,
               {std::max(step - step_margin, 0.0), step, std::min(step + step_margin, duration)});
    }
    // Not sort_times, which late in a long clip would merge the keys round a step.
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());

    Track track = sampled_track(times, 0, source.at);
    track.steps = source.steps;
    if (cubic && source.steps.empty() && times.size() > 1) {
        return with_poses(
            track, [turning = keyed_track({}, {}, cubic_rotations(times, source), {}).at](
                       const Transform& pose, double time) {
                return Transform{pose.translation, turning(time).rotation, pose.scale};
            });
    }
    return track;
}

/// The frames of a loop's other cycles: those of the first, with the travel that the cycle adds.
Track keyed_cycles(Track keyed, const Track& exact, double duration) {
    keyed.at = [first = keyed.at, at = exact.at, duration](double time) {
        if (time >= 0 && time <= duration) {
            return first(time);
        }
        const double phase = time - std::floor(time / duration) * duration;
        const Transform here = at(time);
        const Transform there = at(phase);
        Transform pose = first(phase);
        const Quat turn = here.rotation * there.rotation.conjugate();
        pose.translation = here.translation + turn * (pose.translation - there.translation);
        pose.rotation = turn * pose.rotation;
        return pose;
    };
    return keyed;
}

} // namespace

Clip resample(const Clip& clip, double rate, bool cubic) {
    return with_tracks(clip, [=, duration = clip.duration](const Track& source, int) {
        return resample_track(source, duration, rate, cubic);
    });
}

Clip key_on_frames(const Clip& clip, double rate) {
    Clip keyed =
        with_tracks(clip, [=, duration = clip.duration, loop = clip.loop](const Track& exact, int) {
            const Track first = resample_track(exact, duration, rate, false);
            return loop && duration > 0 ? keyed_cycles(first, exact, duration) : first;
        });
    keyed.frame_rate = rate;
    return keyed;
}

Clip on_whole_frames(const Clip& clip, double rate) {
    const double frames = clip.loop ? std::max(std::round(clip.duration * rate), 1.0)
                                    : frames_to_reach(clip.duration, rate);
    if (clip.duration == 0 || std::abs(frames / rate - clip.duration) < step_margin) {
        return clip;
    }
    const Span whole{0, clip.duration};
    const Clock clock = steady_clock(0, clip.loop ? clip.duration * rate / frames : 1);
    Clip fitted = with_tracks(clip, [=, loop = clip.loop](const Track& source, int) {
        Track track = retime_track(source, clock, whole);
        if (loop) {
            track.at = [=, at = source.at](double time) { return at(clock.clip_time(time)); };
        }
        return track;
    });
    fitted.duration = frames / rate;
    fitted.events = retime_events(clip.events, clock, whole);
    return fitted;
}

std::vector<Span> find_holds(const Motion& motion) {
    constexpr double longest_hold = 0.17; // Seconds: fours, at 24 frames a second.
    const std::vector<double>& steps = motion.steps;
    const auto follows_soon = [&](std::size_t step) {
        const double gap = steps[step] - steps[step - 1];
        return gap < longest_hold && gap * motion.frame_rate > 0.5;
    };
    std::vector<Span> holds;
    for (std::size_t first = 0, end = 1; first < steps.size(); first = end++) {
        while (end < steps.size() && follows_soon(end)) {
            ++end;
        }
        for (std::size_t step = first; end - first >= 3 && step < end; ++step) {
            // A pose that is held longer than the next is left as quickly as that is.
            const double held = steps[step] - (step > 0 ? steps[step - 1] : 0);
            const double from =
                steps[step] -
                (step + 1 < end ? std::min(held, steps[step + 1] - steps[step]) : held);
            if (steps[step] > from + 2 * step_margin) {
                // Holds of one length must meet, though their times were floats.
                const bool meets = step > 0 && from < steps[step - 1] + step_margin;
                holds.push_back({meets ? steps[step - 1] : from, steps[step]});
            }
        }
    }
    return holds;
}

Clip with_inbetweens(const Clip& clip, const std::vector<Span>& holds) {
    if (holds.empty()) {
        return clip;
    }
    const double period = clip.loop ? clip.duration : 0;
    return with_tracks(clip, [holds, period](Track track, int) {
        if (track.steps.empty()) {
            return track;
        }
        const auto hold_at = [holds](double time) {
            const auto hold = std::ranges::lower_bound(holds, time - step_margin, {}, &Span::to);
            return hold != holds.end() && hold->from < time ? std::optional(*hold) : std::nullopt;
        };
        std::erase_if(track.steps, hold_at);
        std::erase_if(track.corners, hold_at);
        for (const Span& hold : holds) {
            append(track.corners, {hold.from, hold.to});
        }
        sort_times(track.corners);
        track.at = [hold_at, at = track.at, period](double time) {
            const double cycle = period > 0 ? std::floor(time / period) * period : 0;
            const std::optional<Span> hold = hold_at(time - cycle);
            return hold ? mix(at(cycle + hold->from + step_margin),
                              at(cycle + hold->to + step_margin),
                              saturate((time - cycle - hold->from) / hold->length()))
                        : at(time);
        };
        return track;
    });
}

} // namespace trailbake
