#include "support/test.h"

#include "trailbake/curve/frames.h"

using namespace trailbake;

namespace {

/// The error in the last normal, after one turn of the helix (cos t, sin t, t / 2) in even steps.
double helix_frame_error(int steps) {
    constexpr double rise = 0.5;
    const double speed = std::sqrt(1 + rise * rise);
    std::vector<Station> stations;
    for (int step = 0; step <= steps; ++step) {
        const double t = 2 * test::pi * step / steps;
        stations.push_back({Vec3(std::cos(t), std::sin(t), rise * t),
                            Vec3(-std::sin(t), std::cos(t), rise) / speed});
    }
    const Vec3 principal = -Vec3::UnitX();
    minimise_rotation(stations, principal);
    // The exact frame lags Frenet's by the torsion times the length.
    const Vec3 exact =
        Eigen::AngleAxisd(-2 * test::pi * rise / speed, stations.back().tangent) * principal;
    return angle_between(stations.back().normal, exact);
}

} // namespace

TEST_CASE("rotation-minimising frames converge at fourth order on a helix", "[curve]") {
    for (const int steps : {16, 32, 64}) {
        const double order = std::log2(helix_frame_error(steps) / helix_frame_error(2 * steps));
        CHECK(std::abs(order - 4) < 0.1);
    }
}

TEST_CASE("a facing curve turns over in a vertical loop and does not twist", "[curve]") {
    std::vector<Station> stations;
    for (int step = 0; step <= 40; ++step) {
        const double t = 2 * test::pi * step / 40;
        stations.push_back({Vec3(std::sin(t), -std::cos(t), 0), Vec3(std::cos(t), std::sin(t), 0)});
    }
    face_toward(stations, Vec3::UnitY(), Vec3::UnitY(), 1);
    for (const Station& station : stations) {
        CHECK(distance(station.normal, -station.position) < 1e-9);
    }
}

TEST_CASE("the fitted plane is the points' own, and faces +Z for a line", "[curve]") {
    const std::vector<Vec3> plan{{0, 5, 0}, {1, 5, 0}, {3, 5, 2}};
    CHECK(distance(plane_normal(plan), Vec3::UnitY()) < 1e-9);
    const std::vector<Vec3> line{{0, 0, 0}, {1, 2, 0}};
    CHECK(distance(plane_normal(line), Vec3::UnitZ()) < 1e-9);
}
