#include "trailbake/trail/strokes/strikes.h"

#include "trailbake/anim/body.h"
#include "trailbake/anim/jumps.h"

#include <numeric>
#include <utility>

// A strike is a burst in which the arm drives the blade, rather than the body carrying it. So the
// blade's speed is measured against the hips, and must stand out from what the legs are doing.
// A wind-up or a recovery that passes both tests is known by the stronger burst next to it.

namespace trailbake {
namespace {

/// A wind-up can whip the tip round faster than the thrust that follows it, but only the strike
/// drives the hand. So effort is the speed of the hand, with just enough of the tip's for a flick.
constexpr double tip_share = 0.15;

/// Body::reach lengths a second, above the body's own stir. A brisk gesture stays under it.
constexpr double least_effort = 3;

/// The cosine of the lean, 55 degrees, past which a body is falling, rolling or swimming.
constexpr double least_upright = 0.57;

// Shares of a burst's own peak.
constexpr double burst_edge = 0.2;
constexpr double valley = 0.4; ///< Below this, effort that rises again is another burst.

// Shares of the strike that they adjoin.
constexpr double hardest_wind_up = 0.5; ///< Of its violence.
constexpr double hardest_recovery = 0.25;
constexpr double longest_errand = 2; ///< Of its path. What goes further is a blow of its own.

/// Seconds: a recovery's path over its peak speed. A shorter burst is a hit, even a weak one.
constexpr double quickest_recovery = 0.1;

constexpr double opening = 0.05; ///< Seconds: the first frame or two of a clip.

/// What happens between two times of the grid.
struct Interval {
    Span span;
    double effort = 0;  ///< Metres a second.
    double stir = 0;    ///< The same: the feet against the hips, and the hips up or down.
    double upright = 1; ///< At its end.
};

struct Burst {
    std::span<const Interval> intervals;
    double peak = 0;
    /// The peak times the most that effort rises from one interval to the next.
    double violence = 0;

