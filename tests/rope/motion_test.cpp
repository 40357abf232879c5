#include "ropes.h"

#include "trailbake/anim/edits.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/import.h"

#include <nlohmann/json.hpp>

using namespace trailbake;
using namespace trailbake::test;

namespace {

/// A node "hand" that follows translation keys, in a rig of `units` to the metre.
Scene moving_hand(const std::vector<double>& times, std::vector<double> places, double units = 1,
                  const std::string& interpolation = "LINEAR") {
    for (double& place : places) {
        place *= units;
    }
    const std::string nodes = fmt::format(
        R"([{{"scale": [{0},{0},{0}], "children": [1]}}, {{"name": "hand"}}])", 1 / units);
    return read_gltf(make_gltf(nodes, {{"a", {{1, "translation", times, places, interpolation}}}}));
}

/// Still, then 1 m in a tenth of a second, then still.
Scene jerked_hand(double units = 1) {
    return moving_hand({0, 0.1, 0.2, 0.4}, {0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0}, units);
}

/// The catenary of a given length between (0, 0) and (span, rise).
std::vector<Vec3> catenary(double span, double rise, double length) {
    double low = 1e-3;
    double high = 100;
    for (int halving = 0; halving < 60; ++halving) {
        const double a = (low + high) / 2;
        if (2 * a * std::sinh(span / 2 / a) > std::sqrt(length * length - rise * rise)) {
            low = a;
        } else {
            high = a;
        }
    }
    const double lowest = span / 2 - low * std::atanh(rise / length);
    std::vector<Vec3> points;
    for (int step = 0; step <= 400; ++step) {
        const double x = span * step / 400;
        points.emplace_back(x, low * (std::cosh((x - lowest) / low) - std::cosh(lowest / low)), 0);
    }
    return points;
}

double length_of(const std::vector<Vec3>& points) {
    return arc_lengths(points).back();
}

/// Checks a whip of 8 sides with flat caps against the bone itself, and not against its report.
void check_whip(const Scene& scene, const Clip& clip, const RopeJob& job, const Rope& rope) {
    const Motion hand = make_motion(scene.rig, clip, {job.rigging(scene.rig).holder});
    double start_error = 0;
    double length_error = 0;
    double width_error = 0;
    for (const double time : time_grid({0, clip.duration}, 307)) {
        const std::vector<Vec3> vertices = played(rope, time);
        const Affine to_world = job.playback.embed ? hand.at(time)[0] : Affine::Identity();
        std::vector<Vec3> centres;
        for (std::size_t ring = flat_cap_size; ring + flat_cap_size < vertices.size();
             ring += ring_size) {
            centres.emplace_back(to_world * mix(vertices[ring], vertices[ring + half_ring], 0.5));
            for (std::size_t side = ring; side < ring + half_ring; ++side) {
                const double width =
                    distance(to_world * vertices[side], to_world * vertices[side + half_ring]);
                width_error = worse_of(width_error, std::abs(width / job.options.width - 1));
            }
        }
        start_error = worse_of(start_error, distance(centres[0], hand.at(time)[0].translation()));
        length_error = worse_of(length_error, std::abs(length_of(centres) / rope.rest_length - 1));
    }
    CHECK(start_error < (job.playback.embed ? 1e-4 : 1e-3));
    CHECK(length_error < 0.02);
    CHECK(width_error < 1.1 * rope.error_of("width"));
    CHECK(rope.error_of("width") < 0.15);
    CHECK(rope.baked.joints.size() < 24);
}

RopeJob whip_on(const std::string& bone) {
    RopeJob job = rope_hung(bone, "", 1.2);
    job.options.profile = RopeProfile::tube;
    job.options.width = 0.05;
    return job;
}

} // namespace

TEST_CASE("a hanging rope is a catenary", "[rope]") {
    for (const Vec3& hang :
         {Vec3(2, 0, 3), Vec3(1, 0.7, 1.5), Vec3(0.3, 0, 2), Vec3(40, -3, 40.5)}) {
        const RopeJob job = rope_hung("0,0", points_text({hang}, 2), hang.z());
        const Rope rope = job.bake();
        const std::vector<Vec3> exact = catenary(hang.x(), hang.y(), hang.z());
        double worst = 0;
        for (const Vec3& point : rope.outline.centre) {
            worst = worse_of(worst, distance_to_line(point, exact));
        }
        INFO(hang.transpose());
        CHECK(worst < 0.0012 * hang.z());
        CHECK(rope.baked.playback == Playback::still);
        CHECK(context_of([&] { job.bake(); }).notes.empty());
    }
}

