#pragma once

#include "trailbake/core/math.h"

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace trailbake {

/// A point of a mesh, as a mix of the corners of one triangle.
struct Spot {
    std::array<std::uint32_t, 3> vertices{};
    Vec3 weights = Vec3::UnitX();
    /// The triangle's number in the mesh, if the spot was found by a search.
    std::optional<std::size_t> triangle;
};

template <class Value>
Value value_at(const std::vector<Value>& values, const Spot& spot) {
    return values[spot.vertices[0]] * spot.weights[0] + values[spot.vertices[1]] * spot.weights[1] +
           values[spot.vertices[2]] * spot.weights[2];
}

/// All that tells one vertex from another, each part scaled by how much it should count:
/// position, UV, birth time, and which connected piece of the mesh it is on.
using Feature = Eigen::Matrix<double, 7, 1>;

/// A bounding volume hierarchy over triangles in the space of features.
struct TriangleTree {
    struct Branch {
        Eigen::AlignedBox<double, Feature::SizeAtCompileTime> box;
        std::size_t first = 0; ///< Its range of `order`.
        std::size_t end = 0;
        std::size_t children = 0; ///< The first of two, side by side; 0 for a leaf.
    };

    std::vector<Feature> features; ///< Of each vertex.
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::vector<std::size_t> order; ///< Of `triangles`, so that each branch has a range.
    std::vector<Branch> branches;
};

double distance_to_triangle(const Vec3& point, const Vec3& first, const Vec3& second,
                            const Vec3& third);

/// `indices` holds at least one triangle.
TriangleTree make_triangle_tree(std::vector<Feature> features,
                                const std::vector<std::uint32_t>& indices);

/// The spot nearest to `feature`. Where hundreds of layers lie about as near, it is one of them.
Spot nearest_spot(const TriangleTree& tree, const Feature& feature);

} // namespace trailbake
