// What engines and optimisers need of a moving trail, and what it may cost.

#include "support/trails.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/gltf/file.h"

#include <meshoptimizer.h>

namespace trailbake::test {
namespace {

const std::string hero_slash = "--clip Slash --bone weapon.r --base 0,0.15,0 --tip 0,1.1,0 ";

Result slash_with(const std::string& flags) {
    return bake_one(Kind::trail, testdata("hero.glb"), hero_slash + flags);
}

std::size_t count_of(const Result& result, const char* what) {
    return effect_metadata(result).at("counts").at(what).get<std::size_t>();
}

/// The file with one more clip, "mixed": `clip` at `weight`, and `other` with the rest. A node that
/// a clip does not key is at rest in it, as in three.js and Godot.
Result cross_faded(Result result, std::string_view clip, std::string_view other, double weight) {
    Scene& scene = result.file.scene;
    const TimeCurve<double> share{{0}, {1 - weight}};
    const BlendOptions blend{.clip = std::string(other),
                             .sync = Sync::time,
                             .weight = share,
                             .rotation = RotationBlend::slerp};
    Clip mixed = prepare(scene, find_clip(scene.clips, clip), {.blend = blend}).clip;
    mixed.name = "mixed";
    scene.clips.push_back(mixed);
    result.file.morphs.emplace_back();
    return result;
}

double longest_step(const Result& result, const std::vector<Vec3>& points) {
    const std::vector<std::size_t> edge = column_at(result, 1);
    double longest = 0;
    for (std::size_t row = 1; row < edge.size(); ++row) {
        longest = std::max(longest, distance(points[edge[row - 1]], points[edge[row]]));
    }
    return longest;
}

/// No step between rows is 25 cm longer than in the attack alone, and nothing is further from the
/// hand.
void check_cross_fades(const Result& result, const std::string& clip, std::string_view other,
                       std::string_view bone) {
    const Json& window = effect_metadata(result).at("windows").at(0);
    const std::vector<double> times =
        time_grid({window[0].get<double>() - 0.1, window[1].get<double>() + 0.2}, 47);
    double usual_step = 0;
    double usual_reach = 0;
    const auto reach = [&](const Result& played, const std::string& name, double time) {
        const Vec3 hand = point_path(played.file.scene, name, bone, Vec3::Zero())(time);
        const std::vector<Vec3> points = played.at(time, name);
        double farthest = 0;
        for (const std::size_t vertex : column_at(played, 1)) {
            farthest = worse_of(farthest, distance(points[vertex], hand));
        }
        return farthest;
    };
    for (const double time : times) {
        usual_step = std::max(usual_step, longest_step(result, result.at(time, clip)));
        usual_reach = std::max(usual_reach, reach(result, clip, time));
    }
    for (const double weight : {0.25, 0.5, 0.75}) {
        const Result mixed = cross_faded(result, clip, other, weight);
        for (const double time : times) {
            INFO(clip << " at " << weight << ", " << time << " s");
            CHECK(longest_step(mixed, mixed.at(time, "mixed")) < usual_step + 0.25);
            CHECK(reach(mixed, "mixed", time) < 1.05 * weight * usual_reach);
        }
    }
}

} // namespace

TEST_CASE("Keys lie on whole frames, and all joints hang from one", "[trail]") {
    for (const auto& [flags, rate] : {std::pair("", 30),
                                      {"--embed", 30},
                                      {"--key-rate 24", 24},
                                      {"--window 0.31:0.52 --lifetime 0.21 --fade-in 0.04", 30}}) {
        INFO(flags);
        const Result result = slash_with(flags);
        const GltfFile& file = *result.file.scene.gltf;
        for (const GltfJson& sampler :
             file.json.at("animations")
                 .at(*find_clip(result.file.scene.clips, "Slash").animation)
                 .at("samplers")) {
            for (const double time : read_accessor(file, sampler, "input").numbers) {
                REQUIRE(std::abs(std::remainder(time * rate, 1)) < 1e-4);
            }
        }
        const std::vector<int>& joints = result.effect().joints;
        CHECK(std::ranges::count_if(joints, [&](int joint) {
                  return std::ranges::count(joints, result.file.scene.rig.nodes[joint].parent) == 0;
              }) == 1);
    }
}

TEST_CASE("Nothing shows before a window opens, and its end does not fold", "[trail]") {
    for (const std::string flags : {"", "--embed", "--key-rate adaptive"}) {
        INFO(flags);
        const Result result = slash_with("--window 0.4:0.5 " + flags);
        for (const double time : time_grid({0, 0.4}, 300)) {
            REQUIRE(visible_area_at(result, time, "Slash") == 0);
        }
        CHECK(visible_area_at(result, 0.41, "Slash") > 0.01);
        CHECK(worst_fold(result, "Slash", {0.4, 0.8}) < 1e-3);
    }
}

TEST_CASE("A cross-fade draws an embedded trail back to the weapon", "[trail]") {
    check_cross_fades(slash_with("--window auto --embed"), "Slash", "Run", "weapon.r");
}

TEST_CASE("A simplifier can take no row from the bind pose", "[trail]") {
    const Mesh mesh = slash_with("--embed").effect().mesh;
    std::vector<float> positions;
    for (const Vec3& position : mesh.positions) {
        positions.insert(positions.end(),
                         {narrow(position.x()), narrow(position.y()), narrow(position.z())});
    }
    std::vector<unsigned> kept(mesh.indices.size());
    kept.resize(meshopt_simplify(kept.data(), mesh.indices.data(), mesh.indices.size(),
                                 positions.data(), mesh.positions.size(), 3 * sizeof(float), 0,
                                 1e-4F, 0, nullptr));
    std::set<double> ages;
    for (const unsigned vertex : kept) {
        ages.insert(mesh.uvs[vertex].x());
    }
    constexpr std::size_t vertices_in_row = 5;
    CHECK(ages.size() == (mesh.positions.size() - bounds_vertices) / vertices_in_row);
}

TEST_CASE("--max-triangles holds in every form, and buys rows before columns", "[trail]") {
    for (const std::string form :
         {"skinned", "morph", "static", "static --spline bezier", "skinned --profile cross"}) {
        INFO(form);
        const Result few = slash_with("--max-error 1 --max-triangles 60 --playback " + form);
        CHECK(count_of(few, "triangles") <= 60);
        CHECK(count_of(few, "triangles") > 50);
        CHECK(reported_error(few) <=
              reported_error(
                  slash_with("--max-error 1 --max-triangles 60 --columns 4 --playback " + form)));
    }
    CHECK_ERROR(slash_with("--max-triangles 8 --columns 4"), "one row takes 8");
}

TEST_CASE("A morphed mesh has normals, and one budget of targets for all its clips", "[trail]") {
    const Result result = hero_trail("--clip Slash Spin Run --playback morph");
    CHECK(!result.effect().position_targets.empty());
    CHECK(result.effect().position_targets.size() <= 255);
    CHECK(result.effect().mesh.normals.size() == result.effect().mesh.positions.size());
}

TEST_CASE("No player finds more than the reported error, whatever the detail", "[trail][slow]") {
    const auto tip =
        point_path(load_scene({testdata("hero.glb")}), "Slash", "weapon.r", {0, 1.1, 0});
    for (const auto& [flags, lifetime] : {std::pair("--playback morph", 2.0),
                                          {"", 5.0},
                                          {"", 0.6},
                                          {"--joints 12", 0.25},
                                          {"--key-rate adaptive", 0.25},
                                          {"--max-triangles 40", 0.25},
                                          {"--playback morph --max-targets 30", 0.25},
                                          {"--key-rate 24", 0.3},
                                          {"--playback morph", 0.25}}) {
        INFO(flags << " --lifetime " << lifetime);
        const Result result =
            slash_with(fmt::format("{} --lifetime {} --max-error 1", flags, lifetime));
        const EdgeErrors errors =
            edge_errors(result, tip, {0, std::min(1 + lifetime, 2.0)}, "", lifetime, {0, 1});
        CHECK(std::max(errors.worst, errors.head) <= 1.05 * reported_error(result));
    }
}

TEST_CASE("A trail that would be far off gets more detail, or a cut", "[trail]") {
    CHECK(reported_error(slash_with("--lifetime 2")) < 0.1);
    CHECK_ERROR(slash_with("--lifetime 60"), "a shorter --lifetime");

    const Result snap = hero_trail("--clip Run --blend Spin --weight 0.3:0,0.31:1 --ease smooth");
    CHECK(reported_error(snap) < 0.1);
    CHECK(mentions(snap.output.notes.back(), "cut at 0.310 s"));
    const Result sequence =
        hero_trail("--clip Spin --then Walk Slash --cross-fade 0 --loop --playback morph");
    CHECK(reported_error(sequence, "head") < 0.005);
}

TEST_CASE("What is past a limit is refused by that limit", "[trail]") {
    CHECK_ERROR(slash_with("--cycles 600 --playback morph"), "morph targets");
    CHECK_ERROR(slash_with("--cycles 30 --rate 100000 --playback static"),
                "vertices is past the limit");
    CHECK_ERROR(slash_with("--cycles 30 --rate 100000"), "samples are past the limit");
    CHECK_ERROR(slash_with("--cycles 600 --key-rate 1000"), "keys are past the limit");
}

TEST_CASE("A weapon that grows from nothing has its trail", "[trail]") {
    const Result result =
        bake_one(Kind::trail, testdata("cases/zero1.gltf"), "--blade Sword --embed");
    CHECK(result.output.notes.empty());
    CHECK(reported_error(result, "head") <= 1e-3);
}

TEST_CASE("One attack adds little to an FBX character", "[trail]") {
    const Path hero = testdata("hero.fbx");
    const Result result = bake_one(
        Kind::trail, hero, "--clip Slash --blade Sword --window auto --embed --output a.fbx");
    CHECK(result.output.bytes.size() - std::filesystem::file_size(hero) <= 150'000);
}

TEST_CASE("The knight's attacks are small, and neither spike nor fold", "[.][assets]") {
    const auto embedded = [](const std::string& flags) {
        return bake_one(Kind::trail, asset("knight.glb"),
                        "--blade 1H_Sword --window auto --embed " + flags);
    };
    const auto added = [](const Result& result) {
        return result.output.bytes.size() - std::filesystem::file_size(asset("knight.glb"));
    };
    for (const std::string clip : {"1H_Melee_Attack_Chop", "1H_Melee_Attack_Slice_Diagonal",
                                   "1H_Melee_Attack_Slice_Horizontal"}) {
        const Result one = embedded("--clip " + clip);
        CHECK(added(one) <= 55'000);
        CHECK(worst_fold(one, clip, {0, 0.9}) < 1e-3);
        check_cross_fades(one, clip, "Idle", "handslot.r");
    }
    CHECK(added(embedded("--clip 1H_Melee_Attack*")) <= 120'000);
}

} // namespace trailbake::test
