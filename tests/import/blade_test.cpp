#include "import/fbx_text.h"
#include "support/gltf_views.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/blade.h"
#include "trailbake/import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace trailbake::test {
namespace {

void check_blade(const Scene& scene, std::string_view mesh, std::string_view bone, const Vec3& base,
                 const Vec3& tip, double base_tolerance = 0.005) {
    const FoundBlade blade = find_blade(scene, mesh);
    INFO(mesh << ": " << blade.line.base.transpose() << " to " << blade.line.tip.transpose());
    CHECK(blade.bone == find_node(scene.rig, bone));
    CHECK(distance(blade.line.base, base) < base_tolerance);
    CHECK(distance(blade.line.tip, tip) < 0.002);
}

/// Flat triangles along +Y. Each box is its left, bottom, right and top.
std::vector<float> outline(const std::vector<std::array<float, 4>>& boxes) {
    std::vector<float> points;
    for (const auto& box : boxes) {
        points.insert(points.end(), {box[0], box[1], 0, box[2], box[1], 0, box[2], box[3], 0,
                                     box[0], box[1], 0, box[2], box[3], 0, box[0], box[3], 0});
    }
    return points;
}

/// Its blade runs from 0.15 to 1.
std::vector<float> sword_points() {
    std::vector<float> points = outline(
        {{-0.02F, -0.1F, 0.02F, 0.1F}, {-0.15F, 0.1F, 0.15F, 0.15F}, {-0.04F, 0.15F, 0.04F, 0.9F}});
    points.insert(points.end(), {-0.04F, 0.9F, 0, 0.04F, 0.9F, 0, 0, 1, 0});
    return points;
}

/// A rig scaled by 100, whose node 2, "Sword", has a mesh of these points.
Json armed_rig(const std::vector<float>& points) {
    Json document = make_gltf(R"([{"name": "rig", "scale": [100, 100, 100], "children": [1]},
        {"name": "hand", "children": [2]}, {"name": "Sword", "mesh": 0, "scale": [0.01, 0.01, 0.01]}])",
                              {{"a", {{1, "translation", {0, 1}, {0, 0, 0, 0.04, 0, 0}}}}});
    document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] =
        add_accessor(document, points, "VEC3");
    return document;
}

/// Skins node 2 to a joint list whose second is the hand, which holds the sword along its +X.
void add_skin(Json& document) {
    const std::vector<float> bind{0, -0.01F, 0, 0, 0.01F, 0, 0, 0, 0, 0, 0.01F, 0, 0, 0, 0.005F, 1};
    std::vector<float> binds(16);
    binds.insert(binds.end(), bind.begin(), bind.end());
    const std::size_t matrices = add_accessor(document, binds, "MAT4");
    document["skins"] = {{{"joints", {0, 1}}, {"inverseBindMatrices", matrices}}};
    document["nodes"][2]["skin"] = 0;
    std::vector<std::uint8_t> joints;
    for (std::size_t vertex = 0; vertex < sword_points().size() / 3; ++vertex) {
        joints.insert(joints.end(), {1, 0, 0, 0});
    }
    const std::size_t indices = add_accessor(document, joints, "VEC4", 5121);
    const std::size_t weights =
        add_accessor(document, std::vector<float>(joints.begin(), joints.end()), "VEC4");
    document["meshes"][0]["primitives"][0]["attributes"].update(
        Json{{"JOINTS_0", indices}, {"WEIGHTS_0", weights}});
}

template <class Number>
std::string fbx_array(std::string_view name, const std::vector<Number>& numbers) {
    return fmt::format("{}: *{} {{\na: {}\n}}\n", name, numbers.size(), fmt::join(numbers, ","));
}

/// Gives a model the sword's mesh, and returns the Geometry's id.
int add_fbx_sword(FbxText& file, int model) {
    const std::vector<float> points = sword_points();
    std::vector<int> corners(points.size() / 3);
    for (int corner = 0; corner < static_cast<int>(corners.size()); ++corner) {
        // FBX ends a polygon with the complement of an index.
        corners[corner] = corner % 3 == 2 ? ~corner : corner;
    }
    file.connect(
        file.object("Geometry", "", "Mesh", "",
                    fbx_array("Vertices", points) + fbx_array("PolygonVertexIndex", corners)),
        model);
    return file.last_id;
}

} // namespace

TEST_CASE("The hero's blade runs from its guard to its point", "[import]") {
    for (const char* name : {"hero.glb", "hero.fbx"}) {
        const Scene scene = load_scene({testdata(name)});
        check_blade(scene, "Sword", "weapon.r", {0, 0.15, 0}, {0, 1.1, 0});
        CHECK_ERROR(find_blade(scene, "Body"), "not a rigid weapon");
        CHECK_ERROR(find_blade(scene, "sash.4"), "'Sword'");
    }
}

TEST_CASE("A glTF blade is found however it is attached", "[import]") {
    Json document = armed_rig(sword_points());
    SECTION("held backwards and aslant") {
        document["nodes"][2]["rotation"] = turns(Vec3::UnitZ(), {150});
        const Vec3 along(-0.5, -std::sqrt(0.75), 0);
        check_blade(read_gltf(document), "Sword", "hand", along * 0.15, along);
    }
    SECTION("skinned") {
        add_skin(document);
        check_blade(read_gltf(document), "Sword", "hand", {0.15, 0, 0.5}, {1, 0, 0.5});
    }
    SECTION("quantised, under a node of its own") {
        std::vector<std::int16_t> stored;
        for (const float coordinate : sword_points()) {
            stored.push_back(static_cast<std::int16_t>(std::lround(coordinate * 1000)));
        }
        const std::size_t positions = add_accessor(document, stored, "VEC3", 5122);
        document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = positions;
        document["nodes"][2] = {{"name", "Sword"}, {"children", {3}}};
        document["nodes"][3] = {{"mesh", 0}, {"scale", {1e-5, 1e-5, 1e-5}}};
        check_blade(read_gltf(document), "Sword", "hand", {0, 0.15, 0}, {0, 1, 0});
    }
    SECTION("moved by a clip") {
        document["animations"][0]["channels"][0]["target"]["node"] = 2;
        check_blade(read_gltf(document), "Sword", "Sword", {0, 0.15, 0}, {0, 1, 0});
    }
}