    Span span() const { return {intervals.front().span.from, intervals.back().span.to}; }
};

/// Metres.
double path_of(std::span<const Interval> intervals) {
    return std::accumulate(intervals.begin(), intervals.end(), 0.0,
                           [](double sum, const Interval& interval) {
                               return sum + interval.effort * interval.span.length();
                           });
}

/// Without legs, the body is the highest ancestor that changes its place; no_node if none does.
int carrier_of(const Rig& rig, const Clip& clip, int bone) {
    int carrier = no_node;
    for (int node = rig.nodes[bone].parent; node != no_node; node = rig.nodes[node].parent) {
        const Track track = track_or_rest(rig, clip, node);
        const Transform first{track.at(0).translation};
        if (std::any_of(track.corners.begin(), track.corners.end(), [&](double time) {
                return !same_pose(first, {track.at(time).translation});
            })) {
            carrier = node;
        }
    }
    return carrier;
}

/// On the clip's own frames, but near 30 Hz: faster capture would add only its noise.
std::vector<double> strike_grid(const Clip& clip) {
    constexpr double least_rate = 20;
    constexpr double usual_rate = 30;
    const double own = clip.frame_rate;
    const double rate =
        own < least_rate ? own * std::ceil(least_rate / own) : own / std::round(own / usual_rate);
    return time_grid({0, clip.duration}, rate);
}

std::vector<Interval> measure_effort(const Rig& rig, const Clip& clip, const BladeMotion& blade,
                                     const Body& body, const std::vector<Span>& cuts) {
    std::vector<int> joints = body.feet;
    if (body.hips != no_node) {
        joints.push_back(body.hips);
    }
    const Motion motion = make_motion(rig, clip, joints);
    const Vec3 up = body.feet.empty() ? Vec3::Zero()
                                      : Vec3(rest_matrix(rig, body.hips).linear().inverse().col(1));

    const std::vector<double> times = strike_grid(clip);
    std::vector<Interval> intervals(times.size() - 1);
    // On a character, where the blade starts says nothing about the arm, so its bone stands in.
    const auto edge_at = [&](double time) {
        Blade edge = blade.at(time);
        if (!body.feet.empty()) {
            edge.base = blade.motion.at(time).front().translation();
        }
        return edge;
    };
    Blade edge = edge_at(0);
    std::vector<Affine> pose = motion.at(0);
    for (std::size_t index = 0; index < intervals.size(); ++index) {
        Interval& interval = intervals[index];
        const Span span = interval.span = {times[index], times[index + 1]};
        const Blade last_edge = std::exchange(edge, edge_at(span.to));
        const std::vector<Affine> last_pose = std::exchange(pose, motion.at(span.to));
        const auto cut = std::partition_point(cuts.begin(), cuts.end(), [&](const Span& passed) {
            return passed.to <= span.from - step_margin;
        });
        if (cut != cuts.end() && cut->from < span.to) {
            continue;
        }
        const Vec3 carried = joints.empty()
                                 ? Vec3::Zero()
                                 : Vec3(pose.back().translation() - last_pose.back().translation());
        const auto speed = [&](const Vec3& from, const Vec3& to) {
            return distance(from + carried, to) / span.length();
        };
        interval.effort =
            mix(speed(last_edge.base, edge.base), speed(last_edge.tip, edge.tip), tip_share);
        interval.stir = std::abs(carried.y()) / span.length();
        for (std::size_t foot = 0; foot < body.feet.size(); ++foot) {
            // A planted foot is no stir, however fast the hips lunge over it.
            const Vec3 from = last_pose[foot].translation();
            const Vec3 to = pose[foot].translation();
            interval.stir += std::min(speed(from, to), distance(from, to) / span.length()) /
                             static_cast<double>(body.feet.size());
        }
        if (!body.feet.empty()) {
            interval.upright = (pose.back().linear() * up).normalized().y();
        }
    }
    return intervals;
}

/// Grows each burst outward from its peak, the strongest first. Returns them in order of time.
std::vector<Burst> find_bursts(std::span<const Interval> intervals, double least_peak) {
    std::vector<double> efforts(intervals.size());
    std::transform(intervals.begin(), intervals.end(), efforts.begin(),
                   [](const Interval& interval) { return interval.effort; });
    const std::ptrdiff_t count = std::ssize(efforts);
    std::vector<std::ptrdiff_t> by_effort(efforts.size());
    std::iota(by_effort.begin(), by_effort.end(), 0);
    std::stable_sort(by_effort.begin(), by_effort.end(),
                     [&](auto left, auto right) { return efforts[left] > efforts[right]; });
    std::vector<bool> taken(efforts.size());
    std::vector<Burst> bursts;
    for (const std::ptrdiff_t top : by_effort) {
        const double peak = efforts[top];
        if (taken[top] || peak < least_peak) {
            continue;
        }
        taken[top] = true;
        const auto grow = [&](std::ptrdiff_t step) {
            std::ptrdiff_t edge = top;
            for (std::ptrdiff_t next = top + step; next >= 0 && next < count; next += step) {
                const bool rises_again =
                    efforts[edge] < valley * peak && efforts[next] > efforts[edge];
                if (taken[next] || rises_again || efforts[next] < burst_edge * peak) {
                    break;
                }
                taken[next] = true;
                edge = next;
            }
            return edge;
        };
        std::ptrdiff_t first = grow(-1);
        // The frame in which a blade sets off from rest is slow only on average.
        if (first > 1 && !taken[first - 1] && efforts[first - 1] > burst_edge / 2 * peak &&
            efforts[first - 2] < burst_edge * efforts[first - 1]) {
            taken[--first] = true;
        }
        const std::ptrdiff_t last = grow(1);
        double surge = 0;
        for (std::ptrdiff_t index = std::max<std::ptrdiff_t>(first, 1); index <= top; ++index) {
            surge = std::max(surge, efforts[index] - efforts[index - 1]);
        }
        bursts.push_back(
            {{intervals.begin() + first, intervals.begin() + last + 1}, peak, peak * surge});
    }
    std::sort(bursts.begin(), bursts.end(), [](const Burst& left, const Burst& right) {
        return left.span().from < right.span().from;
    });
    return bursts;
}

/// Whether the arm makes this burst on purpose, from an upright body.
bool is_driven(const Burst& burst, const Body& body) {
    double stir = 0;
    double upright = 1;
    for (const Interval& interval : burst.intervals) {
        stir = std::max(stir, interval.stir);
        upright = std::min(upright, interval.upright);
    }
    // A blow is prepared. A short jerk with nothing before it is a flinch, or a dodge.
    const bool flinches =
        !body.feet.empty() && burst.span().from < opening && path_of(burst.intervals) < body.reach;
    return burst.peak - stir >= least_effort * body.reach && upright >= least_upright && !flinches;
}

/// Whether a burst only takes the blade to where a stronger one starts, or back from where one
/// ends. The blade may be held between the two for any time, so long as it goes nowhere else.
/// `serving` has the answer for each burst before this one.
bool serves_another(const std::vector<Burst>& bursts, const std::vector<bool>& serving) {
    const std::ptrdiff_t index = std::ssize(serving);
    const Burst& burst = bursts[index];
    const double path = path_of(burst.intervals);
    for (const std::ptrdiff_t step : {1, -1}) {
        double recovered = 0; // A recovery may come in several parts.
        for (std::ptrdiff_t other = index + step; other >= 0 && other < std::ssize(bursts);
             other += step) {
            const std::span<const Interval> early = bursts[std::min(index, other)].intervals;
            const std::span<const Interval> late = bursts[std::max(index, other)].intervals;
            if (path_of({early.data() + early.size(), late.data()}) - recovered > path) {
                break;
            }
            const Burst& strike = bursts[other];
            const bool serves = step > 0 ? burst.violence < hardest_wind_up * strike.violence
                                         : burst.violence < hardest_recovery * strike.violence &&
                                               path > quickest_recovery * burst.peak;
            if (serves && burst.peak < strike.peak &&
                path < longest_errand * path_of(strike.intervals)) {
                return true;
            }
            recovered += step < 0 && serving[other] ? path_of(strike.intervals) : 0;
        }
    }
    return false;
}

} // namespace

std::vector<Span> find_strikes(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                               const std::vector<Span>& cuts) {
    const BladeMotion blade = make_blade_motion(rig, clip, setup, no_node);
    std::optional<Body> body = find_body(rig, blade.bone);
    if (!body) {
        // With no arm to measure, the blade stands in for one of 0.5 to 1 m.
        const double reach = std::clamp(length_of(blade.at(0)), 0.5, 1.0);
        body = {carrier_of(rig, clip, blade.bone), {}, reach};
    }
    const std::vector<Interval> intervals =
        measure_effort(rig, clip, blade, *body, with_false_starts(blade, cuts));
    const std::vector<Burst> bursts = find_bursts(intervals, least_effort * body->reach);
    std::vector<Span> strikes;
    std::vector<bool> serving;
    for (const Burst& burst : bursts) {
        serving.push_back(serves_another(bursts, serving));
        if (is_driven(burst, *body) && !serving.back()) {
            const Span span = burst.span();
            constexpr double rounding = 0.01; // Milliseconds; 0.2 s must not become 0.201.
            strikes.push_back({std::floor(span.from * 1000 + rounding) / 1000,
                               std::ceil(span.to * 1000 - rounding) / 1000});
        }
    }
    return merge_spans(std::move(strikes));
}

} // namespace trailbake
