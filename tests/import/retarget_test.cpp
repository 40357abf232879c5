#include "import/fbx_text.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/edits.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {
namespace {

/// The worst difference, over a clip, in where a node is or where its axes reach at 1 m.
double motion_gap(const Scene& found, const Scene& expected, std::string_view clip,
                  std::string_view node) {
    const auto poses = [&](const Scene& scene) {
        const Clip& chosen = find_clip(scene.clips, clip);
        const int index = find_node(scene.rig, node);
        const Motion motion = make_motion(scene.rig, resample(chosen, 30), {index});
        std::vector<Affine> all;
        for (const double time : time_grid({0, chosen.duration}, 70)) {
            all.push_back(
                motion.at(time).front().scale(rest_scale(scene.rig, index).cwiseInverse()));
        }
        return all;
    };
    const std::vector<Affine> left = poses(found);
    const std::vector<Affine> right = poses(expected);
    REQUIRE(left.size() == right.size());
    double worst = 0;
    for (std::size_t index = 0; index < left.size(); ++index) {
        worst = worse_of(worst, (left[index].matrix() - right[index].matrix()).norm());
    }
    return worst;
}

struct Arm {
    static constexpr int hips_id = 3; ///< The first object of file().

    std::string prefix = "mixamorig:";
    bool socket = false;
    bool keyed = false;
    bool oriented = true;
    double units_per_metre = 1;
    std::string hand = "Hand";

    /// Hips that travel, and a hand with a pre-rotation that turns.
    FbxText file() const {
        FbxText text;
        text.settings = fbx_property("UnitScaleFactor", fmt::format("{}", 100 / units_per_metre));
        const std::string reach =
            fbx_property("Lcl Translation", fmt::format("{},0,0", units_per_metre));
        const int hips = text.model(prefix + "Hips", reach);
        const int wrist = text.model(
            prefix + hand, reach + (oriented ? fbx_property("PreRotation", "0,40,70") : ""), hips);
        if (socket) {
            text.model("Socket", reach, wrist);
        }
        if (keyed) {
            text.animate(hips, "Lcl Translation", "Z", {{0, 0}, {4, 3 * units_per_metre}});
            text.animate(wrist, "Lcl Rotation", "X", {{0, 0}, {4, 170}});
        }
        return text;
    }
};

Scene with_clips(const FbxText& clips, const Arm& rig = {.socket = true}) {
    const Scratch scratch;
    return load_scene({scratch.write("rig.fbx", rig.file().text()),
                       {scratch.write("big slash.fbx", clips.text())}});
}

} // namespace

TEST_CASE("A clip in its own file equals the single file", "[import]") {
    const Scene single = Arm{.socket = true, .keyed = true}.file().read();
    const auto gap = [&](const Arm& clips) {
        Scene scene;
        CHECK(context_of([&] { scene = with_clips(clips.file()); }).files.size() == 2);
        scene.clips = {Clip(*select_clips(scene.clips, {}).front())};
        CHECK(scene.clips[0].name == "big slash");
        return motion_gap(scene, single, "Take 001", "Socket");
    };
    CHECK(gap({.prefix = "mixamorig1:", .keyed = true}) < 1e-9);
    CHECK(gap({.prefix = "", .keyed = true, .units_per_metre = 100}) < 1e-9);
    CHECK(gap({.prefix = "mixamorig_", .keyed = true, .oriented = false, .units_per_metre = 100}) <
          1e-9);
}

TEST_CASE("A clip with other axes, and a root that the rig lacks, moves it alike", "[import]") {
    // The arm again, with +Z up: (x, y, z) is written as (x, -z, y).
    FbxText clips;
    clips.settings += fbx_property("UpAxis", "2") + fbx_property("FrontAxis", "1") +
                      fbx_property("FrontAxisSign", "-1");
    const std::string reach = fbx_property("Lcl Translation", "1,0,0");
    const int root = clips.model("Travel");
    clips.animate(root, "Lcl Translation", "Y", {{0, 0}, {4, -3}});
    const int wrist = clips.model("Hand", reach, clips.model("Hips", reach, root));
    clips.animate(wrist, "Lcl Rotation", "Z", {{0, 0}, {4, 80}});
    const Scene scene = with_clips(clips, {.socket = true, .oriented = false});
    CHECK(near(world_at(scene, "Socket", 2), Eigen::Translation3d(2, 0, 1.5) *
                                                 turned(40, Vec3::UnitY()) *
                                                 Eigen::Translation3d(1, 0, 0)));
}

