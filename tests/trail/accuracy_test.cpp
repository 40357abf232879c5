#include "support/trails.h"
#include "trailbake/anim/names.h"
#include "trailbake/curve/fit.h"

namespace trailbake::test {
namespace {

/// Rows that a search on a fine grid needs, each reaching as far as it can while the edge stays
/// within a millimetre of the tip at every time.
std::size_t greedy_rows(const std::function<Vec3(double)>& tip, double duration) {
    std::vector<Vec3> path;
    for (const double time : time_grid({0, duration}, 3840)) {
        path.push_back(tip(time));
    }
    std::size_t rows = 1;
    for (std::size_t from = 0, to = 2; to < path.size(); ++to) {
        for (std::size_t inner = from + 1; inner < to; inner += 1 + (to - from) / 32) {
            const double fraction =
                static_cast<double>(inner - from) / static_cast<double>(to - from);
            if (distance(path[inner], mix(path[from], path[to], fraction)) > 1e-3) {
                from = to - 1;
                ++rows;
                break;
            }
        }
    }
    return rows + 1;
}

void check_trail_errors(const Path& file, const Scene& scene, const std::string& clip,
                        const std::string& bone, double length) {
    INFO(clip << " on " << bone);
    const auto tip = point_path(scene, clip, bone, {0, length, 0});
    const double duration = find_clip(scene.clips, clip).duration;
    const std::string flags =
        fmt::format("--clip {} --bone {} --base 0,0.29,0 --tip 0,{},0", clip, bone, length);

    const Result still = bake_one(Kind::trail, file, flags + " --playback static");
    std::vector<Probe<Vec3>> edge;
    for (const std::size_t vertex : column_at(still, 1)) {
        edge.push_back({still.effect().mesh.births[vertex], still.effect().mesh.positions[vertex]});
    }
    double worst = 0;
    for (const double time : time_grid({0, duration}, 4001)) {
        worst = worse_of(worst, distance(value_at(edge, time), tip(time)));
    }
    CHECK(worst <= 1e-3);
    CHECK(std::abs(reported_error(still, "edge") - worst) < 5e-5);
    CHECK(edge.size() <= 2 * greedy_rows(tip, duration));

    for (const std::string place : {"", " --embed"}) {
        INFO(place);
        const Result skinned = bake_one(Kind::trail, file, flags + place);
        // The tip edge of an embedded trail stays on its path while it thins away.
        const Span played{0, place.empty() ? duration + 0.25 : duration - 1e-3};
        for (const Result& imported : {skinned, resampled(skinned, 30)}) {
            const EdgeErrors errors = edge_errors(imported, tip, played, clip, 0.25, {0, duration});
            CHECK(errors.head <= 1e-3);
            CHECK(errors.percentile_99 <= 0.02);
            CHECK(errors.worst <= 0.04);
            CHECK(errors.head <= reported_error(skinned, "head") + 2e-5);
            CHECK(errors.worst <= 1.05 * reported_error(skinned, "edge"));
        }
    }
}

void check_crescent_errors(const Path& file, const std::string& clip, const std::string& blade) {
    const Scene scene = load_scene({file});
    for (const std::string place : {"", " --embed"}) {
        INFO(clip << place);
        const Result cut =
            bake_one(Kind::trail, file,
                     fmt::format("--clip {} --blade {} --window auto{}", clip, blade, place));
        CHECK(cut.effect().joints.size() <= 20);
        const Json& options = effect_metadata(cut).at("options");
        const auto point = options.at("tip").get<std::array<double, 3>>();
        const auto tip =
            point_path(scene, clip, options.at("bone").get<std::string>(), Vec3(point.data()));
        for (const Result& imported : {cut, resampled(cut, 30)}) {
            const EdgeErrors errors = crescent_errors(imported, tip, clip);
            CHECK(errors.head <= 0.001);
            CHECK(errors.percentile_99 <= 0.012);
            CHECK(errors.worst <= 0.03);
            CHECK(errors.worst <= 1.05 * reported_error(cut));
        }
    }
}

} // namespace

TEST_CASE("The hero's crescent holds its error bounds, as reported", "[trail]") {
    check_crescent_errors(testdata("hero.glb"), "Slash", "Sword");
}

TEST_CASE("The knight's crescents hold their error bounds with 20 joints at most", "[.][assets]") {
    for (const char* clip : {"1H_Melee_Attack_Chop", "1H_Melee_Attack_Slice_Diagonal",
                             "1H_Melee_Attack_Slice_Horizontal", "2H_Melee_Attack_Chop",
                             "2H_Melee_Attack_Slice", "2H_Melee_Attack_Spin"}) {
        check_crescent_errors(asset("knight.glb"), clip, "1H_Sword");
    }
}

TEST_CASE("The hero's trails hold their error bounds, as reported", "[trail]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    check_trail_errors(testdata("hero.glb"), scene, "Slash", "weapon.r", 1.1);
    check_trail_errors(testdata("hero.glb"), scene, "Spin", "weapon.r", 1.1);
}

TEST_CASE("The knight's melee trails hold their error bounds, with either hand", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    for (const Clip* clip : select_clips(scene.clips, {"?H_Melee*", "Dualwield_Melee*"})) {
        check_trail_errors(asset("knight.glb"), scene, clip->name, "handslot.r", 1.443);
        check_trail_errors(asset("knight.glb"), scene, clip->name, "handslot.l", 1.443);
    }
}

TEST_CASE("A quarter turn between two keys is an arc", "[trail]") {
    const Result result =
        bake_trail_of(turning_rig(90, 1.0 / 30), "--bone hand --height 1 --playback static");
    const std::vector<Vec3>& points = result.effect().mesh.positions;
    const std::vector<std::size_t> edge = column_at(result, 1);
    REQUIRE(edge.size() > 2);
    for (std::size_t row = 1; row < edge.size(); ++row) {
        CHECK(std::abs(points[edge[row]].norm() - 1) < 1e-6);
        CHECK(mix(points[edge[row - 1]], points[edge[row]], 0.5).norm() >= 0.999);
    }
}

TEST_CASE("A trail's length depends on its lifetime, not on the rate or the form", "[trail]") {
    for (const std::string flags :
         {"--rate 24", "--rate 60", "--rate 144", "--playback morph", "--embed"}) {
        INFO(flags);
        const Box box = visible_box(
            bake_trail_of(sliding_rig(2), "--bone hand --height 1 --lifetime 0.21 " + flags), 0.5);
        CHECK(std::abs(box.min().x() - 0.58) < 1e-3);
        CHECK(std::abs(box.max().x() - 1) < 1e-4);
    }
}

TEST_CASE("A rig gives one trail in metres, in centimetres and at a scale of 100", "[trail]") {
    const auto bake_at = [](double scale, const std::string& flags) {
        Json rig = hand_rig({{1, "translation", {0, 1}, {0, 0, 0, 2 / scale, 0, 1 / scale}},
                             {1, "rotation", {0, 1}, turns({1, 0, 0}, {0, 170})}});
        rig["nodes"][0]["scale"] = {scale, scale, scale};
        return bake_trail_of(rig, "--bone hand --height 1 " + flags).at(0.6);
    };
    for (const std::string flags : {"--playback static", "--playback skinned", "--embed"}) {
        const std::vector<Vec3> metres = bake_at(1, flags);
        for (const double scale : {0.01, 100.0}) {
            CHECK(farthest_apart(bake_at(scale, flags), metres) < 1e-5);
        }
    }
}

TEST_CASE("A mirrored and sheared bone keeps the trail on its blade", "[trail]") {
    Json rig = turning_rig(200, 1);
    rig["nodes"][0]["scale"] = {-2, 1, 0.5};
    const auto tip = point_path(read_gltf(rig), "a", "hand", {0, 1, 0});
    for (const std::string flags :
         {"", "--embed", "--key-rate adaptive", "--key-rate adaptive --embed"}) {
        const Result result = bake_trail_of(rig, "--bone hand --height 1 " + flags);
        CHECK(edge_errors(result, tip, {0, 0.9}).worst <
              (mentions(flags, "adaptive") ? 5e-3 : 0.015));
    }
}

TEST_CASE("The tolerance governs the head, and the joints the body", "[trail]") {
    const auto slash = [](const std::string& flags) {
        return bake_one(Kind::trail, testdata("hero.glb"),
                        "--clip Slash --bone weapon.r --height 1.1 " + flags);
    };
    const Result plain = slash("--key-rate adaptive");
    CHECK(reported_error(slash("--key-rate adaptive --rate 7 --tolerance 0.1mm"), "head") <= 1e-4);
    CHECK(reported_error(slash("--key-rate 60"), "edge") < reported_error(slash(""), "edge"));
    CHECK(reported_error(plain, "edge") <
          0.7 * reported_error(slash("--key-rate adaptive --joints 20"), "edge"));
    CHECK(reported_error(slash("--playback morph"), "head") < 2e-3);
}

TEST_CASE("The bounds hold every pose", "[trail]") {
    const Result result =
        bake_one(Kind::trail, testdata("hero.glb"), "--clip Slash --bone weapon.r --height 1.1");
    for (const double time : time_grid({0, 1.25}, 50)) {
        const std::vector<Vec3> points = result.at(time);
        CHECK(
            bounds_of({points.end() - bounds_vertices, points.end()}).contains(bounds_of(points)));
    }
    CHECK(visible_area_at(result, 0) == 0);
    CHECK(visible_area_at(result, 1.27) == 0);
}

} // namespace trailbake::test
