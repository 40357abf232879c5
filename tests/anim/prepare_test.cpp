#include "support/baking.h"
#include "support/rigs.h"
#include "trailbake/anim/edits.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/anim/prepare.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {
namespace {

Scene body_with(const std::vector<TestChannel>& channels) {
    return read_gltf(make_gltf(R"([{"name": "root", "children": [1]},
        {"name": "hips", "children": [2, 3]}, {"name": "left"}, {"name": "right"}])",
                               {{"a", channels}}));
}

Clip edited(const Scene& scene, const MotionOptions& options) {
    return prepare(scene, scene.clips.front(), options).clip;
}

Scene quarter_turn() {
    return body_with({{0, "translation", {0, 1}, {0, 0, 0, 0, 0, 1}},
                      {0, "rotation", {0, 1}, turns(Vec3::UnitY(), {0, 90})}});
}

} // namespace

TEST_CASE("four cycles of a step and a quarter turn walk round a square", "[anim]") {
    const Scene scene = quarter_turn();
    const Clip clip = edited(scene, {.cycles = 4});
    CHECK(clip.duration == 4);
    CHECK(!clip.animation);
    const std::vector<Vec3> square{{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}, {0, 0, 0}};
    for (int eighth = 0; eighth < 32; ++eighth) {
        const Vec3 expected = mix(square[eighth / 8], square[eighth / 8 + 1], eighth % 8 / 8.0);
        CHECK(distance(bone_point(scene, clip, "left", eighth / 8.0), expected) < 1e-6);
    }
    CHECK(bone_point(scene, clip, "left", 4).norm() < 1e-6);
    const Motion motion = make_motion(scene.rig, clip, {2});
    CHECK(motion.corners == std::vector<double>{0, 1, 2, 3, 4});
    CHECK(motion.steps.empty());
}

TEST_CASE("a loop carries root motion forwards and backwards", "[anim]") {
    const Scene scene = quarter_turn();
    const Clip clip = edited(scene, {.loop = true});
    CHECK(clip.animation == 0);
    CHECK(distance(bone_point(scene, clip, "left", 1.5), {0.5, 0, 1}) < 1e-6);
    CHECK(distance(bone_point(scene, clip, "left", -0.25), {0.25, 0, 0}) < 1e-6);
}

TEST_CASE("root motion follows the ground under a turned and scaled parent", "[anim]") {
    // Z up and in centimetres. The hips also climb, which does not add up.
    const Scene scene = read_gltf(make_gltf(
        R"([{"rotation": [-0.70710678, 0, 0, 0.70710678], "scale": [0.01, 0.01, 0.01],
             "children": [1]}, {"name": "hips"}])",
        {{"a",
          {{1, "translation", {0, 1}, {50, 0, 90, 50, -100, 100}},
           {1, "rotation", {0, 1}, turns(Vec3::UnitZ(), {0, 90})}}}}));
    const Clip clip = edited(scene, {.cycles = 3});
    CHECK(distance(bone_point(scene, clip, "hips", 1.5), {1, 0.95, 1}) < 1e-6);
    CHECK(make_motion(scene.rig, clip, {1}).steps == std::vector<double>{1, 2});
}

TEST_CASE("without a root a travelling clip snaps back, and the seam is a step", "[anim]") {
    const Scene scene = quarter_turn();
    const Clip clip = edited(scene, {.cycles = 2, .root = "none"});
    CHECK(distance(bone_point(scene, clip, "left", 1.25), {0, 0, 0.25}) < 1e-6);
    CHECK(distance(bone_point(scene, clip, "left", 2), {0, 0, 1}) < 1e-6);
    CHECK(make_motion(scene.rig, clip, {2}).steps == std::vector<double>{1});
    CHECK_ERROR(edited(scene, {.cycles = 2, .root = "hip"}), "--root");
}

TEST_CASE("a limb that ends elsewhere is not a root unless it is named", "[anim]") {
    const TestChannel bob{1, "translation", {0, 0.5, 1}, {0, 0, 0, 0, 1, 0, 0, 0, 0}};
    const TestChannel reach{2, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}};
    const TestChannel swing{2, "rotation", {0, 1}, turns(Vec3::UnitY(), {0, 90})};
    const auto is_root = [](const Scene& scene, int node, std::optional<int> named = {}) {
        return find_roots(scene.rig, scene.clips.front(), named).contains(node);
    };
    CHECK(!is_root(body_with({bob, reach}), 2));
    CHECK(is_root(body_with({bob, reach}), 2, 2));
    CHECK(!is_root(body_with({swing}), 2));
    CHECK(is_root(body_with({{1, "rotation", {0, 1}, swing.values}}), 1));
}

TEST_CASE("a range starts at 0, and the time scale applies after it", "[anim]") {
    const Scene scene = body_with({{2, "translation", {0, 1, 2}, {0, 0, 0, 0, 1, 0, 0, 5, 0}}});
    const Clip clip = edited(scene, {.range = TimeSpan{0.5, 1.5}, .time_scale = 2});
    CHECK(clip.duration == 0.5);
    CHECK(!clip.animation);
    CHECK(bone_point(scene, clip, "left", 0).y() == 0.5);
    CHECK(bone_point(scene, clip, "left", 0.5).y() == 3);
    CHECK(make_motion(scene.rig, clip, {2}).corners == std::vector{0.0, 0.25, 0.5});
    CHECK_ERROR(edited(scene, {.range = TimeSpan{1, 3}}), "--range: 1:3 is not a part of 'a'");
    CHECK_ERROR(edited(scene, {.cycles = 100'000}), "limit");
}

TEST_CASE("a step stays sudden in slow motion", "[anim]") {
    const Scene scene =
        body_with({{2, "translation", {0, 0.5, 1}, {0, 0, 0, 0, 1, 0, 0, 1, 0}, "STEP"}});
    const Clip clip = edited(scene, {.resample = {Resampling::Mode::rate, 30}, .time_scale = 0.05});
    CHECK(make_motion(scene.rig, clip, {2}).steps == std::vector{10.0});
    CHECK(bone_point(scene, clip, "left", 10 - step_margin).y() == 0);
    CHECK(bone_point(scene, clip, "left", 10 + step_margin).y() == 1);
}

TEST_CASE("only clips that engines resample are resampled by default", "[anim]") {
    CHECK(!resample_rate({.frame_rate = 24}, {}));
    CHECK(resample_rate({.frame_rate = 24}, {Resampling::Mode::file}) == 24);
    CHECK(resample_rate({.frame_rate = 24, .resampled_by_engines = true}, {}) == 24);
    CHECK(!resample_rate({.resampled_by_engines = true}, {Resampling::Mode::none}));
}

} // namespace trailbake::test
