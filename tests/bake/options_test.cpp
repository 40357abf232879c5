#include "support/trails.h"
#include "trailbake/bake/plan.h"

namespace trailbake::test {
namespace {

Request trail_request(const std::string& flags) {
    return make_request(Kind::trail, "rig.glb", "--bone hand --height 1 " + flags);
}

/// For a clip at 24 Hz.
Resolved trail_job(const std::string& flags) {
    const Scene scene = read_gltf(sliding_rig(1));
    return resolve(finish_job(read_request(trail_request(flags))), scene, {.frame_rate = 24});
}

Json samples_of(const Json& rig, const std::string& flags) {
    const Scratch scratch;
    const Request request =
        make_request(Kind::sample, scratch.write("rig.gltf", rig.dump()), flags);
    return Json::parse(bake(request).at(0).bytes).at("samples");
}

} // namespace

TEST_CASE("Numbers take units, and frames follow the clip's rate", "[bake]") {
    const Resolved job =
        trail_job("--base -10cm,0,5mm --lifetime 6f --window 100ms:0.5s --tolerance 2MM");
    CHECK(job.trail.blade.base == Vec3(-0.1, 0, 0.005));
    CHECK(job.trail.timing.lifetime.values == std::vector{0.25});
    CHECK(job.trail.timing.windows == std::vector<Span>{{0.1, 0.5}});
    CHECK(job.job.smooth.tolerance == 0.002);
}

TEST_CASE("Frames and seconds are compared only once the clip's rate is known", "[bake]") {
    CHECK(trail_job("--lifetime 0.55:0.2,15f:0.3").trail.timing.lifetime.keys ==
          std::vector{0.55, 0.625});
    CHECK(trail_job("--window 0.55:15F").trail.timing.windows == std::vector<Span>{{0.55, 0.625}});
    CHECK(trail_job("--lifetime 700f").trail.timing.lifetime.values == std::vector{700 / 24.0});
    CHECK_ERROR(trail_job("--lifetime 0.65:0.2,15f:0.3"), "--lifetime: key 2");
    CHECK_ERROR(trail_job("--window 15f:0.6"), "--window: '0.625:0.6' does not end after");
    CHECK_ERROR(trail_job("--lifetime 20000f"), "out of range");
}

TEST_CASE("Frames are each clip's own, in one file and in a blend", "[bake]") {
    const std::string both = "--clips-from " + to_text(testdata("cases/b60.bvh")) + " --bone hand ";
    const Json clips = bake_one(Kind::trail, testdata("cases/a24.bvh"),
                                both + "--clip * --height 1 --window 12f:24f")
                           .metadata()
                           .at("clips");
    CHECK(std::abs(clips[0]["windows"][0][0].get<double>() - 0.5) < 1e-3);
    CHECK(std::abs(clips[1]["windows"][0][0].get<double>() - 0.2) < 1e-3);
    const Json blend =
        bake_one(
            Kind::trail, testdata("cases/a24.bvh"),
            both +
                "--clip a24 --height 1 --range 0:12f --blend b60 --weight 0.5 --blend-range 0:12f")
            .metadata()
            .at("blend");
    CHECK(std::abs(blend["durations"][0].get<double>() - 0.5) < 1e-3);
    CHECK(std::abs(blend["durations"][1].get<double>() - 0.2) < 1e-3);
}

TEST_CASE("A place is a point in any unit and letter case", "[bake]") {
    const auto from = [](const char* word) {
        return *read_request({Kind::rope, {{"from", {word}}}}).job.rope.hang.from;
    };
    CHECK(from("0,2CM,0") == Place(Vec3(0, 0.02, 0)));
    CHECK(from("hand, left") == Place("hand, left"));
}

TEST_CASE("A request's flag can be off, and an option needs its value", "[bake]") {
    const auto with = [](const char* name, const std::vector<std::string>& words) {
        Request request = trail_request("");
        request.settings[name] = words;
        return finish_job(read_request(request));
    };
    CHECK(with("embed", {"true"}).playback.embed);
    CHECK(!with("embed", {"false"}).playback.embed);
    CHECK_ERROR(with("embed", {"maybe"}), "--embed: 'maybe'");
    CHECK_ERROR(with("weight", {}), "--weight has 0 values");
}

TEST_CASE("A typed job gives the bytes of its flags, and is checked as they are", "[bake]") {
    Job job{.import = {testdata("hero.glb")}, .clips = {"Slash"}, .output = "out.glb"};
    job.trail.blade.mesh = "Sword";
    job.trail.timing.windows = {TimeSpan{{9, Time::Unit::frames}, 0.6}};
    const Request request = make_request(Kind::trail, testdata("hero.glb"),
                                         "--clip Slash --blade Sword --window 9f:0.6");
    CHECK(bake(job).at(0).bytes == bake(request).at(0).bytes);
    job.playback.joints = 2;
    CHECK_ERROR(bake(job), "--joints: '2' is out of range");
    job.playback = {.max_targets = 64};
    CHECK_ERROR(bake(job), "--playback morph");
    job.playback = {};
    job.trail.look.opacity = Curve();
    CHECK_ERROR(bake(job), "--opacity: there are 0 keys");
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
    CHECK_ERROR(trail_job("--output a.obj"), ".glb, .gltf, .vrm, .fbx or .json");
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
        const Scene scene = read_gltf(rig_with_clips(names));
        std::vector<std::string> paths;
        for (const Task& task : make_plan(
                 finish_job(read_request(trail_request("--clip * --output {input}/{clip}/a.glb"))),
                 scene)) {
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
