#pragma once

#include "trailbake/core/math.h"

namespace trailbake::rope {

/// The equations of a chain's particles, each of which pulls on the two at either side of it.
struct Equations {
    std::vector<std::array<double, 7>> rows; ///< For each coordinate, as solve_banded has them.
    std::vector<double> values;

    explicit Equations(std::size_t particles) : rows(3 * particles), values(rows.size()) {}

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
};

} // namespace trailbake::rope
