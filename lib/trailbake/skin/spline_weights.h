#pragma once

#include "trailbake/core/math.h"

#include <span>
#include <vector>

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

RowWeights row_weights(double place, std::size_t deformers);

/// The place that a deformer stands for: its Greville abscissa.
double deformer_place(std::size_t deformer, std::size_t deformers);

/// The normal equations of a least-squares spline through some rows, as the factor L of L L'.
struct NormalEquations {
    Eigen::Index first = 0; ///< The deformers before this one are held.
    std::vector<Vec4> band; ///< For each deformer, its diagonal and the three entries before.
};

NormalEquations factor_rows(std::span<const RowWeights> rows, std::size_t deformers,
                            std::size_t first);

/// Solves in place, for a matrix with a column for each deformer. Those that are held get 0.
template <class Columns>
void solve(const NormalEquations& equations, Columns& columns) {
    const std::vector<Vec4>& band = equations.band;
    columns.leftCols(equations.first).setZero();
    for (Eigen::Index row = equations.first; row < columns.cols(); ++row) {
        for (int back = 1; back <= 3 && row - back >= equations.first; ++back) {
            columns.col(row) -= columns.col(row - back) * band[row][back];
        }
        columns.col(row) *= 1 / band[row][0];
    }
    for (Eigen::Index row = columns.cols(); row-- > equations.first;) {
        for (int ahead = 1; ahead <= 3 && row + ahead < columns.cols(); ++ahead) {
            columns.col(row) -= columns.col(row + ahead) * band[row + ahead][ahead];
        }
        columns.col(row) *= 1 / band[row][0];
    }
}

} // namespace trailbake
