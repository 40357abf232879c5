#include "review/strips.h"
#include "support/baking.h"
#include "support/gltf_views.h"
#include "support/rigs.h"
#include "trailbake/write/formats.h"

#include <random>

namespace trailbake::test {
namespace {

/// A triangle on node 2, whose corners follow the root, both joints, and the elbow. The elbow
/// stands at x = 1 and turns 90 degrees in a second. A morph target lifts the last corner by 1 in
/// z.
Json bending_triangle() {
    Json document = make_gltf(R"([{"children": [1, 2]}, {"translation": [1, 0, 0]},
                      {"mesh": 0, "skin": 0, "translation": [0, 0, 7]}])",
                              {{"bend", {{1, "rotation", {0, 1}, turns(Vec3::UnitZ(), {0, 90})}}}});
    Json primitive;
    Json& attributes = primitive["attributes"];
    attributes["POSITION"] = add_accessor<float>(document, {0, 1, 0, 2, 0, 0, 3, 0, 0}, "VEC3");
    attributes["JOINTS_0"] =
        add_accessor<float>(document, {0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}, "VEC4");
    attributes["WEIGHTS_0"] =
        add_accessor<float>(document, {1, 0, 0, 0, 0.5, 0.5, 0, 0, 1, 0, 0, 0}, "VEC4");
    primitive["targets"][0]["POSITION"] =
        add_accessor<float>(document, {0, 0, 0, 0, 0, 0, 0, 0, 1}, "VEC3");
    document["meshes"][0]["primitives"][0] = primitive;
    const std::size_t binds =
        add_accessor<float>(document, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0,  0, 0, 1,
                                       1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1},
                            "MAT4");
    document["skins"][0] = {{"joints", {0, 1}}, {"inverseBindMatrices", binds}};
    return document;
}

void add_weight_keys(Json& document, const char* interpolation, const std::vector<float>& weights) {
    const std::size_t output = add_accessor(document, weights, "SCALAR");
    Json& animation = document["animations"][0];
    animation["samplers"].push_back(
        {{"input", 0}, {"output", output}, {"interpolation", interpolation}});
    animation["channels"].push_back(
        {{"sampler", 1}, {"target", {{"node", 2}, {"path", "weights"}}}});
}

PlayedFile play_document(const Json& document) {
    return read_played_file(document.dump(), "test.gltf");
}

} // namespace

TEST_CASE("a skin follows its joints and ignores its own node", "[review]") {
    const PlayedFile file = play_document(bending_triangle());
    const std::vector<Vec3> bent = pose(file, 0, 1).at(0);
    CHECK(distance(bent[0], {0, 1, 0}) < 1e-6);
    CHECK(distance(bent[1], {1.5, 0.5, 0}) < 1e-6);
    CHECK(distance(bent[2], {1, 2, 0}) < 1e-6);
    CHECK(distance(pose(file, 0, 1.0 / 3)[0][2], {1 + std::sqrt(3), 1, 0}) < 1e-6);
    CHECK(distance(pose(file, std::nullopt, 1)[0][2], {3, 0, 0}) < 1e-6);
}

TEST_CASE("a mesh without a skin follows its node", "[review]") {
    Json document = bending_triangle();
    document["nodes"][2].erase("skin");
    CHECK(distance(pose(play_document(document), 0, 1)[0][2], {3, 0, 7}) < 1e-6);
}

TEST_CASE("morph weights follow each interpolation", "[review]") {
    Json document = bending_triangle();
    const auto lift = [&] { return pose(play_document(document), 0, 0.25)[0][2].z(); };
    SECTION("the mesh's own") {
        document["meshes"][0]["weights"] = {0.75};
        CHECK(lift() == 0.75);
    }
    SECTION("linear") {
        add_weight_keys(document, "LINEAR", {1, 3});
        CHECK(lift() == 1.5);
    }
    SECTION("step") {
        add_weight_keys(document, "STEP", {1, 3});
        CHECK(lift() == 1);
    }
    SECTION("cubic, for t + t^3") {
        add_weight_keys(document, "CUBICSPLINE", {0, 0, 1, 4, 2, 0});
        CHECK(std::abs(lift() - (0.25 + 0.25 * 0.25 * 0.25)) < 1e-9);
    }
}

