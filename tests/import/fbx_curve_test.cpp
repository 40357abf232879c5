#include "import/fbx_text.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/edits.h"
#include "trailbake/core/time.h"

namespace trailbake::test {
namespace {

Clip slide_clip(const std::vector<FbxKey>& keys, std::string_view records = "", FbxText file = {}) {
    file.curve(file.curve_node(file.model("hand"), "Lcl Translation", ""), "X", keys, records);
    return file.read().clips.front();
}

Track slide(const std::vector<FbxKey>& keys, std::string_view records = "") {
    return *slide_clip(keys, records).track(0);
}

bool x_is(const Track& track, double time, double expected, double tolerance = 1e-6) {
    UNSCOPED_INFO("x at " << time << " is " << track.at(time).translation.x());
    return std::abs(track.at(time).translation.x() - expected) < tolerance;
}

/// Whether the slopes just before and just after a time are these.
bool slopes_are(const Track& track, double time, double left, double right) {
    constexpr double step = 1e-5;
    const double here = track.at(time).translation.x();
    return x_is(track, time - step, here - left * step, step / 100) &&
           x_is(track, time + step, here + right * step, step / 100);
}

/// Chords of 1 and 3 round a key a third of the way between its neighbours.
Track bend(unsigned flags, float bias = 0, double last = 7) {
    return slide({{0, 0, flags, {0, -bias}}, {1, 1, flags, {bias}}, {3, last, flags}});
}

/// Rises from 1 to 3 between 1.5 and 2 s.
Track extrapolated(char type, int count) {
    const std::string rule = fmt::format("{{ Type: {} Repetition: {} }}\n", type, count);
    return slide({{1.5, 1}, {2, 3}}, "Pre-Extrapolation: " + rule + "Post-Extrapolation: " + rule);
}

} // namespace

TEST_CASE("FBX linear keys join straight, and hold outside", "[import]") {
    const Track track = slide({{1, 2}, {3, 6}});
    CHECK((x_is(track, 0, 2) && x_is(track, 1.5, 3) && x_is(track, 4, 6)));
    CHECK(track.corners == std::vector<double>{0, 1, 3, 4});
    CHECK(track.steps.empty());
}

TEST_CASE("An FBX curve that never changes holds still", "[import]") {
    for (const Track& track : {slide({{1, 5}}), slide({{0, 5, key_auto}, {1, 5, key_auto}})}) {
        CHECK(x_is(track, 0.5, 5));
        CHECK(track.corners.empty());
    }
}

TEST_CASE("FBX constant keys step only where the value changes", "[import]") {
    const Track held = slide({{0, 1, key_hold}, {0.1, 2, key_hold}, {2, 2, key_hold}});
    CHECK((x_is(held, 0.0999, 1) && x_is(held, 0.1, 2)));
    CHECK(held.steps == std::vector{0.1});

    const Track next = slide({{1, 1, key_hold | key_hold_next}, {2, 5}});
    CHECK((x_is(next, 1, 1) && x_is(next, 1.001, 5)));
    CHECK(next.steps == std::vector{1.0});

    FbxText file;
    file.animate(file.model("wheel"), "Lcl Rotation", "Z", {{0, 0, key_hold}, {1, 360}});
    CHECK(file.read().clips[0].track(0)->steps.empty());
}

TEST_CASE("FBX user tangents reproduce a cubic, printed as bits or as floats", "[import]") {
    for (const int version : {7100, 7200}) {
        const Clip clip = slide_clip({{0, 0, key_user, {0, 12}}, {2, 8, key_user}}, "", {version});
        CHECK(x_is(*clip.track(0), 0.7, 0.343));
    }
    const Track broken =
        slide({{0, 0, key_user, {0, 2}}, {1, 1, key_user | key_broken, {-3}}, {2, 0, key_user}});
    CHECK(slopes_are(broken, 1, 2, -3));
}

TEST_CASE("FBX weighted tangents are a Bezier in time and value", "[import]") {
    // The control points are (0, 0), (1.6, 1.6), (1.8, 3.2) and (2, 3); this is a quarter along.
    const double time = (27 * 1.6 + 9 * 1.8 + 2) / 64;
    const double value = (27 * 1.6 + 9 * 3.2 + 3) / 64;
    for (const int version : {7100, 7400}) {
        const FbxKey first{0, 0, key_user | key_both_weighted, {1, -1, fbx_weights(8000, 1000)}};
        CHECK(x_is(*slide_clip({first, {2, 3, key_user}}, "", {version}).track(0), time, value));
    }
    const Track unflagged = slide({{0, 0, key_user, {0, 0, fbx_weights(8000, 1000)}}, {2, 4}});
    CHECK(x_is(unflagged, 1, 2));
}

TEST_CASE("FBX auto tangents are derived from the neighbours", "[import]") {
    CHECK(slopes_are(bend(key_auto | key_time_independent), 1, 7.0 / 3, 7.0 / 3));
    CHECK(slopes_are(bend(key_auto), 1, 2, 2));
    CHECK(x_is(bend(key_auto), 1e-4, 1e-4));
    SECTION("bias leans towards one chord") {
        CHECK(slopes_are(bend(key_auto, 50), 1, 2.5, 2.5));
        CHECK(slopes_are(bend(key_auto, -100), 1, 1, 1));
        CHECK(slopes_are(bend(key_auto, 600), 1, 48, 48));
    }
    SECTION("clamps") {
        CHECK(slopes_are(bend(key_auto | key_clamp, 0, 1), 1, 0, 0));
        CHECK(slopes_are(bend(key_auto | key_progressive_clamp, 0, -5), 1, 0, 0));
        CHECK(slopes_are(bend(key_auto | key_progressive_clamp, 0, 61), 1, 3, 3));
        CHECK(x_is(bend(key_auto | key_progressive_clamp), 1e-4, 0));
    }
}

TEST_CASE("FBX TCB tangents follow Kochanek and Bartels", "[import]") {
    const std::array<float, 3> shape{0.5F, 0.25F, -0.5F};
    const Track track = slide({{0, 0, key_tcb}, {1, 1, key_tcb, shape}, {2, 4, key_tcb}});
    CHECK(
        slopes_are(track, 1, (0.5 * 0.75 + 1.5 * 1.25 * 3) / 4, (0.5 * 1.25 + 1.5 * 0.75 * 3) / 4));
    CHECK(x_is(track, 1e-4, 1e-4));
}

TEST_CASE("FBX curves extrapolate on both sides", "[import]") {
    const auto gives = [](char type, int count, double before, double after) {
        const Track track = extrapolated(type, count);
        return x_is(track, 0.375, before) && x_is(track, 3.125, after);
    };
    CHECK(gives('C', -1, 1, 3));
    CHECK(gives('Q', -1, 1, 3));
    CHECK(gives('K', -1, -3.5, 7.5));
    CHECK(gives('R', -1, 2.5, 1.5));
    CHECK(gives('R', 0, 1, 3));
    CHECK(gives('M', -1, 1.5, 2.5));
    CHECK(gives('M', 1, 3, 1));
    CHECK(gives('A', -1, -3.5, 7.5));
    CHECK(gives('A', 2, -3, 7));
    CHECK(extrapolated('R', 1).steps == std::vector{1.5, 2.0});
    CHECK(extrapolated('M', -1).steps.empty());
    CHECK(extrapolated('A', -1).corners.size() == 9);
}

TEST_CASE("Resampled FBX slerps between frames where raw curves swing wide", "[import]") {
    // Blender writes such keys: a small turn, as Euler angles that differ by half turns.
    FbxText file;
    const int node = file.curve_node(file.model("hand"), "Lcl Rotation", "");
    file.curve(node, "X", {{0, 0}, {1.0 / 30, 180}});
    file.curve(node, "Y", {{0, 80}, {1.0 / 30, 96}});
    file.curve(node, "Z", {{0, 0}, {1.0 / 30, 180}});
    Scene scene = file.read();
    CHECK(!near(world_at(scene, "hand", 1.0 / 60), turned(82, Vec3::UnitY()), 0.1));
    scene.clips[0] = resample(scene.clips[0], scene.clips[0].frame_rate);
    CHECK(near(world_at(scene, "hand", 1.0 / 60), turned(82, Vec3::UnitY())));
}

TEST_CASE("A resampled step stays a step, off the frames and late in a long take", "[import]") {
    FbxText file;
    file.take = fbx_property("LocalStop", "9237231600000"); // 200 s.
    for (const double time : {0.11, 0.5, 150.01}) {
        const Clip clip = slide_clip({{0, 0, key_hold}, {time, 1}}, "", file);
        const Track track = *resample(clip, 30).track(0);
        CHECK((x_is(track, time - step_margin, 0) && x_is(track, time + step_margin, 1)));
        CHECK(track.steps.size() == 1);
    }
}

} // namespace trailbake::test
