#include "support/trails.h"
#include "trailbake/review/picture/camera.h"
#include "trailbake/review/preview.h"

namespace trailbake::test {
namespace {

/// From the head of the trail's tip edge to the nearest vertex of the parts with this name.
double gap_to(const PlayedFile& file, std::string_view name, double time) {
    const std::vector<std::vector<Vec3>> points = pose(file, clips_to_show(file, {}).front(), time);
    const auto effect = std::ranges::find_if(file.parts, &Primitive::effect) - file.parts.begin();
    constexpr std::size_t tip_column = 4; // With the default --columns.
    const Vec3 head = points.at(effect)[tip_column];
    double gap = HUGE_VAL;
    for (std::size_t part = 0; part < points.size(); ++part) {
        if (file.parts[part].name != name) {
            continue;
        }
        for (const Vec3& point : points[part]) {
            gap = std::min(gap, distance(point, head));
        }
    }
    REQUIRE(std::isfinite(gap));
    return gap;
}

PlayedFile slash_of(const char* input, const std::string& flags) {
    return bake_one(Kind::trail, testdata(input), "--clip Slash " + flags).file;
}

Settings character(const char* name) {
    return {{"input", {to_text(testdata(name))}}};
}

} // namespace

TEST_CASE("a character makes the motion that the effect was baked from", "[review]") {
    for (const std::string edits :
         {"", "--mirror --time-scale 0.5", "--range 0.2:0.8 --clip-name cut",
          "--blend Spin --weight 0.3 --duration 1", "--space hips", "--playback morph", "--embed",
          "--output a.fbx"}) {
        INFO(edits);
        CHECK(gap_to(
                  stage_file(slash_of("hero.glb", "--blade Sword " + edits), character("hero.glb")),
                  "Sword", 0.4) < 0.02);
    }
    CHECK(gap_to(stage_file(slash_of("hero.fbx", "--blade Sword"), character("hero.fbx")), "Sword",
                 0.4) < 0.01);
    CHECK_ERROR(stage_file(slash_of("hero.glb", "--blade Sword"), character("mace.glb")),
                "--clips-from");
}

TEST_CASE("a weapon hangs from the socket of the bake, unless a flag moves it", "[review]") {
    const std::string mace = to_text(testdata("mace.glb"));
    const std::string socket = "--bone hand.l --weapon-offset 0,0.3,0.1 --weapon-rotation 30,0,60 "
                               "--weapon-scale 3 --weapon " +
                               mace;
    const PlayedFile baked = slash_of("hero.fbx", socket);
    Settings flags = character("hero.fbx");
    flags["weapon"] = {mace};
    const PlayedFile staged = stage_file(baked, flags);
    const std::string name = staged.parts.back().name;
    CHECK(gap_to(staged, name, 0.4) < 0.1);
    flags["weapon-offset"] = {"0,0.3,3"};
    CHECK(gap_to(stage_file(baked, flags), name, 0.4) > 1);
    CHECK(gap_to(stage_file(slash_of("hero.glb", "--embed " + socket), {{"weapon", {mace}}}), name,
                 0.4) < 0.1);
    CHECK_ERROR(stage_file(baked, {{"weapon", {mace}}}), "without --character");
}

TEST_CASE("a character with no mesh shows its bones", "[review]") {
    const Scratch scratch;
    const Path path = scratch.write(
        "arm.bvh",
        "HIERARCHY\nROOT hips\n{\nOFFSET 0 100 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
        "JOINT hand\n{\nOFFSET 50 0 0\nCHANNELS 0\nEnd Site\n{\nOFFSET 10 0 0\n}\n}\n}\n"
        "MOTION\nFrames: 2\nFrame Time: 0.5\n0 0 0\n90 0 0\n");
    const PlayedFile baked = bake_one(Kind::trail, path, "--bone hips --tip-bone hand").file;
    CHECK(gap_to(stage_file(baked, {{"input", {to_text(path)}}}), "skeleton", 0.3) < 2e-3);
}

TEST_CASE("a name hides its meshes, and those below it", "[review]") {
    const PlayedFile file = slash_of("hero.glb", "--blade Sword --embed");
    for (const char* pattern : {"Sw*", "hand.r"}) {
        const std::vector<bool> hidden = matching_parts(file, {pattern});
        REQUIRE(hidden.size() == file.parts.size());
        for (std::size_t part = 0; part < hidden.size(); ++part) {
            CHECK(hidden[part] == (file.parts[part].name == "Sword"));
        }
    }
    CHECK_ERROR(matching_parts(file, {"Swrod"}), "'Sword'");
}

} // namespace trailbake::test
