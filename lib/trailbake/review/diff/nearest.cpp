#include "trailbake/review/diff/nearest.h"

#include <limits>
#include <numeric>

namespace trailbake {
namespace {

using Corners = std::array<std::uint32_t, 3>;
using FeatureBox = decltype(TriangleTree::Branch::box);

FeatureBox triangle_box(const TriangleTree& tree, const Corners& corners) {
    FeatureBox box(tree.features[corners[0]]);
    return box.extend(tree.features[corners[1]]).extend(tree.features[corners[2]]);
}

/// Sets the branch's box, and returns the axis along which its triangles overlap least. The
/// longest axis would not do: every tile of an atlas spans the same UVs.
Eigen::Index measure_branch(const TriangleTree& tree, TriangleTree::Branch& branch) {
    Feature total_size = Feature::Zero();
    for (std::size_t index = branch.first; index < branch.end; ++index) {
        const FeatureBox box = triangle_box(tree, tree.triangles[tree.order[index]]);
        branch.box.extend(box);
        total_size += box.sizes();
    }
    Eigen::Index axis = 0;
    constexpr double flat = 1e-12;
    (branch.box.sizes().array() / (total_size.array() + flat)).maxCoeff(&axis);
    return axis;
}

/// The weights of the point of a triangle that is nearest to the origin.
template <class Point>
Vec3 nearest_weights(const std::array<Point, 3>& corners) {
    // Gram-Schmidt keeps its precision in a triangle a million times longer than it is high.
    const Point side = corners[1] - corners[0];
    const Point other = corners[2] - corners[0];
    const double length = side.squaredNorm();
    const double shear = length > 0 ? side.dot(other) / length : 0;
    const Point height = other - side * shear;
    if (length > 0 && height.squaredNorm() > 0) {
        const double third = -corners[0].dot(height) / height.squaredNorm();
        const double second = -corners[0].dot(side) / length - shear * third;
        if (second >= 0 && third >= 0 && second + third <= 1) {
            return {1 - second - third, second, third};
        }
    }
    Vec3 weights = Vec3::UnitX();
    double nearest = std::numeric_limits<double>::infinity();
    for (int from = 0; from < 3; ++from) {
        const int to = (from + 1) % 3;
        const Point edge = corners[to] - corners[from];
        const double fraction =
            edge.squaredNorm() > 0 ? saturate(-corners[from].dot(edge) / edge.squaredNorm()) : 0;
        if (const double gap = (corners[from] + edge * fraction).squaredNorm(); gap < nearest) {
            nearest = gap;
            weights = Vec3::Unit(from) * (1 - fraction) + Vec3::Unit(to) * fraction;
        }
    }
    return weights;
}

struct SpotSearch {
    const TriangleTree& tree;
    const Feature& feature;
    Spot best;
    double squared_gap = std::numeric_limits<double>::infinity();
    /// Keeps the time linear for a trail that goes round one circle a thousand times.
    int leaves_left = 64;
};

void search_branch(SpotSearch& search, const TriangleTree::Branch& branch) {
    const TriangleTree& tree = search.tree;
    if (branch.children == 0) {
        --search.leaves_left;
        for (std::size_t index = branch.first; index < branch.end; ++index) {
            const Corners& corners = tree.triangles[tree.order[index]];
            const Spot spot{corners,
                            nearest_weights<Feature>({tree.features[corners[0]] - search.feature,
                                                      tree.features[corners[1]] - search.feature,
                                                      tree.features[corners[2]] - search.feature}),
                            tree.order[index]};
            const double gap = (value_at(tree.features, spot) - search.feature).squaredNorm();
            if (gap < search.squared_gap) {
                search.squared_gap = gap;
                search.best = spot;
            }
        }
        return;
    }
    const std::array gaps{
        tree.branches[branch.children].box.squaredExteriorDistance(search.feature),
        tree.branches[branch.children + 1].box.squaredExteriorDistance(search.feature)};
    const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    for (const std::size_t child : {nearer, 1 - nearer}) {
        if (gaps[child] < search.squared_gap && search.leaves_left > 0) {
            search_branch(search, tree.branches[branch.children + child]);
        }
    }
}

} // namespace

double distance_to_triangle(const Vec3& point, const Vec3& first, const Vec3& second,
                            const Vec3& third) {
    const Vec3 weights = nearest_weights<Vec3>({first - point, second - point, third - point});
    return distance(point, first * weights[0] + second * weights[1] + third * weights[2]);
}

TriangleTree make_triangle_tree(std::vector<Feature> features,
                                const std::vector<std::uint32_t>& indices) {
    TriangleTree tree{std::move(features)};
    tree.triangles.reserve(indices.size() / 3);
    for (std::size_t first = 0; first < indices.size(); first += 3) {
        tree.triangles.push_back({indices[first], indices[first + 1], indices[first + 2]});
    }
    tree.order.resize(tree.triangles.size());
    std::iota(tree.order.begin(), tree.order.end(), 0);
    tree.branches.push_back({FeatureBox(), 0, tree.triangles.size()});
    for (std::size_t index = 0; index < tree.branches.size(); ++index) {
        const Eigen::Index axis = measure_branch(tree, tree.branches[index]);
        const std::size_t first = tree.branches[index].first;
        const std::size_t end = tree.branches[index].end;
        constexpr std::size_t leaf_size = 8;
        if (end - first <= leaf_size) {
            continue;
        }
        const auto place = [&](std::size_t triangle) {
            const Corners& corners = tree.triangles[triangle];
            return tree.features[corners[0]][axis] + tree.features[corners[1]][axis] +
                   tree.features[corners[2]][axis];
        };
        const std::size_t middle = (first + end) / 2;
        std::size_t* order = tree.order.data();
        std::nth_element(
            order + first, order + middle, order + end,
            [&](std::size_t left, std::size_t right) { return place(left) < place(right); });
        tree.branches[index].children = tree.branches.size();
        tree.branches.push_back({FeatureBox(), first, middle});
        tree.branches.push_back({FeatureBox(), middle, end});
    }
    return tree;
}

Spot nearest_spot(const TriangleTree& tree, const Feature& feature) {
    SpotSearch search{tree, feature};
    search_branch(search, tree.branches.front());
    return search.best;
}

} // namespace trailbake