TEST_CASE("ends too far apart pull the rope straight, and the stretch is reported", "[rope]") {
    for (const RopeSolver solver : {RopeSolver::physics, RopeSolver::ik}) {
        RopeJob job = rope_hung("0,0", "3,0", 2);
        job.options.hang.solver = solver;
        const Rope rope = job.bake();
        CHECK(bounds_of(rope.outline.centre).sizes().y() < 2e-3);
        CHECK(std::abs(rope.stretch - 0.5) < 1e-5);
        CHECK(mentions(context_of([&] { job.bake(); }).notes.at(0), "50.0%"));
    }
}

TEST_CASE("a rope keeps its length when its ends meet or lie one above the other", "[rope]") {
    for (const RopeSolver solver : {RopeSolver::physics, RopeSolver::ik}) {
        for (const char* to : {"0,0", "0,-0.5"}) {
            RopeJob job = rope_hung("0,0", to, 1);
            job.options.hang.solver = solver;
            CHECK(std::abs(job.bake().length - 1) < 0.01);
        }
    }
}

TEST_CASE("a swinging weight has the pendulum's period", "[rope]") {
    const Scene scene = moving_hand({0, 0.2, 3.5}, {0, 0, 0, 0.05, 0, 0, 0.05, 0, 0});
    RopeJob job = rope_hung("hand", "", 1);
    job.options.hang.end_mass = 50;
    job.options.hang.links = 16;
    const rope::Strand strand = job.strand(scene);
    std::vector<double> crossings;
    for (int step = 300; step < 3500; ++step) {
        const auto side = [&](int at) { return strand.at(at / 1000.0).points.back().x() > 0.05; };
        if (side(step) != side(step + 1)) {
            crossings.push_back(step / 1000.0);
        }
    }
    REQUIRE(crossings.size() == 3);
    CHECK(std::abs((crossings[2] - crossings[0]) / (2 * pi / std::sqrt(9.81)) - 1) < 0.002);
}

TEST_CASE("physics does not depend on the output's rate or the rig's unit", "[rope]") {
    const auto bake = [](double rate, double units) {
        const Scene scene = jerked_hand(units);
        RopeJob job = rope_hung("hand", "", 1);
        job.smooth.rate = rate;
        return job.bake(scene.rig, scene.clips);
    };
    const Rope slow = bake(30, 1);
    const Rope fast = bake(120, 1);
    const Rope centimetres = bake(30, 100);
    for (const double time : time_grid({0, 0.4}, 30)) {
        CHECK(farthest_apart(played(slow, time), played(fast, time)) < 5e-4);
        CHECK(farthest_apart(played(slow, time), played(centimetres, time)) < 1e-4);
        CHECK(std::abs(length_of(played_centres(slow, time + 0.011)) - 1) < 0.01);
    }
    CHECK(fast.stretch < 0.005);
    CHECK(farthest_apart(played(slow, 0), played(slow, 0.1)) < 1e-5);
}

TEST_CASE("a settled rope stays still, whatever acts on it", "[rope]") {
    const Scene scene = moving_hand({0, 0.3}, {0, 1, 0, 0, 1, 0});
    std::vector<HangOptions> cases(4, rope_hung("hand", "", 1.5).options.hang);
    cases[0].to = Vec3(1, 1, 0);
    cases[1].wind = {4, 0, 0};
    cases[2].ground = 0;
    cases[3].stiffness = 0.5;
    cases[3].direction = Vec3::UnitX();
    for (const HangOptions& hang : cases) {
        const RopeJob job{{.hang = hang}};
        const rope::Strand strand = job.strand(scene);
        INFO("case " << &hang - cases.data());
        CHECK(farthest_apart(strand.at(0).points, strand.at(0.3).points) < 2e-4);
    }
}

