#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

TEST_CASE("A bone is found by name, namespace, path or number", "[anim]") {
    const Rig rig = read_gltf(make_gltf(R"([
        {"name": "rig:Hips", "children": [1, 2, 5]}, {"name": "left", "children": [3]},
        {"name": "right", "children": [4]}, {"name": "hand"}, {"name": "hand"}, {"name": "a:left"}])",
                                        {}))
                        .rig;
    const auto number = [&](const char* name) { return rig.nodes[find_node(rig, name)].number; };
    CHECK(number("Hips") == 0);
    CHECK(number("left") == 1);
    CHECK(number("right/hand") == 4);
    CHECK(number("#3") == 3);
    CHECK_ERROR(number("hand"), "'rig:Hips/left/hand', 'rig:Hips/right/hand'");
    CHECK_ERROR(number("rihgt"), "nearest names are 'right'");
}

TEST_CASE("Clips that share a name, or have none, can each be chosen", "[anim]") {
    const TestChannel pose{0, "scale", {0}, {1, 1, 1}};
    const Scene scene = read_gltf(
        make_gltf("[{}]", {{"hit", {pose}}, {"hit", {pose}}, {"", {pose}}, {"h*", {pose}}}));
    CHECK(find_clip(scene.clips, "hit#1").animation == 1);
    CHECK(find_clip(scene.clips, "#2").animation == 2);
    CHECK_ERROR(find_clip(scene.clips, "hit"), "'hit#0', 'hit#1'");
    CHECK(select_clips(scene.clips, {"hi*", "#0"}).size() == 2);
    CHECK(select_clips(scene.clips, {"h*"}).size() == 1);
    CHECK_ERROR(select_clips(scene.clips, {}), "Choose with --clip");
    CHECK_ERROR(select_clips(scene.clips, {"x*"}), "no clip 'x*'");
}

} // namespace trailbake::test
