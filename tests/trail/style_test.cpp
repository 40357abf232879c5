#include "support/trails.h"

namespace trailbake::test {

TEST_CASE("Every spline keeps the blade's length and ends on the true blade", "[trail]") {
    const double angle = 0.505 * 4 * pi;
    for (const std::string spline :
         {"none", "centripetal", "catmull-rom", "chordal", "bspline", "bezier"}) {
        INFO(spline);
        const Result result =
            bake_trail_of(turning_rig(720, 1),
                          "--bone hand --base 0,0.2,0 --tip 0,1,0 --window 0:0.505 --rate 60 "
                          "--subdivisions 3 --playback static --spline " +
                              spline);
        const Mesh& mesh = result.effect().mesh;
        const std::vector<std::size_t> tips = column_at(result, 1);
        const std::vector<std::size_t> bases = column_at(result, 0);
        REQUIRE(tips.size() == 31 * 3 + 1);
        CHECK(std::abs(mesh.births[tips.back()] - 0.505) < 1e-6);
        CHECK(distance(mesh.positions[tips.back()], {-std::sin(angle), std::cos(angle), 0}) < 1e-5);
        for (std::size_t row = 0; row < tips.size(); ++row) {
            REQUIRE(std::abs(distance(mesh.positions[bases[row]], mesh.positions[tips[row]]) -
                             0.8) < 1e-5);
        }
    }
}

TEST_CASE("The reported error includes what a low --rate loses", "[trail]") {
    // Straight lines between samples 90 degrees apart miss the arc by 1 - cos(45 degrees).
    const Result result = bake_trail_of(
        turning_rig(360, 1), "--bone hand --height 1 --rate 4 --spline none --playback static");
    CHECK(std::abs(reported_error(result) - 0.29289) < 1e-4);
}

TEST_CASE("A spline takes a moving trail's body off the path, but not its head", "[trail]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Result result =
        bake_one(Kind::trail, testdata("hero.glb"),
                 "--clip Slash --bone weapon.r --height 1.1 --rate 15 --spline bspline");
    const EdgeErrors errors =
        edge_errors(result, point_path(scene, "Slash", "weapon.r", {0, 1.1, 0}), {0, 1});
    CHECK(errors.head <= 1e-3);
    CHECK(errors.worst > 0.03);
}

TEST_CASE("--min-distance counts at both ends of the blade", "[trail]") {
    const std::string flags = "--bone hand --height 1 --min-distance 0.3 ";
    const Result result = bake_trail_of(turning_rig(180, 1), flags + "--playback static");
    const std::vector<std::size_t> tips = column_at(result, 1);
    const std::vector<Vec3>& points = result.effect().mesh.positions;
    CHECK(tips.size() >= 8);
    for (std::size_t row = 1; row < tips.size(); ++row) {
        CHECK(distance(points[tips[row - 1]], points[tips[row]]) >= 0.3);
    }
    CHECK(visible_area_at(bake_trail_of(turning_rig(180, 1), flags), 0.5) > 0.3);
}

TEST_CASE("A blade can end on another bone, stay upright, or be a centred cross", "[trail]") {
    Json rig = turning_rig(90, 1);
    rig["nodes"][1]["translation"] = {2, 0, 0};
    const auto last_row = [&](const std::string& flags) {
        const Result result = bake_trail_of(rig, flags + " --playback static");
        const std::vector<Vec3>& points = result.effect().mesh.positions;
        return std::pair(points[column_at(result, 0).back()], points[column_at(result, 1).back()]);
    };
    CHECK(distance(last_row("--bone root --tip-bone hand --tip 0,1,0").second, {1, 0, 0}) < 1e-6);
    const auto upright = last_row("--bone hand --base 1,0,0 --height 0.5 --up 0,0,1");
    CHECK(distance(upright.first, {2, 1, 0}) + distance(upright.second, {2, 1, 0.5}) < 1e-6);

    // A projectile that flies along its own +Y must not get a strip that lies along +Y.
    const Json arrow = hand_rig({{1, "translation", {0, 1}, {0, 0, 0, 0, 4, 0}}});
    const Result cross = bake_trail_of(arrow, "--bone hand --width 0.2 --profile cross");
    const Box box = visible_box(cross, 0.5);
    CHECK(distance(box.min(), {-0.1, 1, -0.1}) + distance(box.max(), {0.1, 2, 0.1}) < 1e-3);
    CHECK(std::abs(visible_area_at(cross, 0.5) - 0.4) < 1e-3);
}

} // namespace trailbake::test
