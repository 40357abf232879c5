#include "support/trails.h"

namespace trailbake::test {
namespace {

/// 1 m/s along X, with a step of 100 m at 0.5 s.
Json stepping_rig() {
    return hand_rig({{1, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}},
                     {0, "translation", {0, 0.5}, {0, 0, 0, 100, 0, 0}, "STEP"}});
}

/// The longest side of a triangle that is over 0.1 mm wide.
double longest_side(const Result& result, double time) {
    const std::vector<Vec3> points = result.at(time);
    const std::vector<std::uint32_t>& indices = result.effect().mesh.indices;
    double longest = 0;
    for (std::size_t first = 0; first < indices.size(); first += 3) {
        const Vec3 side = points[indices[first + 1]] - points[indices[first]];
        const Vec3 other = points[indices[first + 2]] - points[indices[first]];
        const double length = std::max(side.norm(), other.norm());
        if (side.cross(other).norm() > 1e-4 * length) {
            longest = std::max(longest, length);
        }
    }
    return longest;
}

Json auto_windows(const Path& file, const std::string& flags) {
    return bake_one(Kind::trail, file, flags + " --window auto").metadata().at("windows");
}

bool is_one_window(const Json& windows, double from, double to) {
    return windows.size() == 1 && std::abs(windows[0][0].get<double>() - from) < 0.04 &&
           std::abs(windows[0][1].get<double>() - to) < 0.04;
}

} // namespace

TEST_CASE("Nothing visible spans a jump, in any form", "[trail]") {
    for (const std::string flags :
         {"", "--spline catmull-rom", "--playback morph", "--embed", "--embed --playback morph",
          "--lifetime 0:0.4,1:0.1", "--playback static --spline bspline", "--loop --root none"}) {
        INFO(flags);
        const Result result = bake_trail_of(stepping_rig(), "--bone hand --height 1 " + flags);
        CHECK(mentions(effect_metadata(result).at("cuts").dump(), "[0.49999,0.5]"));
        double longest = 0;
        for (const double time : time_grid({0, 1}, 499)) {
            longest = std::max(longest, longest_side(result, time));
        }
        CHECK(longest < 1.2);
        CHECK(visible_area_at(result, 0.6) > 0.08);
        CHECK(reported_error(result) < 0.01);
    }
}

TEST_CASE("One key interval that goes far is a jump, and steady flight is not", "[trail]") {
    const auto cuts = [](const std::vector<double>& places, const std::string& flags = "") {
        TestChannel channel{1, "translation"};
        for (const double x : places) {
            channel.times.push_back(static_cast<double>(channel.times.size()) / 30);
            channel.values.insert(channel.values.end(), {x, 0, 0});
        }
        return bake_trail_of(hand_rig({channel}), "--bone hand --height 1 " + flags)
            .metadata()
            .at("cuts");
    };
    CHECK(cuts({0, 0.1, 0.2, 0.3, 9.3, 9.4, 9.5}).dump() == "[[0.1,0.13333334]]");
    CHECK(cuts({0, 0.1, 0.2, 0.3, 9.3, 9.4, 9.5}, "--no-cuts").empty());
    CHECK(cuts({0, 9, 18, 27, 36}).empty());
    CHECK(cuts({0, 0, 0, 1, 1, 1}).empty());
}

TEST_CASE("Users can give and forbid cuts", "[trail]") {
    const std::string flags = "--bone hand --height 1 --playback static ";
    CHECK(std::abs(visible_area_at(bake_trail_of(sliding_rig(1), flags + "--cut 0.2:0.5"), 0) -
                   0.7) < 1e-5);
    CHECK(longest_side(bake_trail_of(stepping_rig(), flags + "--no-cuts"), 0) > 99);
}

TEST_CASE("A moving trail draws only in its windows", "[trail]") {
    for (const std::string flags : {"", "--key-rate adaptive", "--playback morph", "--embed"}) {
        INFO(flags);
        const Result result = bake_trail_of(
            sliding_rig(4),
            "--bone hand --height 1 --window 0.1:0.2 --window 0.3:0.5 --fade-in 0 --fade-out 0 " +
                flags);
        CHECK(visible_area_at(result, 0.05) == 0);
        CHECK(std::abs(visible_area_at(result, 0.3333) - (0.4 + 0.1333)) < 0.02);
        CHECK(std::abs(visible_box(result, 0.6).max().x() - 2) < 5e-3);
        CHECK(visible_area_at(result, 0.85) == 0);
    }
}

TEST_CASE("Fades narrow a moving trail, and lower a static one's alpha", "[trail]") {
    const std::string flags =
        "--bone hand --height 1 --window 0.2:0.8 --fade-in 0.2 --fade-out 0.1 ";
    const Result moving = bake_trail_of(sliding_rig(1), flags);
    CHECK(std::abs(visible_box(moving, 0.3).min().y() - 0.5) < 2e-3);
    const Result still = bake_trail_of(sliding_rig(1), flags + "--playback static");
    std::vector<double> alphas;
    for (const std::size_t vertex : column_at(still, 1)) {
        alphas.push_back(std::round(still.effect().mesh.colors[vertex].w() * 100));
    }
    CHECK(alphas == std::vector<double>{0, 100, 100, 0});
}

