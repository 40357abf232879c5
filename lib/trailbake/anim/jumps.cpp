#include "trailbake/anim/blade.h"

namespace trailbake {
namespace {

/// Metres. A smaller step, such as a loop that does not quite close, shows less than a cut would.
constexpr double visible_step = 0.01;

// A swing is fast at the tip but slow at the hand, so a teleport is judged by the slower end.
constexpr double teleport_speed = 25;     ///< Metres a second. Hands peak at about 20.
constexpr double teleport_distance = 2;   ///< Metres, or blade lengths if those are longer.
constexpr double teleport_seconds = 0.11; ///< One key interval at 10 Hz.
constexpr double teleport_ratio = 8;      ///< Over the speed just before and just after.

double slower_end(const Blade& from, const Blade& to) {
    return std::min(distance(from.base, to.base), distance(from.tip, to.tip));
}

void add_teleports(std::vector<Span>& jumps, const BladeMotion& blade) {
    const std::vector<double>& times = blade.motion.corners;
    const std::vector<Blade> poses = mapped(times, blade.at);
    std::vector<double> speeds; // Of the interval that starts at each key; 0 across a step.
    for (std::size_t key = 0; key + 1 < times.size(); ++key) {
        const Span span{times[key], times[key + 1]};
        double speed = slower_end(poses[key], poses[key + 1]) / span.length();
        if (speed > teleport_speed) {
            // Measured again over the middle half, which a step at either end does not reach.
            const Blade early = blade.at(mix(span.from, span.to, 0.25));
            const Blade late = blade.at(mix(span.from, span.to, 0.75));
            speed =
                span.length() > 2 * step_margin ? slower_end(early, late) * 2 / span.length() : 0;
        }
        speeds.push_back(speed);
    }

    // Other bones' keys may divide the interval, so look at each whole run of fast ones.
    for (std::size_t first = 0, last = 0; first < speeds.size(); first = last + 1) {
        for (last = first; last < speeds.size() && speeds[last] > teleport_speed;) {
            ++last;
        }
        const Span run{times[first], times[last]};
        const double moved = slower_end(poses[first], poses[last]);
        const double nearby =
            std::max(first > 0 ? speeds[first - 1] : 0, last < speeds.size() ? speeds[last] : 0);
        const bool one_interval = last == first + 1 ? run.length() <= teleport_seconds
                                                    : run.length() * blade.motion.frame_rate < 1.01;
        if (one_interval && run.length() < blade.motion.duration &&
            moved > teleport_distance * std::max(1.0, length_of(poses[first])) &&
            moved > teleport_ratio * nearby * run.length()) {
            jumps.push_back(run);
        }
    }
}

/// A snap is much faster than the frames on both sides of it, as a blend that takes a moment is.
void add_snaps(std::vector<Span>& jumps, const BladeMotion& blade) {
    constexpr double longest_snap = 0.7; // Frames.
    constexpr double least_snap = 0.1;   // Metres.
    constexpr double snap_ratio = 4;
    const double frame = 1 / blade.motion.frame_rate;
    const std::vector<double>& times = blade.motion.corners;
    const auto speed = [&](double from, double to) {
        return distance(blade.at(from), blade.at(to)) / (to - from);
    };
    for (std::size_t key = 1; key < times.size(); ++key) {
        const Span span{times[key - 1], times[key]};
        if (span.length() > longest_snap * frame || span.length() < 4 * step_margin ||
            span.length() == blade.motion.duration) {
            continue;
        }
        // Another bone's key may divide the snap, so the frames beside it start a little way off.
        const double aside = longest_snap * frame - span.length();
        const double own = speed(span.from + step_margin, span.to - step_margin);
        if (own * span.length() > least_snap &&
            own > snap_ratio * std::max(speed(span.from - aside - frame, span.from - aside),
                                        speed(span.to + aside, span.to + aside + frame))) {
            jumps.push_back(span);
        }
    }
}

} // namespace

Span around_step(const BladeMotion& blade, double time) {
    const Blade now = blade.at(time);
    const bool taken =
        distance(now, blade.at(time + step_margin)) <= distance(now, blade.at(time - step_margin));
    return taken ? Span{time - step_margin, time} : Span{time, time + step_margin};
}

std::vector<Span> find_jumps(const BladeMotion& blade, bool with_snaps) {
    std::vector<Span> jumps;
    for (const double step : blade.motion.steps) {
        if (distance(blade.at(step - step_margin), blade.at(step + step_margin)) > visible_step) {
            jumps.push_back(around_step(blade, step));
        }
    }
    add_teleports(jumps, blade);
    if (with_snaps) {
        add_snaps(jumps, blade);
    }
    return merge_spans(std::move(jumps));
}

std::vector<Span> with_false_starts(const BladeMotion& blade, std::vector<Span> jumps) {
    constexpr double jump_ratio = 8; // Over the next frame.
    const double frame = 1 / blade.motion.frame_rate;
    std::vector<double> starts = mapped(jumps, &Span::to);
    starts.push_back(0);
    for (const double start : starts) {
        const Blade second = blade.at(start + frame);
        if (distance(blade.at(start), second) >
            jump_ratio * distance(second, blade.at(start + 2 * frame))) {
            jumps.push_back({start, start + frame - 2 * step_margin});
        }
    }
    return merge_spans(std::move(jumps));
}

} // namespace trailbake
