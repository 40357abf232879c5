#include "support/baking.h"
#include "support/rigs.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/anim/prepare.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

#include <random>

namespace trailbake::test {
namespace {

using Shares = TimeCurve<double>;

Shares steady(double share) {
    return {{0}, {share}};
}

Prepared blended(const Scene& scene, const MotionOptions& options, std::string_view first = "a") {
    return prepare(scene, find_clip(scene.clips, first), options);
}

TestClip arm_swing(const std::string& name, const std::vector<double>& times,
                   const std::vector<double>& degrees) {
    return {name, {{1, "rotation", times, turns(Vec3::UnitZ(), degrees)}}};
}

double arm_degrees(const Scene& scene, const Clip& clip, double time) {
    const Vec3 hand = bone_point(scene, clip, "hand", time);
    return std::atan2(hand.y(), hand.x()) * 180 / pi;
}

/// The arm's x is a sine, `late` cycles behind.
TestClip sine_cycle(const std::string& name, double period, double late = 0) {
    TestChannel channel{1, "translation"};
    for (int key = 0; key <= 100; ++key) {
        channel.times.push_back(period * key / 100);
        channel.values.insert(channel.values.end(),
                              {std::sin(2 * pi * (key / 100.0 - late)), 0, 0});
    }
    return {name, {channel}};
}

TestClip stride(const std::string& name, double period, double length) {
    return {name, {{0, "translation", {0, period}, {0, 0, 0, 0, 0, length}}}};
}

TestClip arm_height(const std::string& name, double height) {
    return {name, {{1, "translation", {0, 1}, {0, height, 0, 0, height, 0}}}};
}

/// Keys every part of the arm and the hand, and ends as it starts.
TestClip random_cycle(const std::string& name, double period, int keys, std::mt19937& random) {
    TestClip clip{name};
    for (const int node : {1, 2}) {
        for (const std::string path : {"translation", "rotation", "scale"}) {
            TestChannel channel{node, path};
            std::vector<double> first;
            for (int key = 0; key <= keys; ++key) {
                std::vector<double> value(3);
                for (double& part : value) {
                    part = static_cast<double>(random() % 1000) / 1000 +
                           (path == "scale" ? 0.5 : -0.5);
                }
                if (path == "rotation") {
                    // Either sign, as exporters write them.
                    value.push_back(random() % 2 == 0 ? 1 : -1);
                }
                if (key == 0) {
                    first = value;
                } else if (key == keys) {
                    value = first;
                }
                channel.times.push_back(period * key / keys);
                channel.values.insert(channel.values.end(), value.begin(), value.end());
            }
            clip.channels.push_back(channel);
        }
    }
    return clip;
}

/// The hand's world matrix by the textbook, for rotations that stay under 180 degrees apart.
Affine textbook_hand(const Scene& scene, double time_a, double time_b, double weight,
                     RotationBlend rotation_blend) {
    Affine world = Affine::Identity();
    for (const int node : {1, 2}) {
        const Transform a = scene.clips[0].track(node)->at(time_a);
        const Transform b = scene.clips[1].track(node)->at(time_b);
        const double sign = a.rotation.dot(b.rotation) < 0 ? -1 : 1;
        const Quat sum(a.rotation.coeffs() * (1 - weight) + b.rotation.coeffs() * weight * sign);
        world.translate(Vec3(a.translation * (1 - weight) + b.translation * weight));
        world.rotate(rotation_blend == RotationBlend::slerp ? a.rotation.slerp(weight, b.rotation)
                                                            : sum.normalized());
        world.scale(Vec3(a.scale * (1 - weight) + b.scale * weight));
    }
    return world;
}

/// A bone's top speed in metres a second, from one millisecond to the next. A step counts too.
double fastest_speed(const Scene& scene, const Clip& clip, std::string_view bone) {
    const Motion motion = make_motion(scene.rig, clip, {find_node(scene.rig, bone)});
    Vec3 previous = motion.at(0).front().translation();
    double fastest = 0;
    for (const double time : time_grid({0, clip.duration}, 1000)) {
        const Vec3 place = motion.at(time).front().translation();
        fastest = worse_of(fastest, distance(std::exchange(previous, place), place) * 1000);
    }
    return fastest;
}

const Shares ramp{{0.5, 1.5}, {0, 1}};

} // namespace

TEST_CASE("a blend agrees with the textbook, at a phase in closed form", "[anim]") {
    std::mt19937 random(5);
    const Scene scene =
        arm_scene({random_cycle("a", 1, 7, random), random_cycle("b", 0.5, 4, random)});
    for (const RotationBlend rotation : {RotationBlend::nlerp, RotationBlend::slerp}) {
        const Clip clip =
            blended(scene,
                    {.blend = {.clip = "b", .duration = 3, .weight = ramp, .rotation = rotation}})
                .clip;
        CHECK(clip.name == "a+b");
        const Motion motion = make_motion(scene.rig, clip, {2});
        CHECK(motion.steps.empty());
        double worst = 0;
        for (const double time : time_grid({0, 3}, 97)) {
            const double weight = saturate(time - 0.5);
            // The integral of 1 / period, as the period falls from 1 s to 0.5 s with the weight.
            const double phase = std::fmod(std::min(time, 0.5) - 2 * std::log(1 - weight / 2) +
                                               2 * std::max(time - 1.5, 0.0),
                                           1);
            const Affine expected = textbook_hand(scene, phase, phase / 2, weight, rotation);
            worst = worse_of(worst, (motion.at(time).front().matrix() - expected.matrix()).norm());
        }
        CHECK(worst < 1e-6);
    }
}

TEST_CASE("weights 0 and 1 are the single clips, root motion and corners included", "[anim]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const int foot = find_node(scene.rig, "foot.l");
    for (const auto& [name, weight] : {std::pair{"Walk", 0.0}, std::pair{"Run", 1.0}}) {
        const Motion single =
            make_motion(scene.rig, blended(scene, {.cycles = 3}, name).clip, {foot});
        const MotionOptions options{.cycles = 3,
                                    .blend = {.clip = "Run", .weight = steady(weight)}};
        const Motion mixed = make_motion(scene.rig, blended(scene, options, "Walk").clip, {foot});
        CHECK(std::abs(mixed.duration - single.duration) < 1e-9);
        CHECK(mixed.corners.size() == single.corners.size());
        for (const double time : time_grid({0, single.duration}, 23)) {
            CHECK(mixed.at(time).front().isApprox(single.at(time).front(), 1e-7));
        }
    }
}

TEST_CASE("nothing pops when rotations pass 180 degrees apart", "[anim]") {
    const Scene scene =
        arm_scene({arm_swing("a", {0, 1}, {0, 0}), arm_swing("b", {0, 1}, {170, 190})});
    for (const RotationBlend rotation : {RotationBlend::nlerp, RotationBlend::slerp}) {
        const BlendOptions blend{.clip = "b", .weight = steady(0.5), .rotation = rotation};
        const Clip clip = blended(scene, {.cycles = 2, .blend = blend}).clip;
        for (const double time : {0.0, 0.49, 0.5, 0.51, 0.99, 1.2, 1.8}) {
            CHECK(std::abs(arm_degrees(scene, clip, time) - 85 - 10 * std::fmod(time, 1)) < 1e-4);
        }
    }
}

TEST_CASE("each blend takes the way that is shorter when it starts", "[anim]") {
    const Scene scene =
        arm_scene({arm_swing("a", {0, 1}, {0, 0}), arm_swing("b", {0, 1}, {100, 260})});
    const Shares twice{{0, 0.2, 0.3, 0.7, 1}, {0, 0.5, 0, 0, 0.5}};
    const Clip clip = blended(scene, {.blend = {.clip = "b", .weight = twice}}).clip;
    CHECK(std::abs(arm_degrees(scene, clip, 0.2) - 66) < 1e-4);
    CHECK(std::abs(arm_degrees(scene, clip, 1) + 50) < 1e-4);
}

TEST_CASE("half of a whole turn goes out, and back to where both clips end", "[anim]") {
    const Scene scene = arm_scene(
        {arm_swing("a", {0, 1}, {0, 0}), arm_swing("b", {0, 1, 2, 3}, {0, 120, 240, 360})});
    const BlendOptions blend{.clip = "b", .sync = Sync::time, .weight = steady(0.5)};
    const Clip clip = blended(scene, {.blend = blend}).clip;
    CHECK(std::abs(arm_degrees(scene, clip, 1.25) - 75) < 1e-4);
    CHECK(std::abs(arm_degrees(scene, clip, 2.5) + 30) < 1e-4);
    CHECK(std::abs(arm_degrees(scene, clip, 3)) < 1e-4);
}

TEST_CASE("nothing pops when one clip gains a whole turn on the other", "[anim]") {
    const Scene scene = arm_scene(
        {arm_swing("a", {0, 3}, {0, 0}), arm_swing("b", {0, 1, 2, 3}, {0, 120, 240, 360})});
    for (const RotationBlend rotation : {RotationBlend::nlerp, RotationBlend::slerp}) {
        const BlendOptions blend{.clip = "b", .weight = steady(0.3), .rotation = rotation};
        CHECK(fastest_speed(scene, blended(scene, {.cycles = 2, .blend = blend}).clip, "hand") <
              10);
    }
}

TEST_CASE("cycles of different lengths stay in step, and can be aligned", "[anim]") {
    const Scene scene =
        arm_scene({sine_cycle("a", 1), sine_cycle("b", 0.8), sine_cycle("late", 0.8, 0.3)});
    const Shares half = steady(0.5);
    for (const BlendOptions& blend : {BlendOptions{.clip = "b", .weight = half},
                                      {.clip = "late", .weight = half, .phase_offset = -0.7},
                                      {.clip = "late", .weight = half, .align = "arm"}}) {
        const Clip clip = blended(scene, {.cycles = 5, .blend = blend}).clip;
        CHECK(std::abs(clip.duration - 4.5) < 1e-6);
        const Motion motion = make_motion(scene.rig, clip, {1});
        for (const double time : time_grid({0, 4.5}, 11)) {
            const double x = motion.at(time).front().translation().x();
            CHECK(std::abs(x - std::sin(2 * pi * time / 0.9)) < 1e-3);
        }
    }
    CHECK_ERROR(blended(scene, {.blend = {.clip = "b", .weight = half, .align = "root"}}),
                "--align: 'root' does not swing in 'a'");
}

TEST_CASE("feet are aligned on the moment they reach furthest forward", "[anim]") {
    // Along the ground, up, and forward to z = 1, which one foot reaches earlier.
    const auto step = [](const std::string& name, double strike) {
        return TestClip{name,
                        {{1,
                          "translation",
                          {0, 0.5, 0.6, strike, 1},
                          {0, 0, 0.8, 0, 0, 0, 0, 0.3, 0.2, 0, 0, 1, 0, 0, 0.8}}}};
    };
    const Scene scene = arm_scene({step("a", 0.75), step("b", 0.95)});
    const BlendOptions blend{.clip = "b", .weight = ramp, .align = "arm"};
    CHECK(std::abs(blended(scene, {.blend = blend}).blend.keys[0].phases[1] - 0.2) < 0.005);
}

TEST_CASE("by time, a clip that has ended holds unless it loops", "[anim]") {
    const Scene scene = arm_scene({stride("a", 2, 2), stride("b", 0.5, 2)});
    BlendOptions blend{.clip = "b", .sync = Sync::time, .weight = steady(0.25)};
    const auto root_at = [&](bool loop) {
        return bone_point(scene, blended(scene, {.loop = loop, .blend = blend}).clip, "root", 1.25);
    };
    CHECK(std::abs(root_at(false).z() - (0.75 * 1.25 + 0.25 * 2)) < 1e-9);
    CHECK(std::abs(root_at(true).z() - (0.75 * 1.25 + 0.25 * 5)) < 1e-9);
    blend.start = 1;
    CHECK(std::abs(root_at(false).z() - (0.75 * 1.25 + 0.25 * 1)) < 1e-9);
}

TEST_CASE("a changing weight changes the root's speed and never slides it", "[anim]") {
    const Scene scene = arm_scene({stride("a", 1, 1), stride("b", 0.5, 2)});
    for (const double length : {1.0, 0.125, 0.01}) {
        const Shares weight{{5, 5 + length}, {0, 1}};
        const Clip clip =
            blended(scene, {.blend = {.clip = "b", .duration = 8, .weight = weight}}).clip;
        // The integral of (1 + w) / (1 - w / 2) is 6 ln 2 - 2.
        const double expected = 5 + length * (6 * std::log(2) - 2) + 4 * (3 - length);
        CHECK(std::abs(bone_point(scene, clip, "root", 8).z() - expected) < 1e-4);
        CHECK(fastest_speed(scene, clip, "root") < 4.001);
    }
    const Shares sudden{{0, 1.25}, {0, 1}, Easing::step};
    const Clip clip =
        blended(scene, {.blend = {.clip = "b", .duration = 2, .weight = sudden}}).clip;
    CHECK(std::abs(bone_point(scene, clip, "root", 2).z() - 4.25) < 1e-9);
    CHECK(make_motion(scene.rig, clip, {0}).steps == std::vector{1.25});
}

TEST_CASE("the weight can follow speed, between given or measured speeds", "[anim]") {
    const Scene scene = arm_scene({stride("a", 1, 1), stride("b", 0.5, 2), arm_height("still", 1)});
    BlendOptions blend{.clip = "b", .speed = Shares{{0, 1, 2}, {0, 2.5, 9}}};
    const auto weight_at = [&](double time) {
        const std::vector<BlendReport::Key> keys = blended(scene, {.blend = blend}).blend.keys;
        const auto key = std::ranges::find(keys, time, &BlendReport::Key::time);
        REQUIRE(key != keys.end());
        return key->weights[1];
    };
    CHECK(weight_at(0) == 0);
    // Strides of 1 and 2 m in 1 and 0.5 s: at this weight they make 2.5 m/s.
    CHECK(std::abs(weight_at(1) - 2.0 / 3) < 1e-12);
    CHECK(weight_at(2) == 1);
    blend.clip_speeds = {0, 10};
    CHECK(std::abs(weight_at(1) - 0.4) < 1e-12);
    blend.clip_speeds = {};
    blend.clip = "still";
    CHECK_ERROR(blended(scene, {.blend = blend}, "still"), "--clip-speeds");
}

TEST_CASE("a mask blends a bone and its descendants, and unkeyed bones rest", "[anim]") {
    const Scene scene = arm_scene({stride("a", 1, 2),
                                   {"b",
                                    {{0, "translation", {0}, {9, 0, 0}},
                                     {1, "translation", {0}, {0, 4, 0}},
                                     {2, "translation", {0}, {5, 0, 0}}}}});
    const auto hand_with = [&](const std::vector<Mask>& masks) {
        const BlendOptions blend{.clip = "b", .weight = steady(0.5), .masks = masks};
        return bone_point(scene, blended(scene, {.blend = blend}).clip, "hand", 0.5);
    };
    CHECK(distance(hand_with({}), {7.5, 2, 0.5}) < 1e-9);
    CHECK(distance(hand_with({{"arm"}}), {3, 2, 1}) < 1e-9);
    CHECK(distance(hand_with({{"hand", 0}, {"arm", 0.5}}), {1, 1, 1}) < 1e-9);
    CHECK_ERROR(hand_with({{"leg"}}), "--mask");
}

TEST_CASE("a sequence cross-fades, and overlapping fades are normalised", "[anim]") {
    const Scene scene = arm_scene({arm_height("a", 0), arm_height("b", 3), arm_height("c", 6)});
    const auto sequence = [&](const std::vector<double>& fades) {
        return blended(
            scene, {.blend = {.then = {"b", "c"}, .cross_fades = {fades.begin(), fades.end()}}});
    };
    const Prepared thirds = sequence({1});
    CHECK(bone_point(scene, thirds.clip, "arm", 0.5).y() == 3);
    CHECK(thirds.blend.keys[15].weights == std::vector(3, 1.0 / 3));

    const Clip clip = sequence({0.5, 0}).clip;
    CHECK(clip.duration == 2.5);
    CHECK(bone_point(scene, clip, "arm", 0.625).y() == 0.75);
    CHECK(bone_point(scene, clip, "arm", 1.5).y() == 6);
    CHECK(make_motion(scene.rig, clip, {1}).steps == std::vector{1.5});
    CHECK_ERROR(sequence({2}), "--cross-fade: 2 s is longer than 'a'");
    CHECK_ERROR(sequence({0, 0, 0}), "3 lengths for 2 changes");
}

TEST_CASE("each clip of a sequence goes on from where the last one arrived", "[anim]") {
    TestClip corner = stride("a", 1, 1);
    corner.channels.push_back({0, "rotation", {0, 1}, turns(Vec3::UnitY(), {0, 90})});
    const Scene scene = arm_scene({corner, stride("b", 1, 3)});
    const Clip clip = blended(scene, {.blend = {.then = {"b"}, .cross_fades = {0}}}).clip;
    CHECK(distance(bone_point(scene, clip, "root", 2), {3, 0, 1}) < 1e-6);
    CHECK(fastest_speed(scene, clip, "root") < 3.01);
}

TEST_CASE("a captured walk blends into a run with no jump in a foot's path", "[.][assets]") {
    const Scene scene = load_scene({asset("fbx/walk.fbx"), {asset("fbx/run.fbx")}});
    const auto foot_speed = [&](const Clip& first, const MotionOptions& options) {
        return fastest_speed(scene, prepare(scene, first, options).clip, "LeftFoot");
    };
    REQUIRE(scene.clips.size() == 2);
    const Clip& run = scene.clips.back();
    const BlendOptions blend{.clip = run.name, .duration = 4, .weight = ramp, .align = "LeftFoot"};
    CHECK(foot_speed(scene.clips.front(), {.blend = blend}) < 1.05 * foot_speed(run, {}));
}

TEST_CASE("the knight's walk and run are found 0.15 of a cycle apart", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    for (const char* foot : {"foot.l", "foot.r"}) {
        const BlendOptions blend{.clip = "Running_A", .weight = ramp, .align = foot};
        const double offset = blended(scene, {.blend = blend}, "Walking_A").blend.keys[0].phases[1];
        INFO(foot << ": " << offset);
        CHECK(std::abs(offset - 0.15) < 0.03);
    }
}

} // namespace trailbake::test