TEST_CASE("A trail that is all fade is still measured", "[trail]") {
    const Result result = bake_trail_of(
        turning_rig(720, 1), "--bone hand --base 0,1,0 --height 1 --fade-in 5 --joints 12");
    CHECK(reported_error(result, "edge") > 1e-3);
}

TEST_CASE("A blade that sweeps nothing gets a note", "[trail]") {
    CHECK(mentions(bake_trail_of(sliding_rig(1), "--bone hand --tip -1,0,0").output.notes.at(0),
                   "no area"));
    CHECK(bake_trail_of(sliding_rig(1), "--bone hand --tip 0,1,0").output.notes.empty());
}

TEST_CASE("A lifetime curve grows and shrinks the trail", "[trail]") {
    const Result result =
        bake_trail_of(sliding_rig(1), "--bone hand --height 1 --lifetime 0.2:0.1,0.6:0.3,0.9:0");
    CHECK(std::abs(visible_box(result, 0.4).sizes().x() - 0.2) < 2e-3);
    CHECK(std::abs(visible_box(result, 0.75).sizes().x() - 0.15) < 2e-3);
    CHECK(visible_area_at(result, 0.95) < 2e-3);
}

TEST_CASE("A looped trail is as long as its clip, and seamless", "[trail]") {
    for (const std::string flags :
         {"", "--playback morph", "--embed", "--spline bspline --rate 7", "--lifetime 2",
          "--window 0:0.2 --window 0.9:1 --fade-in 0.05"}) {
        INFO(flags);
        const Result result =
            bake_trail_of(turning_rig(360, 1), "--bone hand --height 1 --loop " + flags);
        CHECK(result.file.scene.clips.front().duration == 1);
        CHECK(visible_area_at(result, 0) > 0.1);
        CHECK(farthest_apart(result.at(0), result.at(1)) < 1e-4);
    }
}

TEST_CASE("In its owner's space a circle closes, though the owner moves", "[trail]") {
    const Json rig = hand_rig(
        {{0, "translation", {0, 1}, {0, 0, 0, 3, 0, 0}},
         {1, "rotation", {0, 0.25, 0.5, 0.75, 1}, turns({0, 0, 1}, {0, 90, 180, 270, 360})}});
    const auto gap = [&](const std::string& space) {
        const Result result =
            bake_trail_of(rig, "--bone hand --height 1 --playback static --space " + space);
        const std::vector<std::size_t> tips = column_at(result, 1);
        return distance(result.at(0)[tips.front()], result.at(0)[tips.back()]);
    };
    CHECK(gap("root") < 1e-6);
    CHECK(std::abs(gap("world") - 3) < 1e-6);
}

TEST_CASE("The automatic window is the strike, and pasting it back changes nothing", "[trail]") {
    const std::string flags = "--clip Slash --bone weapon.r --height 1.1";
    CHECK(is_one_window(auto_windows(testdata("hero.glb"), flags), 0.35, 0.53));
    const Output found =
        bake_one(Kind::trail, testdata("hero.glb"), flags + " --window auto").output;
    const std::string pasted = found.notes.at(0).substr(std::string_view("Slash:").size());
    CHECK(bake_one(Kind::trail, testdata("hero.glb"), flags + pasted).output.bytes == found.bytes);

    const Output run = bake(make_request(Kind::trail, testdata("hero.glb"),
                                         "--clip Run* --bone weapon.r --height 1.1 --window auto"))
                           .at(0);
    CHECK(run.bytes.empty());
    CHECK(mentions(run.notes.at(0), "no strike"));
}

TEST_CASE("The knight's wind-ups are left out, and his slash is not cut", "[.][assets]") {
    const Path knight = asset("knight.glb");
    CHECK(is_one_window(
        auto_windows(knight, "--blade 1H_Sword --clip 1H_Melee_Attack_Slice_Diagonal"), 0.33,
        0.47));
    CHECK(is_one_window(auto_windows(knight, "--blade 2H_Sword --clip 2H_Melee_Attack_Stab"), 0.33,
                        0.43));
    CHECK(is_one_window(
        auto_windows(knight, "--blade 1H_Sword_Offhand --clip Dualwield_Melee_Attack_Stab"), 0.33,
        0.43));
    const Result all = bake_one(Kind::trail, knight, "--blade 2H_Sword --clip *");
    CHECK(all.metadata().at("clips").size() == 69);
    for (const Json& clip : all.metadata().at("clips")) {
        CHECK(clip.at("cuts").empty());
    }
}

} // namespace trailbake::test
