#include "support/gltf_views.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {
namespace {

Vec3 hand_point(const Scene& scene, double time, const Vec3& point = Vec3::Zero()) {
    return bone_point(scene, scene.clips.front(), "hand", time, point);
}

} // namespace

TEST_CASE("glTF LINEAR rotation turns at a constant rate", "[import]") {
    const Scene scene = read_gltf(hand_rig({{1, "rotation", {0, 1}, turns({0, 0, 1}, {0, 160})}}));
    const double angle = 40 * pi / 180;
    CHECK(distance(hand_point(scene, 0.25, {1, 0, 0}), {std::cos(angle), std::sin(angle), 0}) <
          1e-6);
}

TEST_CASE("glTF STEP holds until the next key, typed as a decimal", "[import]") {
    const Scene scene =
        read_gltf(hand_rig({{1, "translation", {0, 0.1, 1}, {0, 0, 0, 4, 0, 0, 4, 0, 0}, "STEP"}}));
    CHECK(hand_point(scene, 0.099).x() == 0);
    CHECK(hand_point(scene, 0.1).x() == 4);
    CHECK(scene.clips[0].track(1)->steps.size() == 1);
}

TEST_CASE("glTF CUBICSPLINE reproduces a cubic", "[import]") {
    // x = t^3 over two seconds: values 0 and 8, slopes 0 and 12.
    const Scene scene =
        read_gltf(hand_rig({{1,
                             "translation",
                             {0, 2},
                             {9, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 9, 0, 0},
                             "CUBICSPLINE"}}));
    CHECK(std::abs(hand_point(scene, 0.7).x() - 0.343) < 1e-9);
}

TEST_CASE("glTF accessors may be normalised, strided or sparse", "[import]") {
    SECTION("normalised") {
        Json document = hand_rig({{1, "rotation", {0, 1}, turns({0, 0, 1}, {0, 0})}});
        const auto view = add_view<std::int16_t>(document, {0, 0, 0, 32767, 0, 0, -32768, 0});
        document["accessors"][1].update(
            Json{{"bufferView", view}, {"componentType", 5122}, {"normalized", true}});
        CHECK(distance(hand_point(read_gltf(document), 0.5, {1, 0, 0}), {0, -1, 0}) < 1e-6);
    }
    SECTION("strided") {
        Json document = sliding_rig(4);
        const auto view = add_view<float>(document, {7, 1, 0, 0, 7, 3, 0, 0});
        document["bufferViews"][view]["byteStride"] = 16;
        document["accessors"][1].update(Json{{"bufferView", view}, {"byteOffset", 4}});
        CHECK(hand_point(read_gltf(document), 0.5).x() == 2);
    }
    SECTION("sparse, over zeros") {
        Json document = sliding_rig(4);
        const auto indices = add_view<std::uint8_t>(document, {1});
        const auto values = add_view<float>(document, {9, 0, 0});
        document["accessors"][1].erase("bufferView");
        document["accessors"][1]["sparse"] = {
            {"count", 1},
            {"indices", {{"bufferView", indices}, {"componentType", 5121}}},
            {"values", {{"bufferView", values}}}};
        CHECK(hand_point(read_gltf(document), 0.5).x() == 4.5);
    }
}

TEST_CASE("A mirrored, stretched matrix node places its child as the matrix does", "[import]") {
    Json document = sliding_rig(4);
    document["nodes"][0]["matrix"] = {0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1};
    CHECK(distance(hand_point(read_gltf(document), 0.25, {0, 1, 1}), {8, 8, 8}) < 1e-9);
}

TEST_CASE("KHR_animation_pointer moves a node too", "[import]") {
    Json document = sliding_rig(4);
    document["animations"][0]["channels"][0]["target"] = {
        {"path", "pointer"},
        {"extensions", {{"KHR_animation_pointer", {{"pointer", "/nodes/1/translation"}}}}}};
    CHECK(hand_point(read_gltf(document), 0.5).x() == 2);
}

