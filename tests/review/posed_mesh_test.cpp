#include "review/strips.h"
#include "trailbake/review/diff/compare.h"

#include <random>

namespace trailbake::test {
namespace {

double distance_to_corners(const Vec3& point, const std::vector<Vec3>& corners) {
    Mesh triangle{corners};
    triangle.indices = {0, 1, 2};
    std::size_t hint = 0;
    return distance_to(make_posed_mesh(triangle), point, 0, hint);
}

} // namespace

TEST_CASE("the distance to a triangle is to its face, edge or corner", "[review]") {
    const std::vector<Vec3> corners{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};
    CHECK(distance_to_corners({1, 1, 2}, corners) == 2);
    CHECK(distance_to_corners({2, -3, 4}, corners) == 5);
    CHECK(distance_to_corners({7, -4, 0}, corners) == 5);
    CHECK(distance_to_corners({0, 3, 4}, std::vector<Vec3>(3, Vec3::Zero())) == 5);
}

TEST_CASE("a search from any triangle finds what trying every triangle finds", "[review]") {
    std::mt19937 random(1);
    for (int spans = 1; spans < 80; ++spans) {
        const Mesh mesh = make_strip(spans, [](double u, double v) {
                              return Vec3(std::cos(40 * u), std::sin(27 * u), u + v / 10);
                          }).mesh;
        const PosedMesh posed = make_posed_mesh(mesh);
        Vec3 point;
        for (double& coordinate : point) {
            coordinate = random_signed(random);
        }
        double nearest = 10;
        for (const auto& [first, second, third] : posed.triangles) {
            nearest = std::min(
                nearest, distance_to_corners(point, {mesh.positions[first], mesh.positions[second],
                                                     mesh.positions[third]}));
        }
        std::size_t hint = random() % posed.triangles.size();
        std::size_t visits = 0;
        const auto count_and_refuse = [&](const Spot&) {
            ++visits;
            return false;
        };
        CHECK_FALSE(any_within(posed, point, 10, hint, count_and_refuse));
        CHECK(visits == posed.triangles.size());
        CHECK(distance_to(posed, point, 0, hint) == nearest);
    }
}

} // namespace trailbake::test
