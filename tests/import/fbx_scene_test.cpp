#include "import/fbx_text.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"

namespace trailbake::test {
namespace {

Affine moved(double x, double y, double z) {
    return Affine(Eigen::Translation3d(x, y, z));
}

Affine scaled(double x, double y, double z) {
    return to_matrix({Vec3::Zero(), Quat::Identity(), {x, y, z}});
}

/// The first letter turns first.
Affine euler(const Vec3& degrees, std::string_view order = "XYZ") {
    Affine matrix = Affine::Identity();
    for (const char letter : order) {
        matrix = turned(degrees[letter - 'X'], Vec3::Unit(letter - 'X')) * matrix;
    }
    return matrix;
}

Affine placed(const std::string& properties, FbxText file = {}) {
    file.model("hand", properties);
    return world_at(file.read(), "hand", 0);
}

/// A base layer with X = `base`, under a layer with these properties and X, Y = `value`.
Affine layered(std::string_view property, double base, double value, const std::string& layer) {
    FbxText file;
    const int hand = file.model("hand");
    file.animate(hand, property, "X", {{0, base}});
    const int node = file.curve_node(hand, property, "", file.layer(layer));
    file.curve(node, property == "Lcl Rotation" ? "Y" : "X", {{0, value}});
    return world_at(file.read(), "hand", 0);
}

std::string half_weight(int mode) {
    return fbx_property("Weight", "50") + fbx_property("BlendMode", std::to_string(mode));
}

} // namespace

TEST_CASE("An FBX node is placed by the whole chain of pivots and offsets", "[import]") {
    const std::string properties =
        fbx_property("Lcl Translation", "1,2,3") + fbx_property("RotationOffset", "0.5,0,1") +
        fbx_property("RotationPivot", "2,-1,0") + fbx_property("PreRotation", "10,20,30") +
        fbx_property("Lcl Rotation", "40,-50,60") + fbx_property("PostRotation", "5,15,-25") +
        fbx_property("ScalingOffset", "0,3,1") + fbx_property("ScalingPivot", "-1,1,2") +
        fbx_property("Lcl Scaling", "2,3,-4") + fbx_property("GeometricTranslation", "9,9,9") +
        fbx_property("RotationOrder", "4");
    const Affine before = moved(1, 2, 3) * moved(0.5, 0, 1) * moved(2, -1, 0);
    const Affine after =
        moved(-2, 1, 0) * moved(0, 3, 1) * moved(-1, 1, 2) * scaled(2, 3, -4) * moved(1, -1, -2);
    CHECK(near(placed(properties), before * euler({10, 20, 30}) * euler({40, -50, 60}, "ZXY") *
                                       euler({5, 15, -25}).inverse() * after));
    for (const std::string& off :
         {fbx_property("RotationActive", "0"), fbx_property("RotationSpaceForLimitOnly", "1")}) {
        CHECK(near(placed(properties + off), before * euler({40, -50, 60}) * after));
    }
}

TEST_CASE("Each FBX rotation order turns its first letter first, in layers too", "[import]") {
    // The last is spheric XYZ, which turns as XYZ does.
    constexpr std::array orders{"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ"};
    for (std::size_t order = 0; order < orders.size(); ++order) {
        for (const double angle : {-50.0, 90.0}) {
            FbxText file;
            const int hand = file.model("hand", fbx_property("Lcl Rotation", "40,90,60"));
            file.animate(hand, "RotationOrder", "RotationOrder", {{0, static_cast<double>(order)}});
            file.animate(hand, "Lcl Rotation", "Y", {{0, angle}});
            const Affine base = euler({40, angle, 60}, orders[order]);
            CHECK(near(world_at(file.read(), "hand", 0), base));
            file.animate(hand, "Lcl Rotation", "Z", {{0, 0}, {1, 30}}, file.layer(""));
            CHECK(near(world_at(file.read(), "hand", 0), base));
            CHECK(near(world_at(file.read(), "hand", 1), base * turned(30, Vec3::UnitZ())));
        }
    }
}

TEST_CASE("The three FBX inherit types take a parent's scale in their own ways", "[import]") {
    const auto child = [](const char* type) {
        FbxText file;
        const int top = file.model("top", fbx_property("Lcl Scaling", "5,5,5"));
        const std::string inherit = fbx_property("InheritType", type);
        const int arm = file.model("arm", fbx_property("Lcl Scaling", "2,3,4"), top);
        file.model("hand",
                   inherit + fbx_property("Lcl Translation", "1,1,1") +
                       fbx_property("Lcl Rotation", "0,0,30"),
                   arm);
        return world_at(file.read(), "hand", 0);
    };
    const Affine joint = scaled(5, 5, 5) * moved(2, 3, 4);
    CHECK(near(child("0"), joint * euler({0, 0, 30}) * scaled(2, 3, 4)));
    CHECK(near(child("1"), joint * scaled(2, 3, 4) * euler({0, 0, 30})));
    CHECK(near(child("2"), joint * euler({0, 0, 30})));
}

TEST_CASE("An FBX property comes from the object, else from its template", "[import]") {
    FbxText file;
    file.definitions = R"(ObjectType: "Model" { PropertyTemplate: "FbxNode" { Properties70: {)" +
                       fbx_property("RotationActive", "0") + fbx_property("Lcl Scaling", "2,2,2") +
                       "} } }";
    const std::string turn = fbx_property("PreRotation", "0,0,90");
    CHECK(near(placed(turn, file), scaled(2, 2, 2)));
    CHECK(near(placed(turn + fbx_property("RotationActive", "1"), file),
               euler({0, 0, 90}) * scaled(2, 2, 2)));
}

TEST_CASE("An FBX axis with no curve takes its curve node's value", "[import]") {
    FbxText file;
    const int hand = file.model("hand", fbx_property("Lcl Translation", "7,8,9") +
                                            fbx_property("Lcl Scaling", "2,2,2"));
    const int node = file.curve_node(hand, "Lcl Translation",
                                     fbx_property("d|Y", "4") + fbx_property("d|Z", "5"));
    file.curve(node, "X", {{0, 0}, {2, 2}});
    file.curve(node, "Z", {});
    CHECK(near(world_at(file.read(), "hand", 1), moved(1, 4, 5) * scaled(2, 2, 2)));
}

TEST_CASE("FBX units and axes become metres with +Y up", "[import]") {
    FbxText file;
    file.settings = fbx_property("UnitScaleFactor", "2.54") + fbx_property("UpAxis", "2") +
                    fbx_property("FrontAxis", "1") + fbx_property("FrontAxisSign", "-1") +
                    fbx_property("OriginalUpAxis", "0");
    CHECK(near(placed(fbx_property("Lcl Translation", "1,2,3"), file),
               scaled(0.0254, 0.0254, 0.0254) * moved(1, 3, -2) * euler({-90, 0, 0})));
    CHECK(file.read().up_axis == "+Z");
    file.settings = fbx_property("UpAxis", "0");
    CHECK_ERROR(file.read(), "three different");
}

TEST_CASE("FBX layers add, replace and mix", "[import]") {
    const char* const move = "Lcl Translation";
    CHECK(near(layered(move, 2, 6, half_weight(0)), moved(5, 0, 0)));
    CHECK(near(layered(move, 2, 6, half_weight(1)), moved(6, 0, 0)));
    CHECK(near(layered(move, 2, 6, half_weight(2)), moved(4, 0, 0)));
    CHECK(near(layered(move, 2, 6, fbx_property("Weight", "300")), moved(8, 0, 0)));
    CHECK(near(layered(move, 2, 6, fbx_property("Mute", "1")), moved(2, 0, 0)));

    const std::string by_channel =
        fbx_property("RotationAccumulationMode", "1") + fbx_property("ScaleAccumulationMode", "1");
    CHECK(near(layered("Lcl Rotation", 90, 60, half_weight(0)), euler({90, 30, 0}, "YXZ")));
    CHECK(near(layered("Lcl Rotation", 90, 60, half_weight(0) + by_channel), euler({90, 30, 0})));
    const Quat half_way(Vec4(std::sqrt(0.5), std::sqrt(0.5), 0, std::sqrt(2)).normalized());
    CHECK(near(layered("Lcl Rotation", 90, 90, half_weight(2)), Affine(half_way)));

    CHECK(near(layered("Lcl Scaling", 4, -9, half_weight(0)), scaled(-12, 1, 1)));
    CHECK(near(layered("Lcl Scaling", 4, 9, half_weight(2)), scaled(6, 1, 1)));
    CHECK(near(layered("Lcl Scaling", 4, 9, half_weight(0) + by_channel), scaled(8.5, 1, 1)));
}

TEST_CASE("An FBX layer's weight may be keyed, and a solo layer silences others", "[import]") {
    FbxText file;
    const int hand = file.model("hand", fbx_property("Lcl Translation", "1,0,0"));
    const int layer = file.layer("");
    file.animate(hand, "Lcl Translation", "X", {{0, 8}}, layer);
    file.animate(layer, "Weight", "Weight", {{0, 0}, {2, 100}}, layer);
    CHECK(near(world_at(file.read(), "hand", 0.5), moved(3, 0, 0)));
    file.animate(hand, "Lcl Translation", "Y", {{0, 2}}, file.layer(fbx_property("Solo", "1")));
    CHECK(near(world_at(file.read(), "hand", 0.5), moved(1, 2, 0)));
}

TEST_CASE("An FBX take's range comes from its stack, else the list, else its keys", "[import]") {
    FbxText file;
    file.ticks = 141'120'000;
    file.header = "FBXHeaderVersion: 1004\nOtherFlags: { TCDefinition: 0 }\n";
    file.animate(file.model("hand"), "Lcl Translation", "X", {{0.5, 0.5}, {9, 9}});
    const auto spans = [&](double from, double to) {
        const Scene scene = file.read();
        return scene.clips[0].duration == to - from &&
               near(world_at(scene, "hand", 0.25), moved(from + 0.25, 0, 0));
    };
    file.take = "";
    CHECK(spans(0.5, 9));
    file.ending = R"(Takes: { Take: "Take 001" { LocalTime: 141120000,282240000 } })";
    CHECK(spans(1, 2));
    file.take =
        fbx_property("ReferenceStart", "282240000") + fbx_property("ReferenceStop", "564480000");
    CHECK(spans(2, 4));
    file.take += fbx_property("LocalStart", "423360000") + fbx_property("LocalStop", "564480000");
    CHECK(spans(3, 4));
    for (const char* old : {"FBXHeaderVersion: 1004\nOtherFlags: { TCDefinition: 127 }\n",
                            "FBXHeaderVersion: 1003\nOtherFlags: { TCDefinition: 0 }\n"}) {
        file.header = old;
        CHECK(file.read().clips[0].duration == 141'120'000 / fbx_ticks);
    }
}

TEST_CASE("FBX takes keep their own curves, and an empty placeholder is dropped", "[import]") {
    FbxText file;
    const int hand = file.model("mixamorig::Händ &quot;R&quot;");
    for (const double reach : {1, 2}) {
        const int stack =
            file.object("AnimationStack", fmt::format("reach {}", reach), "", file.take);
        file.animate(hand, "Lcl Translation", "X", {{0, reach}}, file.layer("", stack));
    }
    const Scene scene = file.read();
    REQUIRE(scene.clips.size() == 2);
    CHECK(scene.rig.nodes[0].name == "mixamorig::Händ \"R\"");
    CHECK(find_clip(scene.clips, "reach 1").track(0)->at(0).translation.x() == 1);
    CHECK(find_clip(scene.clips, "reach 2").track(0)->at(0).translation.x() == 2);
}

TEST_CASE("The FBX frame rate comes from the time mode", "[import]") {
    const auto rate = [](const char* mode) {
        FbxText file;
        file.settings = fbx_property("TimeMode", mode) + fbx_property("CustomFrameRate", "12.5");
        return file.read().clips[0].frame_rate;
    };
    CHECK(rate("0") == 30);
    CHECK(rate("11") == 24);
    CHECK(std::abs(rate("17") - 59.94) < 1e-3);
    CHECK(rate("14") == 12.5);
}

TEST_CASE("A bone that an FBX constraint drives is refused unless it is baked", "[import]") {
    FbxText file;
    const int arm = file.model("arm");
    const int elbow = file.model("elbow", "", arm);
    const int hand = file.model("hand", "", elbow);
    file.animate(file.model("other"), "Lcl Translation", "X", {{0, 0}, {1, 1}});
    SECTION("parent") {
        file.connect(file.object("Constraint", "off", "Parent-Child", fbx_property("Active", "0")),
                     0);
        file.connect(arm, file.last_id, "Constrained object (Child)");
        file.connect(elbow, file.object("Constraint", "grip", "Parent-Child", ""),
                     "Constrained object (Child)");
    }
    SECTION("IK") {
        file.connect(elbow, file.object("Constraint", "grip", "Single Chain IK", ""),
                     "First Joint");
        file.connect(hand, file.last_id, "End Joint");
    }
    SECTION("character") {
        file.connect(elbow, file.object("Constraint", "grip", "Character", ""), "HipsLink");
        file.connect(hand, file.last_id, "RightHandLink");
    }
    CHECK(near(world_at(file.read(), "arm", 0), Affine::Identity()));
    CHECK_ERROR(world_at(file.read(), "hand", 0), "'elbow' is driven by the constraint 'grip'");
    file.animate(elbow, "Lcl Rotation", "Z", {{0, 90}});
    CHECK(near(world_at(file.read(), "hand", 0), euler({0, 0, 90})));
}

TEST_CASE("FBX in metres, in centimetres and with a scaled armature holds one blade", "[import]") {
    const auto tip = [](const char* unit, double armature, double length) {
        FbxText file;
        file.settings = fbx_property("UnitScaleFactor", unit);
        const int top =
            file.model("top", fbx_property("Lcl Scaling", fmt::format("{0},{0},{0}", armature)));
        const int hand = file.model("hand", "", top);
        file.animate(hand, "Lcl Translation", "X", {{0, 0}, {1, length}});
        file.animate(hand, "Lcl Rotation", "Z", {{0, 0}, {1, 180}});
        const Scene scene = file.read();
        return Vec3(world_at(scene, "hand", 0.5) *
                    Vec3::UnitY().cwiseQuotient(rest_scale(scene.rig, 1)));
    };
    for (const Vec3& found : {tip("100", 1, 4), tip("1", 1, 400), tip("1", 100, 4)}) {
        CHECK(distance(found, {1, 0, 0}) < 1e-9);
    }
}

} // namespace trailbake::test