TEST_CASE("wind leans a rope, and stiffness holds it out as a beam", "[rope]") {
    RopeJob job = rope_hung("0,0", "", 1);
    job.options.hang.wind = {9.81, 0, 0};
    CHECK(distance(job.bake().outline.centre.back(), Vec3(1, -1, 0).normalized()) < 1e-3);

    job = rope_hung("0,0", "", 1);
    job.options.hang.direction = Vec3::UnitX();
    job.options.hang.stiffness = 1;
    // A cantilever's tip sinks by its length / (8 stiffness^3).
    CHECK(std::abs(job.bake().outline.centre.back().y() + 0.125) < 0.01);
}

TEST_CASE("a rope lies on the ground and drapes over colliders", "[rope]") {
    RopeJob job = rope_hung("-1,1", "1,1", 3);
    SECTION("ground") {
        job.options.hang.ground = 0.5;
        const Rope rope = job.bake();
        CHECK(std::abs(bounds_of(rope.outline.centre).min().y() - 0.51) < 2e-3);
        CHECK(std::abs(rope.length - 3) < 0.03);
    }
    SECTION("capsule") {
        job.options.hang.capsules =
            rope_options({{"capsule", {"0,0.7,-1:0,0.7,1:20cm"}}}).hang.capsules;
        const Rope rope = job.bake();
        CHECK(distance_to_line(Vec3(0, 0.91, 0), rope.outline.centre) < 5e-3);
        CHECK(std::abs(rope.length - 3) < 0.03);
    }
}

TEST_CASE("a swung rope does not pass through a sphere", "[rope]") {
    const Scene scene = jerked_hand();
    RopeJob job = rope_hung("hand", "", 1);
    job.options.hang.spheres = rope_options({{"sphere", {"0.2,-0.2,0:0.15"}}}).hang.spheres;
    const rope::Strand strand = job.strand(scene);
    double nearest = 1;
    for (const double time : time_grid({0, 0.4}, 500)) {
        nearest = std::min(nearest, distance_to_line(Vec3(0.2, -0.2, 0), strand.at(time).points));
    }
    CHECK(std::abs(nearest - 0.16) < 2e-3);
}

TEST_CASE("a rope too short for its way round a collider stretches evenly", "[rope]") {
    // Both ends go down past a bar, to where the way over it is two tangents and an arc.
    const Scene scene = moving_hand({0, 0.4, 0.6}, {1, 1, 0, 1, -1, 0, 1, -1, 0});
    RopeJob job = rope_hung("hand", "-1,0", 2.3);
    job.options.hang.capsules = rope_options({{"capsule", {"0,0,-1:0,0,1:39cm"}}}).hang.capsules;
    const rope::Strand strand = job.strand(scene);
    const double arc = 1.25 * pi - std::acos(0.4) - std::acos(0.4 / std::sqrt(2.0));
    const double way = std::sqrt(1 - 0.16) + std::sqrt(2 - 0.16) + 0.4 * arc;
    const double link_length = way / job.options.hang.links;
    const std::vector<Vec3> points = strand.at(0.6).points;
    for (std::size_t link = 1; link < points.size(); ++link) {
        CHECK(std::abs(distance(points[link - 1], points[link]) / link_length - 1) < 0.02);
    }
    CHECK(mentions(strand.strains.at("stretch").text, "the way round --capsule 0,0,-1:0,0,1"));
}

TEST_CASE("a rope in a plane swings in it and keeps its length", "[rope]") {
    const Scene scene = moving_hand({0, 0.2}, {0, 0, 0, 0.3, 0, 1});
    RopeJob job = rope_hung("hand", "", 1);
    job.options.plane = RopePlane::xy;
    job.options.hang.wind = {0, 0, 10};
    const Rope rope = job.bake(scene.rig, scene.clips);
    CHECK(rope.baked.bounds.sizes().z() < 1e-6);
    CHECK(rope.stretch < 0.005);
}

