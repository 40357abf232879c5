#pragma once

#include "trailbake/core/math.h"

#include <span>

// The joints that hold a strip's rows, its deformers, are the control points of a cubic B-spline
// over place. Its weights are positive, sum to 1 and touch four points, which is what glTF skinning
// allows. So an engine's own skinning draws many smooth rows from few joints.
//
// The knots are even, and clamped: place 0 follows the first deformer alone, and place 1 the last.

namespace trailbake {

constexpr std::size_t fewest_deformers = 4;

/// The weights of four deformers in a row.
struct RowWeights {
    std::size_t first = 0;
    Vec4 weights = Vec4::UnitX();
};

/// With `is_linear` the spline has the degree 1, and passes through its deformers.
RowWeights row_weights(double place, std::size_t deformers, bool is_linear = false);

/// The place that a deformer stands for: its Greville abscissa.
double deformer_place(std::size_t deformer, std::size_t deformers, bool is_linear = false);

/// The normal equations of a least-squares spline through some rows, as the factor L of L L'.
struct NormalEquations {
    Eigen::Index first = 0; ///< The deformers before this one are held.
    std::vector<Vec4> band; ///< Up to a held tail: each diagonal, and the three entries before.
};

/// The deformers from `first` up to `end` are free.
NormalEquations factor_rows(std::span<const RowWeights> rows, std::size_t first, std::size_t end);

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

} // namespace trailbake
