#include "support/test.h"
#include "trailbake/curve/smoothing.h"

namespace trailbake::test {
namespace {

const std::vector<Vec3> uneven_points{{0, 0, 0}, {1, 2, 0}, {1.2, 2, 0.1}, {5, 0, 1}, {5, -3, 1}};

/// Barry and Goldman's pyramid for the span from point 1 to point 2.
Vec3 pyramid(double exponent, double fraction) {
    std::array<double, 4> knots{};
    for (std::size_t index = 1; index < 4; ++index) {
        knots[index] = knots[index - 1] +
                       std::pow(distance(uneven_points[index - 1], uneven_points[index]), exponent);
    }
    const double at = mix(knots[1], knots[2], fraction);
    const auto level = [&](const Vec3& from, const Vec3& to, std::size_t first, std::size_t last) {
        return mix(from, to, (at - knots[first]) / (knots[last] - knots[first]));
    };
    const auto chord = [&](std::size_t index) {
        return level(uneven_points[index], uneven_points[index + 1], index, index + 1);
    };
    return level(level(chord(0), chord(1), 0, 2), level(chord(1), chord(2), 1, 3), 1, 2);
}

} // namespace

TEST_CASE("The Catmull-Rom splines agree with the pyramid formula", "[curve]") {
    const auto middle = [](SplineKind kind) {
        return point_at(make_spline(uneven_points, kind), 1.3);
    };
    CHECK(distance(middle(SplineKind::catmull_rom), pyramid(0, 0.3)) < 1e-12);
    CHECK(distance(middle(SplineKind::centripetal), pyramid(0.5, 0.3)) < 1e-12);
    CHECK(distance(middle(SplineKind::chordal), pyramid(1, 0.3)) < 1e-12);
}

TEST_CASE("Tension scales a cardinal spline's tangents", "[curve]") {
    const Spline spline = make_spline(uneven_points, SplineKind::catmull_rom, 0.25);
    CHECK(distance(slope_at(spline, 2), (uneven_points[3] - uneven_points[1]) * 0.375) < 1e-12);
}

TEST_CASE("The B-spline is uniform, and reaches both ends", "[curve]") {
    const std::vector<Vec3>& points = uneven_points;
    const Spline spline = make_spline(points, SplineKind::bspline);
    CHECK(distance(point_at(spline, 1.5),
                   (points[0] + 23 * points[1] + 23 * points[2] + points[3]) / 48) < 1e-12);
    CHECK(distance(point_at(spline, 0), points.front()) < 1e-12);
    CHECK(distance(point_at(spline, 4), points.back()) < 1e-12);
}

TEST_CASE("The Bezier spline is smooth, and no span leaves the box of its ends", "[curve]") {
    const Spline spline = make_spline(uneven_points, SplineKind::bezier);
    for (std::size_t span = 0; span < 4; ++span) {
        const auto start = static_cast<double>(span);
        const Box box = Box(uneven_points[span]).extend(uneven_points[span + 1]);
        for (int step = 0; step <= 20; ++step) {
            REQUIRE(box.exteriorDistance(point_at(spline, start + step / 20.0)) < 1e-12);
        }
        CHECK(distance(slope_at(spline, start - 1e-9), slope_at(spline, start + 1e-9)) < 1e-6);
    }
}

TEST_CASE("A segment length divides a span evenly", "[curve]") {
    const std::vector<Vec3> line{{0, 0, 0}, {25, 0, 0}};
    const Spline spline = make_spline(line, SplineKind::catmull_rom, 0.8);
    const auto at = [&](double parameter) { return point_at(spline, parameter); };
    const std::vector<double> cuts = divide_spline(1, at, {.segment_length = 10});
    REQUIRE(cuts.size() == 4);
    CHECK(std::abs(at(cuts[1]).x() - 25.0 / 3) < 0.01);
}

TEST_CASE("Keys on a circle hold the tolerance, at nearly the least count", "[curve]") {
    const auto circle = [](double time) {
        return Vec3(std::cos(20 * time), std::sin(20 * time), 0);
    };
    const auto keys = fit_keys(make_breaks({0, 1}, {}), circle, 1e-3);
    for (int step = 0; step <= 5000; ++step) {
        REQUIRE(distance(value_at(keys, step / 5000.0), circle(step / 5000.0)) <= 1e-3);
    }
    const double least = 20 / (2 * std::acos(1 - 1e-3));
    CHECK(static_cast<double>(keys.size()) < 1.3 * least);
}

TEST_CASE("Keys fall on corners, listed or not, and skip listed times that are no corner",
          "[curve]") {
    const auto tent = [](double time) { return Vec3(time, 9 * std::abs(time - 0.3), 0); };
    const auto keys = fit_keys(make_breaks({0, 1}, {0.1, 0.2, 0.3, 0.9}), tent, 1e-3);
    REQUIRE(keys.size() == 3);
    CHECK(keys[1].time == 0.3);
    const auto odd = [&](double time) { return tent(time + 0.0123); };
    const auto found = fit_keys(make_breaks({0, 1}, {}), odd, 1e-3);
    CHECK(distance(value_at(found, 0.2877), odd(0.2877)) <= 1e-3);
}

} // namespace trailbake::test
