#pragma once

#include <array>
#include <span>

namespace trailbake {

/// Solves a positive definite system by Gaussian elimination, and spoils its `rows`: each has its
/// diagonal, and the entries to the right. `value(row)` refers to a number or a vector, and is then
/// the solution. Eigen has no banded solver, and its dense one sums in blocks that fit the cache.
template <std::size_t Size, class ValueAt>
void solve_banded(std::span<std::array<double, Size>> rows, const ValueAt& value) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const std::array<double, Size> row = rows[index];
        const double inverse = 1 / row[0];
        for (std::size_t below = 1; below < Size && index + below < rows.size(); ++below) {
            const double factor = rows[index][below] = row[below] * inverse;
            for (std::size_t column = below; column < Size; ++column) {
                rows[index + below][column - below] -= factor * row[column];
            }
            value(index + below) -= factor * value(index);
        }
        value(index) *= inverse;
    }
    for (std::size_t index = rows.size(); index-- > 0;) {
        for (std::size_t below = Size - 1; below > 0; --below) {
            if (index + below < rows.size()) {
                value(index) -= rows[index][below] * value(index + below);
            }
        }
    }
}

} // namespace trailbake
