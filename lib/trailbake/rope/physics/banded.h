#pragma once

#include "trailbake/core/math.h"

#include <array>

namespace trailbake::rope {

/// The equations of a chain's particles, each of which pulls on the two at either side of it. They
/// are positive definite. Eigen has no banded solver.
struct Banded {
    static constexpr std::size_t width = 6;
    /// For each coordinate: the diagonal, and the entries to the right of it. Spare rows at the end
    /// save the loops their tests.
    std::vector<std::array<double, width + 1>> rows;
    std::vector<double> values;

    explicit Banded(std::size_t particles) : rows(3 * particles + width), values(rows.size()) {}

    auto value(std::size_t particle) { return Eigen::Map<Vec3>(&values[3 * particle]); }

    /// Couples a particle with the one `ahead` of it, alike on each axis.
    void add(std::size_t particle, std::size_t ahead, double stiffness) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            rows[3 * particle + axis][3 * ahead] += stiffness;
        }
    }

    /// A spring on a weighted sum of a particle and the next, which pushes that with `force`.
    void add_spring(std::size_t first, const Vec2& weights, const Mat3& stiffness,
                    const Vec3& force) {
        for (int axis = 0; axis < 3; ++axis) {
            auto& row = rows[3 * first + axis];
            auto& next = rows[3 * first + 3 + axis];
            for (int other = 0; other < 3; ++other) {
                row[3 + other - axis] += weights[0] * weights[1] * stiffness(axis, other);
            }
            for (int other = axis; other < 3; ++other) {
                row[other - axis] += weights[0] * weights[0] * stiffness(axis, other);
                next[other - axis] += weights[1] * weights[1] * stiffness(axis, other);
            }
        }
        value(first) += force * weights[0];
        value(first + 1) += force * weights[1];
    }

    /// By Gaussian elimination. `values` is then the solution.
    void solve() {
        const std::size_t count = rows.size() - width;
        for (std::size_t index = 0; index < count; ++index) {
            const auto row = rows[index];
            const double inverse = 1 / row[0];
            const double own = values[index];
            for (std::size_t below = 1; below <= width; ++below) {
                const double factor = rows[index][below] = row[below] * inverse;
                for (std::size_t column = below; column <= width; ++column) {
                    rows[index + below][column - below] -= factor * row[column];
                }
                values[index + below] -= factor * own;
            }
            values[index] = own * inverse;
        }
        for (std::size_t index = count; index-- > 0;) {
            double rest = values[index];
            for (std::size_t below = width; below > 0; --below) {
                rest -= rows[index][below] * values[index + below];
            }
            values[index] = rest;
        }
    }
};

} // namespace trailbake::rope
