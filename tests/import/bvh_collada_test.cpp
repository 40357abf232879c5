#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/import/import.h"

namespace trailbake::test {
namespace {

Scene open_text(std::string_view name, std::string_view text,
                std::optional<double> unit_scale = std::nullopt) {
    const Scratch scratch;
    return load_scene({scratch.write(name, text), {}, unit_scale});
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

const std::string two_joints = R"(HIERARCHY
ROOT Hips
{
  OFFSET 0 90 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Right Händ {
    OFFSET 10 20 0
    CHANNELS 3 Yrotation Zrotation Xrotation
    End Site
    {
      OFFSET 0 8 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.04
0 90 0 0 0 0 0 0 0
1 92 3 10 20 30 40 50 60
3 92 3 10 20 30 40 50 100
)";

std::string dae_channel(const std::string& target, std::string_view times, std::string_view values,
                        std::string_view mode = "LINEAR") {
    return fmt::format(R"(<animation id="{0}">
<source id="{0}-in"><float_array>{1}</float_array></source>
<source id="{0}-out"><float_array>{2}</float_array></source>
<source id="{0}-mode"><Name_array>{3} {3}</Name_array></source>
<sampler id="{0}-sampler"><input semantic="INPUT" source="#{0}-in"/>
<input semantic="OUTPUT" source="#{0}-out"/><input semantic='INTERPOLATION' source='#{0}-mode'/>
</sampler><channel source="#{0}-sampler" target="{0}"/></animation>)",
                       target, times, values, mode);
}

std::string dae_file(std::string_view animations, std::string_view up = "Z_UP",
                     std::string_view clips = "") {
    return fmt::format(R"(<?xml version="1.0"?><!-- <a comment> -->
<COLLADA version="1.4.1"><asset><unit meter="0.5"/><up_axis>{}</up_axis></asset>
<library_animations>{}</library_animations>
<library_animation_clips>{}</library_animation_clips>
<library_visual_scenes><visual_scene id="s">
<node id="arm" name="Arm"><matrix sid="m">1 0 0 1 0 1 0 2 0 0 1 3 0 0 0 1</matrix>
<node id="hand.r" name="Hand &amp; R" type="JOINT"><translate sid="t">0 4 0</translate>
<rotate sid="z">0 0 1 0</rotate><rotate sid="x">1 0 0 0</rotate><scale>2 2 2</scale>
</node></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
                       up, animations, clips);
}

} // namespace

TEST_CASE("BVH turns in each joint's channel order, and slerps between frames", "[import]") {
    const Scene scene = open_text("wave.BVH", "\xEF\xBB\xBF" + two_joints);
    const auto expected = [](double x, double last_turn) {
        return Affine(Eigen::Scaling(0.01) * Eigen::Translation3d(x, 92, 3) *
                      turned(10, Vec3::UnitZ()) * turned(20, Vec3::UnitX()) *
                      turned(30, Vec3::UnitY()) * Eigen::Translation3d(10, 20, 0) *
                      turned(40, Vec3::UnitY()) * turned(50, Vec3::UnitZ()) *
                      turned(last_turn, Vec3::UnitX()) * Eigen::Translation3d(0, 8, 0));
    };
    CHECK(near(world_at(scene, "Right Händ_end", 0.04), expected(1, 60)));
    CHECK(near(world_at(scene, "Right Händ_end", 0.05), expected(1.5, 70)));
    CHECK(scene.clips[0].name == "wave");
    CHECK(scene.clips[0].duration == 0.08);
    CHECK(scene.clips[0].frame_rate == 25);
}

TEST_CASE("BVH is in centimetres unless it is too small for that or a unit is given", "[import]") {
    CHECK(open_text("a.bvh", two_joints).metres_per_unit == 0.01);
    const std::string small =
        replaced(replaced(two_joints, "10 20 0", "0.1 0.2 0"), "0 8 0", "0 0.1 0");
    CHECK(open_text("a.bvh", small).metres_per_unit == 1);
    const Scene inches = open_text("a.bvh", two_joints, 0.0254);
    CHECK(distance(world_at(inches, "Hips", 0).translation(), {0, 2.286, 0}) < 1e-9);
}

TEST_CASE("BVH that is damaged or unsupported is refused", "[import]") {
    const auto with = [](std::string_view from, std::string_view to) {
        return open_text("a.bvh", replaced(two_joints, from, to));
    };
    CHECK_ERROR(with("Frames: 3", "Frames: 2000000000"), "cut short");
    CHECK_ERROR(with("50 100", "50"), "cut short");
    CHECK_ERROR(with("50 100", "50 nan"), "'nan' where a number");
    CHECK_ERROR(with("Time: 0.04", "Time: 0"), "Frame Time");

    CHECK_ERROR(with("3 Yrotation", "3 Yscale"), "'Yscale'");
}

TEST_CASE("A BVH position channel replaces its part of the offset", "[import]") {
    const Scene scene = open_text("a.bvh", replaced(two_joints, "3 Yrotation", "3 Yposition"));
    CHECK(distance(scene.clips[0].track(1)->at(0.04).translation, {10, 40, 0}) < 1e-9);
}

TEST_CASE("Collada may hold CDATA and character references", "[import]") {
    const Scene scene = load_scene({testdata("cases/cdata.dae")});
    CHECK(scene.up_axis == "+Z");
    CHECK(scene.rig.nodes[0].name == "Épaule");
}

TEST_CASE("Collada matrices are keyed, with the unit and each up axis applied", "[import]") {
    const std::string keys = dae_channel(
        "arm/m", "0 2", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1  0 -1 0 8 1 0 0 0 0 0 1 0 0 0 0 1");
    const Affine in_file = Eigen::Scaling(0.5) * Eigen::Translation3d(2, 0, 0) *
                           turned(22.5, Vec3::UnitZ()) * Eigen::Translation3d(0, 4, 0) *
                           Eigen::Scaling(2.0);
    const auto hand = [&](std::string_view up) {
        return world_at(open_text("a.dae", dae_file(keys, up)), "Hand & R", 0.5);
    };
    CHECK(near(hand("Y_UP"), in_file, 1e-5));
    CHECK(near(hand("Z_UP"), turned(-90, Vec3::UnitX()) * in_file, 1e-5));
    CHECK(near(hand("X_UP"), turned(90, Vec3::UnitZ()) * in_file, 1e-5));
}

TEST_CASE("Collada channels of one node combine, with angles linear between keys", "[import]") {
    const std::string keys = dae_channel("hand.r/z.ANGLE", "0 2", "0 400") +
                             dae_channel("hand.r/x.ANGLE", "0 1", "0 90") +
                             dae_channel("hand.r/t.X", "0 4", "0 8") +
                             dae_channel("arm/m(3)(0)", "0 1", "1 1", "BEZIER");
    const auto expected = [](double time) {
        return Affine(Eigen::Scaling(0.5) * Eigen::Translation3d(1 + 2 * time, 6, 3) *
                      turned(200 * time, Vec3::UnitZ()) * turned(90 * time, Vec3::UnitX()) *
                      Eigen::Scaling(2.0));
    };
    const Scene whole = open_text("a.dae", dae_file(keys, "Y_UP"));
    REQUIRE(whole.clips.size() == 1);
    CHECK(whole.clips[0].duration == 4);
    CHECK(near(world_at(whole, "Hand & R", 0.777), expected(0.777), 1e-4));

    const Scene part =
        open_text("a.dae", dae_file("<animation id='all'>" + keys + "</animation>", "Y_UP",
                                    R"(<animation_clip name="late" start="0.5" end="1">
                             <instance_animation url="#all"/></animation_clip>)"));
    CHECK(part.clips[0].name == "late");
    CHECK(part.clips[0].duration == 0.5);
    CHECK(near(world_at(part, "Hand & R", 0.277), expected(0.777), 1e-4));
}

TEST_CASE("Collada that is damaged or unsupported is refused", "[import]") {
    const auto hand = [](const std::string& text) {
        return world_at(open_text("a.dae", text), "Hand & R", 0);
    };
    CHECK_ERROR(hand(dae_file(dae_channel("hand.r/t.X", "0 1", "0 1", "BEZIER"))), "BEZIER keys");
    CHECK_ERROR(hand(dae_file(dae_channel("hand.r/t.X", "0 1", "0 1", "STEP"))), "STEP keys");
    CHECK_ERROR(hand(dae_file(dae_channel("hand.r/t", "0 1", "0 1"))), "does not fit");
    CHECK_ERROR(hand(dae_file(dae_channel("hand.r/t.X", "0 1", "0 1 2"))), "3 values for 2 keys");
    CHECK_ERROR(hand(replaced(dae_file(""), "<scale>2 2 2</scale>", "<skew/>")), "<skew>");
    CHECK_ERROR(hand(replaced(dae_file(""), "</node>", "")), "XML is damaged");
    CHECK_ERROR(hand(dae_file("").substr(0, 300)), "cut short");
}

} // namespace trailbake::test
