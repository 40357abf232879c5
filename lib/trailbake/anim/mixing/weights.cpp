#include "trailbake/anim/mixing/weights.h"

#include <memory>
#include <numeric>

namespace trailbake {
namespace {

/// The most that any share moves over a span between corners.
double weight_change(const Weights& weights, Span span) {
    // Just inside, because a step on an end belongs to the neighbour.
    const double inset = std::min(step_margin, span.length() / 4);
    const Shares early = weights.at(span.from + inset);
    const Shares middle = weights.at(mix(span.from, span.to, 0.5));
    const Shares late = weights.at(span.to - inset);
    double change = 0;
    for (std::size_t index = early.first; index < late.end(); ++index) {
        change = std::max(change, std::abs(middle[index] - early[index]) +
                                      std::abs(late[index] - middle[index]));
    }
    return change;
}

struct PhaseTable {
    Weights weights;
    std::vector<double> periods;
    std::vector<double> times;
    std::vector<double> phases;

    double period_at(double time) const {
        const Shares shares = weights.at(time);
        return std::inner_product(shares.values.begin(), shares.values.end(), periods.begin(), 0.0);
    }

    /// Two-point Gauss-Legendre quadrature from a knot. It reads neither end, where a step may be.
    double phase_after(std::size_t knot, double time) const {
        const double half = (time - times[knot]) / 2;
        const double middle = times[knot] + half;
        const double spread = half / std::sqrt(3.0);
        return phases[knot] + half / period_at(middle - spread) + half / period_at(middle + spread);
    }

    /// Newton's method. Between knots the rate is nearly constant, so few rounds reach rounding.
    double time_of(double phase) const {
        constexpr int rounds = 4;
        const KeyPosition position = locate(phases, phase);
        double time = mix(times[position.index], times[position.next], position.fraction);
        for (int round = 0; round < rounds; ++round) {
            time += (phase - phase_after(position.index, time)) * period_at(time);
        }
        return time;
    }
};

} // namespace

bool has_weight_at(const Weights& weights, std::size_t clip, double time) {
    return weights.at(time - step_margin)[clip] > 0 || weights.at(time + step_margin)[clip] > 0;
}

Weights curve_weights(const Curve& curve) {
    Weights weights{.corners = {0}};
    for (std::size_t key = 0; key < curve.keys.size(); ++key) {
        if (curve.keys[key] <= 0) {
            continue;
        }
        weights.corners.push_back(curve.keys[key]);
        if (key > 0 && saturate(curve.values[key]) != saturate(curve.values[key - 1]) &&
            (curve.easing == Easing::step || curve.keys[key] - curve.keys[key - 1] < step_margin)) {
            weights.steps.push_back(curve.keys[key]);
        }
    }
    weights.at = [shared = std::make_shared<const Curve>(curve)](double time) {
        const double share = saturate(value_at(*shared, time));
        return Shares{{1 - share, share}};
    };
    return weights;
}

std::vector<double> weight_knots(const Weights& weights, double end, double rate,
                                 double largest_change) {
    const std::span<const double> inside = times_within(weights.corners, {0, end});
    std::vector<double> corners(inside.begin(), inside.end());
    if (corners.back() < end) {
        corners.push_back(end);
    }
    std::vector<double> knots{0};
    for (std::size_t index = 1; index < corners.size(); ++index) {
        const Span span{corners[index - 1], corners[index]};
        if (const double change = weight_change(weights, span); change > 0) {
            const double pieces =
                std::round(std::max(span.length() * rate, change / largest_change));
            for (int piece = 1; piece < pieces; ++piece) {
                knots.push_back(mix(span.from, span.to, piece / pieces));
            }
        }
        knots.push_back(span.to);
    }
    return knots;
}

std::vector<double> integration_knots(const Weights& weights, double end) {
    // These keep a root's path within 0.1 mm over a change from a walk to a run, slow or sudden.
    constexpr double rate = 240;
    constexpr double largest_change = 1.0 / 32;
    return weight_knots(weights, end, rate, largest_change);
}

Clock phase_clock(const Weights& weights, const std::vector<double>& periods, double end) {
    const auto table = std::make_shared<PhaseTable>(
        PhaseTable{weights, periods, integration_knots(weights, end), {0}});
    table->phases.reserve(table->times.size());
    for (std::size_t knot = 1; knot < table->times.size(); ++knot) {
        table->phases.push_back(table->phase_after(knot - 1, table->times[knot]));
    }
    return {
        [table](double time) { return table->phase_after(locate(table->times, time).index, time); },
        [table](double phase) { return table->time_of(phase); }};
}

} // namespace trailbake