TEST_CASE("a whip does not roll suddenly about its own length", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Clip& clip = find_clip(scene.clips, "Spin");
    const Rope rope = rope_hung("weapon.r", "", 1.2).bake(scene.rig, {&clip, 1});
    double worst = 0;
    std::vector<Vec3> before = played(rope, 0);
    for (const double time : time_grid({0, clip.duration}, 240)) {
        const std::vector<Vec3> now = played(rope, time);
        for (std::size_t row = 0; row + 2 < now.size(); row += 2) {
            const Vec3 tangent =
                (now[row + 2] + now[row + 3] - now[row] - now[row + 1]).normalized();
            const double roll =
                roll_between(tangent, before[row + 1] - before[row], now[row + 1] - now[row]);
            worst = worse_of(worst, std::abs(roll));
        }
        before = now;
    }
    CHECK(worst < 0.25);
}

TEST_CASE("an end that jumps takes the rope along", "[rope]") {
    const Scene scene = moving_hand({0, 0.1, 0.2}, {0, 0, 0, 100, 0, 0, 100, 0, 0}, 1, "STEP");
    const Rope rope = rope_hung("hand", "", 1).bake(scene.rig, scene.clips);
    CHECK(distance(played_centres(rope, 0.099).back(), Vec3(0, -1, 0)) < 1e-3);
    CHECK(distance(played_centres(rope, 0.101).back(), Vec3(100, -1, 0)) < 1e-3);
    CHECK(distance(played_centres(rope, 0.2).back(), Vec3(100, -1, 0)) < 1e-3);
}

TEST_CASE("an IK chain keeps its length, follows its ends and stops with them", "[rope]") {
    // The hand passes straight over the other end.
    const Scene scene = moving_hand({0, 0.2, 0.3}, {-0.3, 0.5, 0, 0.3, 0.5, 0, 0.3, 0.5, 0});
    for (const char* to : {"0,0,0", ""}) {
        RopeJob job = rope_hung("hand", to, 1);
        job.options.hang.solver = RopeSolver::ik;
        job.playback.key_rate.mode = KeyRate::Mode::adaptive;
        const Rope rope = job.bake(scene.rig, scene.clips);
        CHECK(rope.stretch < 0.005);
        CHECK(farthest_apart(played(rope, 0.201), played(rope, 0.3)) < 1e-3);
        for (const double time : time_grid({0, 0.2}, 200)) {
            CHECK(distance(played_centres(rope, time)[0], Vec3(3 * time - 0.3, 0.5, 0)) < 1e-4);
            CHECK(farthest_apart(played_centres(rope, time), played_centres(rope, time + 0.005)) <
                  0.03);
        }
    }
}

TEST_CASE("a looped rope ends as it began, with and without root motion", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    for (const RopeSolver solver : {RopeSolver::physics, RopeSolver::ik}) {
        const Clip& run = find_clip(scene.clips, "Run");
        const std::vector<Clip> clips{repeat_clip(run, find_roots(scene.rig, run, {}), 1, true)};
        RopeJob job = rope_hung("hand.r", "", 0.6);
        job.options.hang.solver = solver;
        job.options.hang.links = 16;
        job.space = find_node(scene.rig, "root");
        job.playback.key_rate.mode = KeyRate::Mode::adaptive;
        const Rope rope = job.bake(scene.rig, clips);
        const double end = run.duration;
        CHECK(farthest_apart(played(rope, 0), played(rope, end)) < 1e-4);
        // At the seam the tip changes pace little more than the hand does.
        const auto jolt = [&](std::size_t row) {
            const auto at = [&](double time) { return played_centres(rope, time)[row]; };
            return distance(at(0.005) - at(0), at(end) - at(end - 0.005));
        };
        CHECK(jolt(played_centres(rope, 0).size() - 1) < 2 * jolt(0));
        CHECK(rope.stretch < 0.01);
    }
}

TEST_CASE("a chain's rope passes through its bones in every clip and form", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const std::vector<Clip> clips{find_clip(scene.clips, "Walk"), find_clip(scene.clips, "Spin")};
    RopeJob job{{.chain = {"sash.1", "sash.5"}, .width = 0.1}};
    for (const Playback form : {Playback::skinned, Playback::morph}) {
        job.playback.form = form;
        const Rope rope = job.bake(scene.rig, clips);
        for (std::size_t index = 0; index < clips.size(); ++index) {
            for (const double time : time_grid({0, clips[index].duration}, 7)) {
                for (const char* bone : {"sash.1", "sash.3", "sash.5"}) {
                    CHECK(distance_to_line(bone_point(scene, clips[index], bone, time),
                                           played_centres(rope, time, index)) < 1e-3);
                }
            }
        }
    }
    job.options.chain = {"sash.1", "hand.r"};
    CHECK_ERROR(job.bake(scene.rig, clips), "'hand.r' is not below 'sash.1'");
}

