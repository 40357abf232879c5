#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/edits.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {
namespace {

/// The worst error in any axis or position, relative to that column's own size.
double reference_error(const Scene& scene, const Clip& clip, const Json& samples) {
    double worst = 0;
    for (const Json& sample : samples) {
        const int node = find_node(scene.rig, sample.at("node").get<std::string>());
        const Affine found = make_motion(scene.rig, clip, {node}).at(sample.at("time")).front();
        const auto numbers = sample.at("matrix").get<std::vector<double>>();
        const Affine expected(Eigen::Matrix4d(numbers.data()));
        for (int column = 0; column < 4; ++column) {
            const Vec3 axis = expected.matrix().col(column);
            const double size = std::max(axis.norm(), scene.metres_per_unit);
            worst = worse_of(worst, distance(found.matrix().col(column), axis) / size);
        }
    }
    return worst;
}

/// The farthest apart that a point on a bone comes in two scenes, at ten times a frame.
double worst_gap(const Scene& fbx, const Scene& glb, std::string_view name, std::string_view bone,
                 const Vec3& point) {
    const auto path = [&](const Scene& scene, const Clip& clip) {
        const int node = find_node(scene.rig, bone);
        return [motion = make_motion(scene.rig, clip, {node}),
                offset = Vec3(point.cwiseQuotient(rest_scale(scene.rig, node)))](double time) {
            return Vec3(motion.at(time).front() * offset);
        };
    };
    const Clip& clip = find_clip(fbx.clips, name);
    CHECK(clip.resampled_by_engines);
    CHECK(std::abs(clip.duration - find_clip(glb.clips, name).duration) < 1e-6);
    const auto in_fbx = path(fbx, resample(clip, clip.frame_rate));
    const auto in_glb = path(glb, find_clip(glb.clips, name));
    double worst = 0;
    for (const double time : time_grid({0, clip.duration}, 300)) {
        worst = worse_of(worst, distance(in_fbx(time), in_glb(time)));
    }
    return worst;
}

} // namespace

TEST_CASE("The hero's binary FBX moves as its GLB does", "[import]") {
    const Scene fbx = load_scene({testdata("hero.fbx")});
    const Scene glb = load_scene({testdata("hero.glb")});
    CHECK(fbx.format == "FBX 7.4 binary");
    for (const char* name : {"Slash", "Spin", "Walk", "Run"}) {
        INFO(name);
        CHECK(worst_gap(fbx, glb, name, "weapon.r", {0, 1.1, 0}) < 1e-4);
    }
}

TEST_CASE("The knight's FBX attacks follow its GLB", "[.][assets]") {
    const Scene fbx = load_scene({asset("knight-attacks.fbx")});
    const Scene glb = load_scene({asset("knight.glb")});
    const Vec3 tip(0, 1.443, 0);
    CHECK(worst_gap(fbx, glb, "1H_Melee_Attack_Chop", "handslot.r", tip) < 0.001);
    CHECK(worst_gap(fbx, glb, "1H_Melee_Attack_Slice_Diagonal", "handslot.r", tip) < 0.001);
    CHECK(worst_gap(fbx, glb, "2H_Melee_Attack_Spin", "handslot.r", tip) < 0.01);
}

TEST_CASE("Every real FBX file matches its reference poses", "[.][assets]") {
    int files = 0;
    for (Path path : std::filesystem::directory_iterator(asset("fbx"))) {
        if (extension_of(path) != ".fbx") {
            continue;
        }
        ++files;
        INFO(to_text(path));
        const Scene scene = load_scene({path});
        const Json reference = Json::parse(read_file(path.replace_extension(".poses.json")));
        for (const Json& expected : reference.at("clips")) {
            const Clip& clip = find_clip(scene.clips, expected.at("name").get<std::string>());
            CHECK(std::abs(clip.duration - expected.at("duration").get<double>()) < 1e-6);
            CHECK(reference_error(scene, clip, expected.at("samples")) < 1e-4);
        }
    }
    CHECK(files == 106);
    CHECK_ERROR(load_scene({asset("fbx-6100.fbx")}), "FBX 6.1");
}

} // namespace trailbake::test