TEST_CASE("No match for a clip's bones, or two, is an error that lists the names", "[import]") {
    FbxText stranger;
    stranger.animate(stranger.model("Paw"), "Lcl Rotation", "X", {{0, 0}, {1, 9}});
    CHECK_ERROR(with_clips(stranger), "It has 'Paw'; the rig has 'mixamorig:Hips'");

    FbxText cousin = Arm{.keyed = true}.file();
    for (const char* name : {"LeftArm", "RightArm", "LeftLeg", "RightLeg"}) {
        cousin.model(name, "", Arm::hips_id);
    }
    const Scratch scratch;
    CHECK_ERROR(load_scene({testdata("hero.glb"), {scratch.write("a.fbx", cousin.text())}}),
                "another skeleton: only 1 of its bones");

    FbxText twins = Arm{.prefix = "a:", .keyed = true}.file();
    twins.model("b:Hand", "", Arm::hips_id);
    CHECK_ERROR(world_at(with_clips(twins), "Socket", 0), "'a:Hand', 'b:Hand'");
    const FbxText renamed = Arm{.keyed = true, .units_per_metre = 100, .hand = "Wrist"}.file();
    CHECK_ERROR(world_at(with_clips(renamed), "Socket", 0), "this file's 'mixamorig:Wrist'");
}

TEST_CASE("A BVH clip takes the size of a rig with the same bones, or the unit given", "[import]") {
    const Scratch scratch;
    const Json rig = make_gltf(R"([{"name": "hips", "children": [1]},
        {"name": "hand", "translation": [0.254, 0, 0]}])",
                               {});
    ImportOptions options{scratch.write("rig.gltf", rig.dump()),
                          {scratch.write("hop.bvh", R"(HIERARCHY
ROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT Hand { OFFSET 10 0 0 CHANNELS 3 Zrotation Xrotation Yrotation } }
MOTION Frames: 2 Frame Time: 1
0 0 0 0 0 0 0 0 0   0 100 0 90 0 0 0 0 0)")}};
    CHECK(distance(world_at(load_scene(options), "hand", 1).translation(), {0, 2.794, 0}) < 1e-6);
    options.unit_scale = 0.01;
    CHECK(distance(world_at(load_scene(options), "hand", 1).translation(), {0, 1.254, 0}) < 1e-6);
}

TEST_CASE("Bones with other axes are converted, or refused if nothing shows how", "[import]") {
    // Five bones on the hips, each written with its axes turned by `axes(bone)`.
    const auto write = [](const Scratch& scratch, std::string_view name, const auto& axes,
                          double rest_turn) {
        Json nodes = {{{"name", "hips"}, {"children", {1, 2, 3, 4, 5}}}};
        const auto written = [&](int bone, double degrees) {
            const Quat parent = bone == 0 ? Quat::Identity() : axes(0);
            const Quat local =
                parent.conjugate() * Quat(turned(degrees, Vec3::UnitZ()).linear()) * axes(bone);
            return std::vector{local.x(), local.y(), local.z(), local.w()};
        };
        nodes[0]["rotation"] = written(0, rest_turn);
        for (int bone = 1; bone <= 5; ++bone) {
            nodes.push_back(
                {{"name", std::to_string(bone)},
                 {"rotation", written(bone, 0)},
                 {"translation", to_json(Vec3(axes(0).conjugate() * Vec3(bone, 1, 4 - bone)))}});
        }
        const TestClip clip{
            "swing", {{0, "rotation", {0}, written(0, 25)}, {1, "rotation", {0}, written(1, 50)}}};
        return scratch.write(name, make_gltf(nodes.dump(), {clip}).dump());
    };
    const Scratch scratch;
    const Path rig = write(
        scratch, "rig.gltf", [](int) { return Quat::Identity(); }, 0);
    const auto gap = [&](const auto& axes, double rest_turn) {
        return motion_gap(load_scene({rig, {write(scratch, "clip.gltf", axes, rest_turn)}}),
                          load_scene({rig}), "swing", "1");
    };
    const auto swapped = [](int) { return Quat(turned(90, Vec3::UnitZ()).linear()); };
    const auto each_its_own = [](int bone) {
        return Quat(turned(130 + 9 * bone, Vec3(0.6, 0.8, 0)).linear());
    };
    CHECK(gap(swapped, 33) < 1e-5);
    CHECK(gap(each_its_own, 0) < 1e-5);
    CHECK_ERROR(gap(each_its_own, 33), "other axes and another rest pose");
}