TEST_CASE("Damaged glTF is an error that names the cause", "[import]") {
    const auto with = [](const char* pointer, const Json& value) {
        Json document = sliding_rig(4);
        document[Json::json_pointer(pointer)] = value;
        return hand_point(read_gltf(document), 0);
    };
    CHECK_ERROR(with("/accessors/1/count", 3), "accessor 1: a count of 3");
    CHECK_ERROR(with("/accessors/1/count", 1), "keys need 2");
    CHECK_ERROR(with("/accessors/1/bufferView", 9), "'bufferView' is 9, out of range");
    CHECK_ERROR(with("/accessors/1/byteOffset", -4), "not a count");
    CHECK_ERROR(with("/bufferViews/1/byteLength", 999), "past the end of buffer 0");
    CHECK_ERROR(with("/buffers/0/byteLength", 999), "of the 999 stated");
    CHECK_ERROR(with("/buffers/0/uri", "../notes.txt"), "not a .bin file");
    CHECK_ERROR(with("/animations/0/channels/0/target/node", 2), "'node' is 2, out of range");
    CHECK_ERROR(with("/animations/0/channels/0/sampler", 1), "'sampler' is 1");
    CHECK_ERROR(with("/nodes/1/children", {0}), "cycle");
    CHECK_ERROR(with("/nodes/1/scale", {1, 2}), "'scale' is not 3 numbers");
    CHECK_ERROR(with("/extensionsRequired", {"ACME_motion"}), "ACME_motion");
    CHECK_ERROR(with("/asset/version", "1.0"), "glTF 1.0");
    CHECK_ERROR(read_gltf(hand_rig({{1, "scale", {1, 0}, {1, 1, 1, 2, 2, 2}}})), "rising order");
    CHECK_ERROR(hand_point(read_gltf(hand_rig({{1, "scale", {0}, {1, std::nan(""), 1}}})), 0),
                "is nan");
}

TEST_CASE("A buffer's URI keeps its plus signs and loses its escapes", "[import]") {
    const Scratch scratch;
    const std::vector<float> numbers{0, 1, 0, 0, 0, 6, 0, 0};
    scratch.write("a+b c.bin", {reinterpret_cast<const char*>(numbers.data()), 32});
    Json document = sliding_rig(4);
    document["buffers"][0]["uri"] = "a+b%20c.bin";
    document["images"] = {{{"uri", "missing.png"}}};
    const Scene scene = load_scene({scratch.write("rig.gltf", "\xEF\xBB\xBF" + document.dump())});
    CHECK(hand_point(scene, 0.5).x() == 3);
    CHECK(context_of([&] { load_scene({scene.path}); }).files.size() == 2);
}

TEST_CASE("The small real glTF cases give their listed results", "[.][assets]") {
    const auto open = [](const std::string& name) { return load_scene({asset("gltf/" + name)}); };
    const std::vector<std::pair<std::string, double>> moved{
        {"linear", 0.5},      {"nomesh", 0.5},   {"bom", 0.5}, {"bin_pct", 0.5}, {"bin_plus", 0.5},
        {"tex_missing", 0.5}, {"tex_ktx2", 0.5}, {"step", 0},  {"cubic", 2},     {"sparse", 4.5}};
    for (const auto& item : moved) {
        INFO(item.first);
        CHECK(std::abs(hand_point(open(item.first + ".gltf"), 0.5).x() - item.second) < 1e-6);
    }
    for (const char* name : {"rotf.gltf", "rot16.gltf", "pack_plain.glb", "pack_c.glb"}) {
        INFO(name);
        CHECK(distance(hand_point(open(name), 0.5, {1, 0, 0}), Vec3(1, 1, 0).normalized()) < 1e-3);
    }
    for (const char* name : {"dup.gltf", "noname.gltf"}) {
        const Scene scene = open(name);
        CHECK_ERROR(hand_point(scene, 0.5), "'#1'");
        CHECK(bone_point(scene, scene.clips[0], "#1", 0.5).x() == 0.5);
    }
    for (const std::string name :
         {"bin_missing", "count_over", "view_over", "viewidx_over", "node_over", "cycle"}) {
        CHECK_ERROR(open(name + ".gltf"), name);
    }
    CHECK(open("interpolation_test.gltf").clips.size() == 9);
}

} // namespace trailbake::test
