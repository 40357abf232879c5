#include "review/strips.h"
#include "trailbake/review/diff/nearest.h"

#include <random>

namespace trailbake::test {

TEST_CASE("the distance to a triangle is to its face, edge or corner", "[review]") {
    const auto from = [](const Vec3& point) {
        return distance_to_triangle(point, {0, 0, 0}, {4, 0, 0}, {0, 4, 0});
    };
    CHECK(from({1, 1, 2}) == 2);
    CHECK(from({2, -3, 4}) == 5);
    CHECK(from({7, -4, 0}) == 5);
    CHECK(distance_to_triangle({0, 3, 4}, Vec3::Zero(), Vec3::Zero(), Vec3::Zero()) == 5);
}

TEST_CASE("the tree finds what a search of every triangle finds", "[review]") {
    const Mesh mesh = make_strip(400, [](double u, double v) {
                          return Vec3(std::cos(40 * u), std::sin(27 * u), u + v / 10);
                      }).mesh;
    const auto feature_at = [](const Vec3& position) {
        Feature feature = Feature::Zero();
        feature.head<3>() = position;
        return feature;
    };
    std::vector<Feature> features(mesh.positions.size());
    std::transform(mesh.positions.begin(), mesh.positions.end(), features.begin(), feature_at);
    const TriangleTree tree = make_triangle_tree(features, mesh.indices);

    std::mt19937 random(1);
    for (int round = 0; round < 50; ++round) {
        Vec3 point;
        for (double& coordinate : point) {
            coordinate = static_cast<double>(random() % 2001) / 1000 - 1;
        }
        double nearest = 10;
        for (const std::array<std::uint32_t, 3>& corners : tree.triangles) {
            nearest = std::min(nearest, distance_to_triangle(point, mesh.positions[corners[0]],
                                                             mesh.positions[corners[1]],
                                                             mesh.positions[corners[2]]));
        }
        const Spot spot = nearest_spot(tree, feature_at(point));
        CHECK(std::abs(distance(point, value_at(mesh.positions, spot)) - nearest) < 1e-9);
    }
}

} // namespace trailbake::test