TEST_CASE("a mesh outside the scene is not played", "[review]") {
    Json document = bending_triangle();
    document["nodes"][0]["children"] = {1};
    CHECK(play_document(document).parts.empty());
}

TEST_CASE("a missing texture is a warning", "[review]") {
    Json document = bending_triangle();
    document["meshes"][0]["primitives"][0]["material"] = 0;
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["index"] = 0;
    document["textures"][0]["source"] = 0;
    document["images"][0]["uri"] = "absent.png";
    const Context read = context_of([&] { CHECK(play_document(document).parts.size() == 1); });
    CHECK(mentions(read.notes.at(0), "absent.png"));
}

TEST_CASE("an index out of range is refused by name", "[review]") {
    const auto broken = [](const char* place, const Json& value) {
        Json document = bending_triangle();
        document[Json::json_pointer(place)] = value;
        return play_document(document);
    };
    CHECK_ERROR(broken("/nodes/2/mesh", 1), "mesh 1 is out of range");
    CHECK_ERROR(broken("/nodes/2/skin", 1), "skin 1 is out of range");
    CHECK_ERROR(broken("/skins/0/joints/1", 3), "joint 3 is out of range");
    CHECK_ERROR(broken("/skins/0/joints", Json::array({0})), "joint 1 is out of range");
    CHECK_ERROR(broken("/skins/0/joints", {0, 1, 2}), "inverse bind matrices");
    CHECK_ERROR(broken("/meshes/0/primitives/0/material", 0), "material 0 is out of range");
    CHECK_ERROR(broken("/meshes/0/primitives/0/indices", 2), "vertex 3 is out of range");
    CHECK_ERROR(broken("/meshes/0/primitives/0/attributes/NORMAL", 0), "NORMAL has 2 items");
    CHECK_ERROR(broken("/scenes/0/nodes/0", 3), "'node' is 3");

    Json document = bending_triangle();
    add_weight_keys(document, "LINEAR", {1, 2, 3});
    CHECK_ERROR(play_document(document), "3 weights");
}

TEST_CASE("any one value replaced gives a pose or an Error", "[review]") {
    Json gltf = bending_triangle();
    add_weight_keys(gltf, "LINEAR", {0, 1});
    const Baked moving = make_moving_strip(1, 1, [](double) { return flat_square; });
    const std::array documents{
        gltf, Json::parse(write_json({moving, {}, "strip", Json{{"name", "strip"}}}))};
    const std::array<Json, 8> values{0, 1, 3, -1, 1e300, "text", Json::array(), Json::object()};
    std::mt19937 random(1);
    int refused = 0;
    constexpr int rounds = 600;
    for (int round = 0; round < rounds; ++round) {
        Json document = documents[round % 2];
        Json* place = &document;
        do {
            place = &*std::next(place->begin(), static_cast<int>(random() % place->size()));
        } while (place->is_structured() && !place->empty() && random() % 8 != 0);
        *place = values[random() % values.size()];
        const std::string error = error_of([&] {
            const PlayedFile file =
                read_played_file(document.dump(), round % 2 == 0 ? "a.gltf" : "a.json");
            pose(file, file.scene.clips.empty() ? ClipIndex() : 0, 0.5);
        });
        refused += error.empty() ? 0 : 1;
    }
    CHECK(refused > rounds / 4);
    CHECK(refused < rounds);
}

TEST_CASE("JSON frames play as the morphed GLB does, without its bounds triangle", "[review]") {
    const Baked baked = make_moving_strip(2, 2, [](double time) -> StripSurface {
        return [time](double u, double v) { return Vec3(u, v, time * time); };
    });
    for (const PlayedFile& file : {through_glb(baked), through_json(baked)}) {
        CHECK(file.parts.at(0).effect);
        CHECK(file.parts.at(0).mesh.indices.size() == 12);
        CHECK(distance(pose(file, 0, 0.75)[0][5], {1, 1, (0.25 + 1) / 2}) < 1e-6);
    }
}

TEST_CASE("a file that is not baked output is refused with what to give", "[review]") {
    CHECK_ERROR(read_played_file("[[0, 0], [1, 0]]", "points.json"), "not a baked trail or rope");
    CHECK_ERROR(load_played_file(testdata("track.csv")), "Give a .glb");
}

} // namespace trailbake::test
