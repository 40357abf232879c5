#include "trailbake/trail/strikes.h"

#include <numeric>

// A wind-up can whip the tip round faster than the thrust that follows it, but only the strike
// drives the hand. So effort is mostly the speed of the blade's base. The clip is divided into
// bursts of effort, and each burst is judged by its peak and by its neighbours.

namespace trailbake {
namespace {

constexpr double tip_share = 0.1; ///< Of effort. Enough to notice a flick of the wrist.

/// Metres a second, for a blade of a metre or more. A walking arm reaches about 2.
constexpr double least_effort = 3.5;

// Shares of a burst's own peak.
constexpr double burst_edge = 0.2;
constexpr double valley = 0.4; ///< Below this, effort that rises again is another burst.

// Shares of the strongest peak, or of a neighbour's.
constexpr double surely_a_strike = 0.7;
constexpr double never_a_strike = 0.4;
constexpr double strongest_opening = 1.5;

/// A wind-up is followed by its strike within this many seconds.
constexpr double longest_pause = 0.6;
constexpr double opening = 0.05; ///< Seconds: the first frame or two of a clip.

struct Burst {
    Span span;
    double peak = 0;
};

/// The effort in each interval of `times`, less the steady travel of a character that runs.
std::vector<double> efforts_of(const BladeMotion& blade, const std::vector<double>& times,
                               const std::vector<Span>& cuts) {
    std::vector<Blade> moves;
    Vec3 travel = Vec3::Zero();
    Blade previous = blade.at(times.front());
    for (std::size_t index = 1; index < times.size(); ++index) {
        const Blade next = blade.at(times[index]);
        const auto cut = std::partition_point(cuts.begin(), cuts.end(), [&](const Span& span) {
            return span.to <= times[index - 1] - step_margin;
        });
        const bool jumps = cut != cuts.end() && cut->from < times[index];
        const Blade& from = jumps ? next : previous;
        moves.push_back({next.base - from.base, next.tip - from.tip, Vec3::Zero()});
        travel += moves.back().base;
        previous = next;
    }
    // A blade that only ends up elsewhere has not travelled: that is its strike.
    const double sweep =
        std::accumulate(moves.begin(), moves.end(), 0.0, [](double sum, const Blade& move) {
            return sum + (move.tip - move.base).norm();
        });
    const bool runs = travel.norm() > std::max(2 * length_of(previous), sweep / 2);
    const Vec3 velocity = runs ? Vec3(travel / times.back()) : Vec3::Zero();

    std::vector<double> efforts;
    efforts.reserve(moves.size());
    for (std::size_t index = 0; index < moves.size(); ++index) {
        const double seconds = times[index + 1] - times[index];
        efforts.push_back(mix(distance(moves[index].base / seconds, velocity),
                              distance(moves[index].tip / seconds, velocity), tip_share));
    }
    return efforts;
}

/// Grows each burst outward from its peak, the strongest first. Returns them in order of time.
std::vector<Burst> find_bursts(const std::vector<double>& times, const std::vector<double>& efforts,
                               double least_peak) {
    const auto count = static_cast<std::ptrdiff_t>(efforts.size());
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
        bursts.push_back({{times[grow(-1)], times[grow(1) + 1]}, peak});
    }
    std::sort(bursts.begin(), bursts.end(), [](const Burst& left, const Burst& right) {
        return left.span.from < right.span.from;
    });
    return bursts;
}

/// A middling burst may be the light hit of a combination, unless it leads into a stronger one, or
/// is the last of the clip.
bool is_strike(const std::vector<Burst>& bursts, std::size_t index, double strongest) {
    const Burst& burst = bursts[index];
    if (index + 1 == bursts.size()) {
        return burst.peak >= surely_a_strike * strongest;
    }
    // A burst that opens the clip and then pauses is a wind-up, even if it is a little the
    // stronger.
    const Burst& next = bursts[index + 1];
    const double pause = next.span.from - burst.span.to;
    const bool opens = burst.span.from < opening && pause > 0;
    const bool leads_in = pause <= longest_pause &&
                          burst.peak < (opens ? strongest_opening : surely_a_strike) * next.peak;
    return burst.peak >= never_a_strike * strongest && !leads_in;
}

} // namespace

std::vector<Span> find_strikes(const BladeMotion& blade, const std::vector<Span>& cuts) {
    // On the clip's own frames, but near 30 Hz: faster capture would add only its noise.
    const Motion& motion = blade.motion;
    const double rate = motion.frame_rate < 20
                            ? motion.frame_rate * std::ceil(20 / motion.frame_rate)
                            : motion.frame_rate / std::round(motion.frame_rate / 30);
    const std::vector<double> times = time_grid({0, motion.duration}, rate);
    const std::vector<double> efforts = efforts_of(blade, times, cuts);
    const double strongest = *std::max_element(efforts.begin(), efforts.end());
    if (strongest < least_effort * std::clamp(length_of(blade.at(0)), 0.5, 1.0)) {
        return {};
    }

    const std::vector<Burst> bursts = find_bursts(times, efforts, burst_edge * strongest);
    std::vector<Span> strikes;
    for (std::size_t index = 0; index < bursts.size(); ++index) {
        if (is_strike(bursts, index, strongest)) {
            const Span& span = bursts[index].span;
            constexpr double rounding = 0.01; // Milliseconds; 0.2 s must not become 0.201.
            strikes.push_back({std::floor(span.from * 1000 + rounding) / 1000,
                               std::ceil(span.to * 1000 - rounding) / 1000});
        }
    }
    return merge_spans(std::move(strikes));
}

} // namespace trailbake