TEST_CASE("A BVH clip is +Z up if that gives the rig's rest pose", "[import]") {
    const Scratch scratch;
    const Json rig = make_gltf(R"([{"name": "hips", "children": [1, 2, 3]},
        {"name": "a", "translation": [0, 1, 0]}, {"name": "b", "translation": [1, 0, 0]},
        {"name": "c", "translation": [0, 0, 1]}])",
                               {});
    const Scene scene =
        load_scene({scratch.write("rig.gltf", rig.dump()), {scratch.write("hop.bvh", R"(HIERARCHY
ROOT hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT a { OFFSET 0 0 1 CHANNELS 0 } JOINT b { OFFSET 1 0 0 CHANNELS 0 }
JOINT c { OFFSET 0 -1 0 CHANNELS 0 } }
MOTION Frames: 1 Frame Time: 1
0 0 2 90 0 0)")}});
    CHECK(
        near(world_at(scene, "b", 0), Eigen::Translation3d(0, 2, -1) * turned(90, Vec3::UnitY())));
}

TEST_CASE("The hero's clips cross between GLB and FBX", "[import]") {
    for (const auto& files :
         {std::pair("hero.glb", "hero.fbx"), std::pair("hero.fbx", "hero.glb")}) {
        const Scene own = load_scene({testdata(files.first)});
        const Scene crossed = load_scene({testdata(files.first), {testdata(files.second)}});
        CHECK(crossed.clips.size() == own.clips.size());
        for (const char* clip : {"Slash", "Run"}) {
            CHECK(find_clip(crossed.clips, clip).borrowed);
            CHECK(!find_clip(crossed.clips, clip).animation);
            for (const char* node : {"Hero", "root", "weapon.r", "Sword", "sash.5"}) {
                INFO(files.first << ", " << clip << ", " << node);
                CHECK(motion_gap(crossed, own, clip, node) < 2e-4);
            }
        }
    }
}

TEST_CASE("Clips answer to their action's name, and generic ones to their file's", "[import]") {
    const Scratch scratch;
    const auto write = [&](std::string_view file, const std::vector<std::string>& names) {
        return scratch.write(file, rig_with_clips(names).dump());
    };
    const Scene scene =
        load_scene({write("idle.gltf", {"mixamo.com", "Rig|Chop_Rig", "Rig|Stab|BaseLayer"}),
                    {write("kick.gltf", {"Armature|mixamo.com|Layer0"}), write("a.gltf", {"Jab"}),
                     write("b.gltf", {"Jab"})}});
    const auto name = [&](std::string_view asked) { return find_clip(scene.clips, asked).name; };
    CHECK(name("idle") == "mixamo.com");
    CHECK(name("Chop") == "Rig|Chop_Rig");
    CHECK(name("Stab") == "Rig|Stab|BaseLayer");
    CHECK(name("kick") == "kick");
    CHECK(name("b") == "b|Jab");
    CHECK_ERROR(name("Jab"), "2 clips match");
}

TEST_CASE("The knight moves the same with the clips of its FBX", "[.][assets]") {
    const Scene own = load_scene({asset("knight.glb")});
    const Scene crossed = load_scene({asset("knight.glb"), {asset("knight-attacks.fbx")}});
    for (const char* clip : {"1H_Melee_Attack_Chop", "1H_Melee_Attack_Slice_Diagonal"}) {
        CHECK(find_clip(crossed.clips, clip).borrowed);
        CHECK(motion_gap(crossed, own, clip, "1H_Sword") < 0.001);
    }
    const Scene run = load_scene({asset("fbx/run.fbx")});
    const Scene on_walker = load_scene({asset("fbx/walk.fbx"), {asset("fbx/run.fbx")}});
    CHECK(motion_gap(on_walker, run, "run", "RightHand") < 1e-6);
}

} // namespace trailbake::test