TEST_CASE("Without a guard, a blade starts at the head or else at the grip", "[import]") {
    const Scene hammer =
        read_gltf(armed_rig(outline({{-0.02F, -0.2F, 0.02F, 0.8F}, {-0.1F, 0.8F, 0.1F, 1}})));
    check_blade(hammer, "Sword", "hand", {0, 0.8, 0}, {0, 1, 0});
    const Scene staff = read_gltf(armed_rig(outline({{-0.02F, -0.2F, 0.02F, 1}})));
    check_blade(staff, "Sword", "hand", {0, 0, 0}, {0, 1, 0});
}

TEST_CASE("A file with Draco meshes gives its motion and its blade", "[import]") {
    // The skinned sword of this file, through the encoder of Draco 1.5.
    const std::string encoded =
        "RFJBQ08CAgEBAAAADQcCBwAAA9++D/8BM/8CRED/AkRAA/8AAAAAAAEAAAEACQMAAAIBBAIEAAEBAQQJBAACAgEB"
        "AQAPA8UOI+0ExQ7FDskOBpDVC6iWicw8ugAAlQAAAKckugBwSnDRAAA27HMBAOgidAEAnIsAAACA41l0AQAqMboA"
        "4JQAAAAAAAAAAP8/AACamRm+zczMvQAAAADNzIw/DgEBAQEBAsU+PQED0D+gAAAAAAEAAAABAQEBAQEBQAEAAAAA"
        "AAAAAAAAAIA/AAAAAAAAAAAAAAAAAACAPwg=";
    Json document = armed_rig(sword_points());
    add_skin(document);
    const std::size_t view = add_view<char>(document, {0});
    document["buffers"].back() = {{"byteLength", 224}, {"uri", "data:;base64," + encoded}};
    document["bufferViews"][view]["byteLength"] = 224;
    Json& primitive = document["meshes"][0]["primitives"][0];
    for (const Json& accessor : primitive["attributes"]) {
        document["accessors"][accessor.get<std::size_t>()].erase("bufferView");
        document["accessors"][accessor.get<std::size_t>()]["count"] = 13;
    }
    primitive["indices"] = document["accessors"].size();
    primitive["extensions"]["KHR_draco_mesh_compression"] = {
        {"bufferView", view}, {"attributes", {{"POSITION", 0}, {"JOINTS_0", 1}, {"WEIGHTS_0", 2}}}};
    document["accessors"].push_back({{"count", 21}, {"type", "SCALAR"}, {"componentType", 5123}});
    document["extensionsRequired"] = {"KHR_draco_mesh_compression"};

    const Scene scene = read_gltf(document);
    CHECK(distance(bone_point(scene, scene.clips[0], "hand", 0.5), {2, 0, 0}) < 1e-6);
    check_blade(scene, "Sword", "hand", {0.15, 0, 0.5}, {1, 0, 0.5});
}

TEST_CASE("An FBX blade follows geometric transforms, pivots and skins", "[import]") {
    FbxText file;
    const int hand = file.model("hand", fbx_property("Lcl Rotation", "10,20,30"));
    const std::string geometric =
        fbx_property("GeometricTranslation", "0,0.1,0") + fbx_property("GeometricScaling", "2,2,2");
    SECTION("parented") {
        add_fbx_sword(file, file.model("Sword",
                                       geometric + fbx_property("RotationPivot", "0,0.1,0") +
                                           fbx_property("Lcl Rotation", "90,0,0"),
                                       hand));
        check_blade(file.read(), "Sword", "hand", {0, 0.1, 0.3}, {0, 0.1, 2});
    }
    SECTION("skinned") {
        file.connect(file.object("Deformer", "", "Skin", ""), 0);
        const int skin = file.last_id;
        file.connect(skin, add_fbx_sword(file, file.model("Sword", geometric)));
        std::vector<int> vertices(sword_points().size() / 3);
        std::iota(vertices.begin(), vertices.end(), 0);
        const std::vector bind{0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        const std::vector link{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        const int cluster = file.object(
            "Deformer", "", "Cluster", "",
            fbx_array("Indexes", vertices) + fbx_array("Weights", std::vector(vertices.size(), 1)) +
                fbx_array("Transform", bind) + fbx_array("TransformLink", link));
        file.connect(cluster, skin);
        file.connect(hand, cluster);
        check_blade(file.read(), "Sword", "hand", {0.4, 0, 0}, {2.1, 0, 0});
    }
}

TEST_CASE("The knight's blades run from their guards to their points", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    check_blade(scene, "1H_Sword", "handslot.r", {0, 0.29, 0}, {0, 1.443, 0}, 0.025);
    check_blade(scene, "2H_Sword", "handslot.r", {0, 0.48, 0}, {0, 1.998, 0}, 0.025);
    check_blade(scene, "1H_Sword_Offhand", "handslot.l", {0, 0.274, 0}, {0, 1.427, 0}, 0.025);
}

} // namespace trailbake::test
