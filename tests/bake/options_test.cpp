#include "support/trails.h"
#include "trailbake/bake/options/option.h"

namespace trailbake::test {
namespace {

Job trail_job(const std::string& flags) {
    return make_job(make_request(Kind::trail, "rig.glb", "--bone hand --height 1 " + flags), 24);
}

Json samples_of(const Json& rig, const std::string& flags) {
    const Scratch scratch;
    const Request request =
        make_request(Kind::sample, scratch.write("rig.gltf", rig.dump()), flags);
    return Json::parse(bake(request).at(0).bytes).at("samples");
}

} // namespace

TEST_CASE("Numbers take units, and frames follow the clip's rate", "[bake]") {
    const Job job =
        trail_job("--base -10cm,0,5mm --lifetime 6f --window 100ms:0.5s --tolerance 2MM");
    CHECK(job.trail.blade.base == Vec3(-0.1, 0, 0.005));
    CHECK(job.trail.timing.lifetime.values == std::vector{0.25});
    CHECK(job.trail.timing.windows == std::vector<Span>{{0.1, 0.5}});
    CHECK(job.smooth.tolerance == 0.002);
}

TEST_CASE("A bad value names its flag and itself", "[bake]") {
    CHECK_ERROR(trail_job("--tolerance nan"), "--tolerance: 'nan' is not a finite number");
    CHECK_ERROR(trail_job("--rate 0"), "--rate: '0' is out of range");
    CHECK_ERROR(trail_job("--lifetime -1"), "--lifetime: '-1'");
    CHECK_ERROR(trail_job("--lifetime 0"), "too short");
    CHECK_ERROR(trail_job("--lifetime 0:0.1,0:0.2"), "key 2 ('0:0.2')");
    CHECK_ERROR(trail_job("--base 1,2"), "not a vector");
    CHECK_ERROR(trail_job("--window 0.5:0.2"), "does not end after it starts");
    CHECK_ERROR(trail_job("--color #12"), "not a colour");
    CHECK_ERROR(trail_job("--joints 7.5"), "whole number");
    CHECK_ERROR(trail_job("--lifetmie 1"), "nearest are 'lifetime'");
    CHECK_ERROR(trail_job("--output a.obj"), ".glb, .gltf or .json");
}

TEST_CASE("An option that cannot take effect is an error that names what can", "[bake]") {
    CHECK_ERROR(trail_job("--uv repeat"), "--playback static");
    CHECK_ERROR(trail_job("--playback static --joints 20"), "--playback skinned");
    CHECK_ERROR(trail_job("--playback static --embed"), "skinned or morph");
    CHECK_ERROR(trail_job("--playback morph --output a.json"), ".glb");
    CHECK_ERROR(trail_job("--max-targets 64"), "--playback morph");
    CHECK_ERROR(trail_job("--tension 0.5"), "Add --spline");
    CHECK_ERROR(trail_job("--spline bspline --tension 0.5"), "catmull-rom");
    CHECK_ERROR(trail_job("--tip 0,1,0"), "--tip and --height");
    CHECK_ERROR(bake_trail_of(sliding_rig(1), "--bone hand --tip 0,0,0"), "no length");
    CHECK_ERROR(bake_trail_of(sliding_rig(1), "--bone hand --height 1 --window 2:3"), "has ended");
}

TEST_CASE("Clip names become safe file names, and may not collide", "[bake]") {
    const auto outputs = [](const std::vector<std::string>& names) {
        std::vector<TestClip> clips;
        clips.reserve(names.size());
        for (const std::string& name : names) {
            clips.push_back({name, {{0, "translation", {0, 1}, {0, 0, 0, 1, 0, 0}}}});
        }
        const Scene scene = read_gltf(make_gltf(R"([{"name": "hand"}])", clips));
        std::vector<std::string> paths;
        for (const Task& task :
             make_plan(
                 make_request(Kind::trail, "in/rig.gltf",
                              "--clip * --bone hand --height 1 --output {input}/{clip}/a.glb"),
                 scene)
                 .tasks) {
            paths.push_back(to_text(task.output));
        }
        return paths;
    };
    CHECK(outputs({"..", "Rig|a/b", "CON", "{input}"}) ==
          std::vector<std::string>{"rig/.._/a.glb", "rig/Rig_a_b/a.glb", "rig/_CON/a.glb",
                                   "rig/{input}/a.glb"});
    CHECK_ERROR(outputs({"Hit:1", "hit?1"}), "would both be written");
}

TEST_CASE("sample gives times, a grid, a spline or an adaptive path", "[bake]") {
    const Json rig = hand_rig({{1, "translation", {0, 0.5, 1}, {0, 0, 0, 6, 0, 0, 6, 6, 0}}});
    const Json given = samples_of(rig, "--bone hand root --at 0.25,30f");
    REQUIRE(given.size() == 4);
    CHECK(given[0].at("position") == Json{3, 0, 0});
    CHECK(given[1].at("matrix") == Json{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 6, 6, 0, 1});
    CHECK(samples_of(rig, "--bone hand --rate 7").size() == 8);
    CHECK(samples_of(rig, "--bone hand").size() == 3);
    const Json smoothed = samples_of(rig, "--bone hand --rate 2 --spline bspline --subdivisions 2");
    REQUIRE(smoothed.size() == 5);
    CHECK(smoothed[2].at("position") == Json{5, 1, 0});
    CHECK_ERROR(samples_of(rig, "--bone hand --at 2"), "past the end");
}

TEST_CASE("A name that a spreadsheet would run stays text in CSV", "[bake]") {
    Json rig = sliding_rig(1);
    rig["animations"][0]["name"] = "=1+2,\"x\"";
    const Scratch scratch;
    const Request request = make_request(Kind::sample, scratch.write("rig.gltf", rig.dump()),
                                         "--bone hand --at 1 --output a.csv");
    CHECK(mentions(bake(request).at(0).bytes, "\n\"'=1+2,\"\"x\"\"\",hand,1,1,0,0,1,"));
}

} // namespace trailbake::test
