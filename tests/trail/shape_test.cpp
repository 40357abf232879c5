// The shapes that a window gives a trail, and what the metadata says of it.
#include "support/trails.h"

namespace trailbake::test {
namespace {

/// The width of the drawn rows that lie at about this x.
double width_near(const Result& result, double time, double x) {
    const std::vector<Vec3> points = result.at(time);
    const std::vector<std::size_t> tips = column_at(result, 1);
    const std::vector<std::size_t> bases = column_at(result, 0);
    const auto row = std::ranges::min_element(
        tips, {}, [&](std::size_t tip) { return std::abs(points[tip].x() - x); });
    return distance(points[*row], points[bases[row - tips.begin()]]);
}

/// The area that shows from a direction, were none of it hidden.
double area_from(const Result& result, double time, const Vec3& view) {
    const Primitive& part = result.effect();
    const std::vector<Vec3> points = result.at(time);
    double area = 0;
    for_visible_triangles(part.mesh, points, [&](const auto& corners) {
        const Vec3& first = points[corners[0]];
        area +=
            std::abs((points[corners[1]] - first).cross(points[corners[2]] - first).dot(view)) / 2;
    });
    return area;
}

/// The hand, whose blade lies along +Y, slides 1 m along X in 0.2 s, and later 1 m along Y.
Json slash_then_stab() {
    return hand_rig({{1,
                      "translation",
                      {0, 0.2, 0.4, 0.8, 1, 1.5},
                      {0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0}}});
}

} // namespace

TEST_CASE("A window opens and closes as a crescent, with its tip on the path", "[trail]") {
    for (const char* form : {"", "--embed", "--playback morph", "--key-rate adaptive"}) {
        INFO(form);
        const std::string flags = fmt::format("--bone hand --height 1 --window 0.2:0.4 {}", form);
        const Result crescent = bake_trail_of(sliding_rig(5), flags);
        CHECK(width_near(crescent, 0.42, 1.03) < 0.3);
        CHECK(width_near(crescent, 0.42, 1.55) > 0.9);
        CHECK(width_near(crescent, 0.47, 1.99) < 0.3);
        const std::vector<Vec3> points = crescent.at(0.42);
        for (const std::size_t tip : column_at(crescent, 1)) {
            REQUIRE(std::abs(points[tip].y() - 1) < 1e-3);
        }
        const Result square = bake_trail_of(sliding_rig(5), flags + " --fade-in 0 --fade-out 0");
        CHECK(std::abs(visible_area_at(square, 0.42) - 1) < 0.02);
    }
}

TEST_CASE("A static crescent keeps the true edges, and fades from the base", "[trail]") {
    const Result result =
        bake_trail_of(sliding_rig(5), "--bone hand --height 1 --window 0.2:0.4 --playback static");
    CHECK(std::abs(visible_area_at(result, 0) - 1) < 1e-6);
    const Mesh& mesh = result.effect().mesh;
    const std::vector<std::size_t> tips = column_at(result, 1);
    const std::vector<std::size_t> bases = column_at(result, 0);
    CHECK(mesh.colors[tips.front()].w() == 0);
    CHECK(mesh.colors[tips.back()].w() == 0);
    CHECK(mesh.colors[tips[1]].w() == 1);
    CHECK(mesh.colors[bases[1]].w() == 0);
}

TEST_CASE("A thrust gets a streak that shows from every side, and a cut beside it none",
          "[trail]") {
    for (const char* form : {"", "--embed", "--playback morph", "--joints 16", "--output a.fbx"}) {
        INFO(form);
        const Result result = bake_trail_of(
            slash_then_stab(),
            fmt::format("--bone hand --height 1 --window 0.2:0.4 --window 0.8:1 {}", form));
        for (int step = 0; step < 12; ++step) {
            REQUIRE(area_from(result, 1, {std::cos(step * pi / 12), 0, std::sin(step * pi / 12)}) >
                    0.15);
        }
        const Box streak = visible_box(result, 1);
        CHECK(std::abs(streak.max().y() - 2.7) < 0.02); // It leads the tip by 0.7 blades.
        CHECK(streak.sizes().y() > 4 * streak.sizes().x());
        CHECK(std::max(streak.sizes().x(), streak.sizes().z()) < 0.9);
        CHECK(area_from(result, 0.4, Vec3::UnitY()) < 1e-3);
        CHECK(visible_box(result, 0.4).sizes().z() < 1e-3);
    }
    const Result still =
        bake_trail_of(slash_then_stab(), "--bone hand --height 1 --window 0.8:1 --playback static");
    CHECK(area_from(still, 0, Vec3::UnitX()) > 0.15);
    const Result cut = bake_trail_of(slash_then_stab(), "--bone hand --height 1 --window 0.2:0.4");
    // With no streak, a row has only the ribbon's five vertices.
    CHECK(cut.effect().mesh.uvs.size() == 5 * column_at(cut, 1).size() + bounds_vertices);
}

TEST_CASE("With no window, a streak opens only while the blade drives forward", "[trail]") {
    // Back slowly, forward fast, and back slowly.
    const Json rig = hand_rig(
        {{1, "translation", {0, 0.5, 0.7, 1.5}, {0, 0, 0, 0, -0.3, 0, 0, 0.9, 0, 0, 0, 0}}});
    const Result result = bake_trail_of(rig, "--bone hand --height 1");
    CHECK(area_from(result, 0.4, Vec3::UnitX()) < 1e-3);
    CHECK(area_from(result, 0.7, Vec3::UnitX()) > 0.15);
    CHECK(area_from(result, 1.2, Vec3::UnitX()) < 1e-3);
}

TEST_CASE("A long crescent takes no more joints, and a long trail says that it does",
          "[trail][slow]") {
    const Result crescent = hero_trail("--clip Slash --window 0.3:0.6 --lifetime 1");
    CHECK(crescent.effect().joints.size() <= 32);
    CHECK(crescent.output.error < 0.06);
    CHECK(mentions(
        hero_trail("--clip Slash --time-scale 2 --cycles 8 --lifetime 2").output.notes.at(0),
        "phones may allow only 75"));
}

TEST_CASE("Each window has a strike with the tip's peak", "[trail]") {
    // 1 m/s, then 3 m/s from 0.5 to 0.6 s, then 1 m/s.
    const Json rig = hand_rig(
        {{1, "translation", {0, 0.5, 0.6, 1}, {0, 0, 0, 0.5, 0, 0, 0.8, 0, 0, 1.2, 0, 0}}});
    const Json strikes =
        bake_trail_of(rig, "--bone hand --height 1 --window 0.1:0.2 --window 0.4:0.8")
            .metadata()
            .at("strikes");
    REQUIRE(strikes.size() == 2);
    CHECK(std::abs(strikes[0].at("peak").at("speed").get<double>() - 1) < 1e-4);
    const Json& peak = strikes[1].at("peak");
    const double time = peak.at("time");
    CHECK((strikes[1].at("from") == 0.4 && strikes[1].at("to") == 0.8 &&
           strikes[1].at("thrust") == false));
    CHECK((time > 0.5 && time < 0.6));
    CHECK(std::abs(peak.at("speed").get<double>() - 3) < 1e-4);
    CHECK(std::abs(peak.at("position")[0].get<double>() - (0.5 + 3 * (time - 0.5))) < 1e-4);
    CHECK(peak.at("direction") == Json{1, 0, 0});
}

} // namespace trailbake::test