TEST_CASE("an embedded rope is keyed in its bone's own units", "[rope]") {
    const Scene scene = moving_hand({0, 0.2}, {0, 0, 0, 0.1, 0, 0}, 100);
    RopeJob job = rope_hung("hand", "", 1);
    job.playback.embed = true;
    for (const Playback form : {Playback::skinned, Playback::morph}) {
        job.playback.form = form;
        const Rope rope = job.bake(scene.rig, scene.clips);
        CHECK(rope.baked.parent == find_node(scene.rig, "hand"));
        CHECK(distance(played_centres(rope, 0).back(), Vec3(0, -100, 0)) < 0.05);
        CHECK(played_centres(rope, 0.13).front().norm() < 1e-3);
        CHECK(std::abs(rope.baked.bounds.min().y() + 1) < 0.01);
    }
}

TEST_CASE("a whip stays on the hand and keeps its length and width", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Clip& clip = find_clip(scene.clips, "Slash");
    const RopeJob job = whip_on("weapon.r");
    check_whip(scene, clip, job, job.bake(scene.rig, {&clip, 1}));
}

TEST_CASE("a rope between two ends stays tied, whole and unflipped, paid out or not", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Clip& clip = find_clip(scene.clips, "Slash");
    const Vec3 target(1.5, 2, 1);
    // The hand pulls this length taut, and then lets it go slack.
    for (const std::string length : {"2.2", "0:0,0.4:2.2"}) {
        const bool pays_out = length != "2.2";
        RopeJob job{rope_options({{"from", {"hand.l"}},
                                  {"to", {"1.5,2,1"}},
                                  {"length", {length}},
                                  {"profile", {"tube"}}})};
        const Rope rope = job.bake(scene.rig, {&clip, 1});
        for (const double time : time_grid({0, clip.duration}, 131)) {
            INFO(length << " at " << time);
            const std::vector<Vec3> vertices = played(rope, time);
            const TubeFaults faults = tube_faults(vertices, job.options);
            // Rings that are not yet paid out lie in one place, and in any order.
            CHECK((faults.flipped == 0 || pays_out));
            CHECK(faults.thinning < (pays_out ? 0.15 : 0.1));
            // A flat cap ends on the centre of its ring.
            CHECK(distance(vertices.front(), bone_point(scene, clip, "hand.l", time)) < 1e-3);
            CHECK((distance(vertices.back(), target) < 1e-3 || (pays_out && time < 0.4)));
        }
        CHECK(rope.error_of("end") < 1e-3);
        CHECK(rope.stretch < 0.025);
    }
}

TEST_CASE("a grapple that is wound in stays in the hand between frames", "[rope]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Clip& clip = find_clip(scene.clips, "Slash");
    const RopeJob job{rope_options({{"from", {"hand.r"}},
                                    {"to", {"2,2,1"}},
                                    {"length", {"0:0,0.7:0,1:3"}},
                                    {"ground", {"0"}},
                                    {"profile", {"tube"}}})};
    const Rope rope = job.bake(scene.rig, {&clip, 1});
    CHECK(context_of([&] { job.bake(scene.rig, {&clip, 1}); }).notes.empty());
    for (const double time : time_grid({0, 0.66}, 131)) {
        const std::vector<Vec3> vertices = played(rope, time);
        CHECK(std::abs(distance(vertices.front(), vertices.back()) - 0.03) < 1e-3);
        CHECK(tube_faults(vertices, job.options).flipped == 0);
    }
}

TEST_CASE("the knight's whip stays on the hand and keeps its length and width", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    const Clip& clip = find_clip(scene.clips, "2H_Melee_Attack_Spinning");
    RopeJob job = whip_on("handslot.r");
    for (const bool embed : {false, true}) {
        job.playback.embed = embed;
        check_whip(scene, clip, job, job.bake(scene.rig, {&clip, 1}));
    }
}
