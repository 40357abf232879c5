#pragma once

#include "trailbake/skin/keying.h"

#include <deque>

namespace trailbake {

/// The normal equations of a least-squares spline through some rows, as the factor L of L L'.
struct NormalEquations {
    Eigen::Index first = 0; ///< The deformers before this one are held.
    std::vector<Vec4> band; ///< Up to a held tail: each diagonal, and the three entries before.
};

/// The deformers from `first` up to `end` are free.
/// Eigen has no banded Cholesky, and its dense one sums in blocks that depend on the cache.
inline NormalEquations factor_rows(std::span<const RowWeights> rows, std::size_t first,
                                   std::size_t end) {
    std::vector<Vec4> band(end, Vec4::Zero());
    for (const RowWeights& row : rows) {
        for (int point = 0; point < 4 && row.first + point < end; ++point) {
            for (int back = 0; back <= point; ++back) {
                band[row.first + point][back] += row.weights[point] * row.weights[point - back];
            }
        }
    }
    for (std::size_t row = first; row < end; ++row) {
        const auto reach = static_cast<int>(std::min<std::size_t>(row - first, 3));
        for (int back = reach; back >= 0; --back) {
            double& entry = band[row][back];
            for (int further = back + 1; further <= reach; ++further) {
                entry -= band[row][further] * band[row - back][further - back];
            }
            entry = back > 0 ? entry / band[row - back][0] : std::sqrt(entry);
        }
    }
    return {static_cast<Eigen::Index>(first), std::move(band)};
}

/// Solves in place, for a matrix with a column for each deformer. Those that are held get 0.
template <class Columns>
void solve(const NormalEquations& equations, Columns& columns) {
    const std::vector<Vec4>& band = equations.band;
    const Eigen::Index end = std::ssize(band);
    columns.leftCols(equations.first).setZero();
    columns.rightCols(columns.cols() - end).setZero();
    for (Eigen::Index row = equations.first; row < end; ++row) {
        for (int back = 1; back <= 3 && row - back >= equations.first; ++back) {
            columns.col(row) -= columns.col(row - back) * band[row][back];
        }
        columns.col(row) *= 1 / band[row][0];
    }
    for (Eigen::Index row = end; row-- > equations.first;) {
        for (int ahead = 1; ahead <= 3 && row + ahead < end; ++ahead) {
            columns.col(row) -= columns.col(row + ahead) * band[row + ahead][ahead];
        }
        columns.col(row) *= 1 / band[row][0];
    }
}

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
            pair.share = pair.step.dot(step) / pair.curvature;
            step -= pair.change * pair.share;
        }
        step = precondition(problem, step) * scale;
        for (auto pair = pairs.rbegin(); pair != pairs.rend(); ++pair) {
            step += pair->step * (pair->share - pair->change.dot(step) / pair->curvature);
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
        if (const double curvature = step.dot(change); curvature > 0) {
            scale = curvature / change.dot(precondition(problem, change));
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
