#pragma once

#include "trailbake/core/time.h"

// Adaptive sampling, in two stages. `probe` follows a function much more closely than the
// tolerance asks. `choose_keys` then keeps as few of the probes as hold the tolerance.
//
// Both take `error(from, to, fraction, actual)`: how far `actual` lies from the value that a
// player shows `fraction` of the way between the keys `from` and `to`.

namespace trailbake {

enum class Mark {
    smooth,
    corner,  ///< The slope may change here, so a key here is worth more than one nearby.
    required ///< Always becomes a key.
};

struct Break {
    double time = 0;
    Mark mark = Mark::corner;
};

template <class Value>
struct Probe {
    double time = 0;
    Value value;
    Mark mark = Mark::smooth;
};

/// The ends of `span`, and the times within it: sorted, and far enough apart to differ as floats.
std::vector<Break> make_breaks(Span span, std::vector<double> corners,
                               std::vector<double> required = {});

/// The error of straight lines between keys, for a type with `mix` and `distance`.
struct LinearError {
    template <class Value>
    double operator()(const Value& from, const Value& to, double fraction,
                      const Value& actual) const {
        return distance(mix(from, to, fraction), actual);
    }
};

/// Straight lines between probes stay within this share of the tolerance on a smooth path.
constexpr double probe_share = 1.0 / 16;

/// With its three inner probes, an interval of this many seconds cannot hide a swing.
constexpr double longest_probe_interval = 1.0 / 15;

namespace detail {

double smallest_key_gap(Span span);
void check_probe_count(std::size_t count);

/// Appends the probes between `from` and `to`. A chord's error falls with the square of its
/// length, so where the whole chord holds the tolerance its quarters hold `probe_share` of it.
template <class Value, class At, class ErrorOf>
void refine(std::vector<Probe<Value>>& probes, const Probe<Value>& from, const Probe<Value>& middle,
            const Probe<Value>& to, const At& at, const ErrorOf& error, double tolerance,
            double smallest_gap) {
    const double quarter = (to.time - from.time) / 4;
    if (quarter < smallest_gap) {
        probes.push_back(middle);
        return;
    }
    const Probe<Value> early{from.time + quarter, at(from.time + quarter)};
    const Probe<Value> late{to.time - quarter, at(to.time - quarter)};
    // The halves are tested too, to find a corner or a step that no break announced. On a smooth
    // path a half has a quarter of the whole's error, so 0.3 refines no further there.
    const double half_tolerance = tolerance * 0.3;
    if (error(from.value, to.value, 0.5, middle.value) > tolerance ||
        error(from.value, middle.value, 0.5, early.value) > half_tolerance ||
        error(middle.value, to.value, 0.5, late.value) > half_tolerance) {
        refine(probes, from, early, middle, at, error, tolerance, smallest_gap);
        probes.push_back(middle);
        refine(probes, middle, late, to, at, error, tolerance, smallest_gap);
    } else {
        append(probes, {early, middle, late});
        check_probe_count(probes.size());
    }
}

/// Appends as few of `candidates` after the first as let `holds(key, next_key)` be true
/// throughout. Neighbours are joined whether they hold or not.
template <class Holds>
void reach_greedily(std::vector<std::size_t>& keys, std::span<const std::size_t> candidates,
                    const Holds& holds) {
    for (std::size_t start = 0; start + 1 < candidates.size();) {
        std::size_t good = start + 1;
        std::size_t bad = candidates.size();
        bool bracketed = false;
        while (good + 1 < bad) {
            const std::size_t trial =
                bracketed ? (good + bad) / 2 : std::min(good + (good - start), bad - 1);
            if (holds(candidates[start], candidates[trial])) {
                good = trial;
            } else {
                bad = trial;
                bracketed = true;
            }
        }
        keys.push_back(candidates[good]);
        start = good;
    }
}

} // namespace detail

/// Probes `at(time)` on every break, and between them as closely as the function bends.
template <class At, class ErrorOf = LinearError>
auto probe(std::span<const Break> breaks, const At& at, double tolerance, const ErrorOf& error = {},
           double longest_interval = longest_probe_interval) {
    using Point = Probe<decltype(at(0.0))>;
    const double smallest_gap = detail::smallest_key_gap({breaks.front().time, breaks.back().time});
    std::vector<Point> probes{{breaks.front().time, at(breaks.front().time), breaks.front().mark}};
    for (std::size_t index = 1; index < breaks.size(); ++index) {
        const Span span{breaks[index - 1].time, breaks[index].time};
        const double pieces = std::ceil(span.length() / longest_interval);
        for (int piece = 1; piece <= pieces; ++piece) {
            const bool last = piece == pieces;
            const double time = last ? span.to : mix(span.from, span.to, piece / pieces);
            const Point from = probes.back();
            const Point to{time, at(time), last ? breaks[index].mark : Mark::smooth};
            if (time - from.time >= 2 * smallest_gap) {
                const double half = (from.time + time) / 2;
                detail::refine(probes, from, Point{half, at(half)}, to, at, error, tolerance,
                               smallest_gap);
            }
            probes.push_back(to);
        }
    }
    return probes;
}

/// The probes to keep: the ends, the required ones, each corner that a straight line cannot skip,
/// and between those as few as hold `tolerance`.
template <class Value, class ErrorOf = LinearError>
std::vector<Probe<Value>> choose_keys(const std::vector<Probe<Value>>& probes, double tolerance,
                                      const ErrorOf& error = {}) {
    // The path strays from the probes too, so leave room for that.
    const double allowed = tolerance * (1 - 1.5 * probe_share);
    const auto holds = [&](std::size_t first, std::size_t last) {
        const Probe<Value>& from = probes[first];
        const Probe<Value>& to = probes[last];
        for (std::size_t index = first + 1; index < last; ++index) {
            const double fraction = (probes[index].time - from.time) / (to.time - from.time);
            if (probes[index].mark == Mark::required ||
                error(from.value, to.value, fraction, probes[index].value) > allowed) {
                return false;
            }
        }
        return true;
    };

    const std::vector<std::size_t> all = tabulate(probes.size(), std::identity());
    const std::vector<std::size_t> corners = filtered(all, [&](std::size_t index) {
        return probes[index].mark != Mark::smooth || index == 0 || index + 1 == probes.size();
    });
    std::vector<std::size_t> kept_corners{0};
    detail::reach_greedily(kept_corners, corners, holds);

    std::vector<std::size_t> kept{0};
    for (std::size_t index = 1; index < kept_corners.size(); ++index) {
        const std::size_t first = kept_corners[index - 1];
        const std::size_t last = kept_corners[index];
        if (holds(first, last)) {
            kept.push_back(last);
        } else {
            detail::reach_greedily(kept, std::span(all).subspan(first, last - first + 1), holds);
        }
    }
    return mapped(kept, [&](std::size_t index) { return probes[index]; });
}

/// Keys that follow `at(time)` within `tolerance`.
template <class At, class ErrorOf = LinearError>
auto fit_keys(std::span<const Break> breaks, const At& at, double tolerance,
              const ErrorOf& error = {}, double longest_interval = longest_probe_interval) {
    return choose_keys(probe(breaks, at, tolerance, error, longest_interval), tolerance, error);
}

/// A tolerance this many times the user's leaves only the keys that are required.
constexpr double loosest_factor = 1e6;

/// The `fit(tolerance)` of at most `most` items with the smallest tolerance, found by bisection to
/// the ratio `close_enough`. If even the fit at `loose_enough` has more, it returns that.
template <class Fit>
auto tightest_fit(std::size_t most, double too_tight, double loose_enough, double close_enough,
                  const Fit& fit) {
    auto best = fit(loose_enough);
    while (best.size() <= most && loose_enough > too_tight * close_enough) {
        const double middle = std::sqrt(too_tight * loose_enough);
        if (auto trial = fit(middle); trial.size() > most) {
            too_tight = middle;
        } else {
            loose_enough = middle;
            best = std::move(trial);
        }
    }
    return best;
}

/// The index of the last probe at or before `time`, or 0.
template <class Value>
std::size_t probe_before(const std::vector<Probe<Value>>& probes, double time) {
    const auto next =
        std::ranges::upper_bound(probes.begin() + 1, probes.end(), time, {}, &Probe<Value>::time);
    return static_cast<std::size_t>(next - probes.begin()) - 1;
}

/// Joins probes or keys by `mix`. The ends hold.
template <class Value>
Value value_at(const std::vector<Probe<Value>>& probes, double time) {
    const std::size_t index = probe_before(probes, time);
    const Probe<Value>& from = probes[index];
    if (time <= from.time || index + 1 == probes.size()) {
        return from.value;
    }
    const Probe<Value>& to = probes[index + 1];
    return mix(from.value, to.value, (time - from.time) / (to.time - from.time));
}

} // namespace trailbake
