#pragma once

#include "trailbake/core/math.h"

#include <deque>

namespace trailbake {

/// Limited-memory BFGS with a backtracking line search: Nocedal and Wright, "Numerical
/// Optimization", algorithm 7.4. It takes at most `steps` steps from `point`, gives the last value,
/// and needs
///
///   evaluate(problem, point)      a value with `cost`, `gradient` and `is_good_enough`
///   moved(problem, point, step)   the point that lies a step away
///   precondition(problem, slope)  an estimate of the inverse Hessian times `slope`
template <class Problem, class Point>
auto minimise(const Problem& problem, Point& point, int steps) {
    using Vector = Eigen::VectorXd;
    struct Pair {
        Vector step;
        Vector change; ///< Of the gradient.
        double curvature = 0;
        double share = 0;
    };
    constexpr std::size_t remembered = 6;
    constexpr int most_trials = 6;
    constexpr double least_gain = 0.01; // Of the cost, in one step.
    std::deque<Pair> pairs;             // The newest is first.
    double scale = 1;
    auto here = evaluate(problem, point);
    for (; steps > 0 && !here.is_good_enough; --steps) {
        Vector step = -here.gradient;
        for (Pair& pair : pairs) {
            pair.share = dot(pair.step, step) / pair.curvature;
            step -= pair.change * pair.share;
        }
        step = precondition(problem, step) * scale;
        for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair) {
            step += pair->step * (pair->share - dot(pair->change, step) / pair->curvature);
        }
        Point next = moved(problem, point, step);
        auto there = evaluate(problem, next);
        for (int trial = 1; !(there.cost < here.cost); ++trial) {
            if (trial == most_trials) {
                return here;
            }
            step /= 4;
            next = moved(problem, point, step);
            there = evaluate(problem, next);
        }
        Vector change = there.gradient - here.gradient;
        if (const double curvature = dot(step, change); curvature > 0) {
            scale = curvature / dot(change, precondition(problem, change));
            pairs.push_front({std::move(step), std::move(change), curvature});
            pairs.resize(std::min(pairs.size(), remembered));
        }
        const bool has_stalled = there.cost > (1 - least_gain) * here.cost;
        point = std::move(next);
        here = std::move(there);
        if (has_stalled) {
            break;
        }
    }
    return here;
}

} // namespace trailbake
