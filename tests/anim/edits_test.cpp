#include "support/baking.h"
#include "support/rigs.h"
#include "trailbake/anim/edits.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

#include <random>

namespace trailbake::test {
namespace {

/// What a command line's flags make of a clip.
Prepared with_flags(const Scene& scene, std::string_view clip, std::string_view flags) {
    const Draft draft = read_request(make_request(Kind::sample, "", flags));
    return prepare(scene, find_clip(scene.clips, clip), draft.job.motion);
}

Vec3 position_with(const Scene& scene, std::string_view clip, std::string_view flags,
                   std::string_view bone, double time) {
    return bone_point(scene, with_flags(scene, clip, flags).clip, bone, time);
}

Motion bone_motion(const Scene& scene, const Clip& clip, std::string_view bone) {
    return make_motion(scene.rig, clip, {find_node(scene.rig, bone)});
}

/// Of a bone's point, in metres a second. It skips the steps that the motion lists.
double top_speed(const Motion& motion, const Vec3& point) {
    constexpr double rate = 500;
    Vec3 previous = motion.at(0).front() * point;
    double fastest = 0;
    for (const double time : time_grid({0, motion.duration}, rate)) {
        const Vec3 place = motion.at(time).front() * point;
        if (times_within(motion.steps, {time - 1.01 / rate, time + step_margin}).empty()) {
            fastest = worse_of(fastest, distance(previous, place) * rate);
        }
        previous = place;
    }
    return fastest;
}

std::string events_text(const Clip& clip) {
    std::vector<std::string> words;
    words.reserve(clip.events.size());
    for (const Event& event : clip.events) {
        words.push_back(event.end
                            ? fmt::format("{}@{:.4g}:{:.4g}", event.name, event.time, *event.end)
                            : fmt::format("{}@{:.4g}", event.name, event.time));
    }
    return join(words, " ");
}

Vec3 reflected(const Vec3& point) {
    return {-point.x(), point.y(), point.z()};
}

TestClip root_line(const std::string& name, const Vec3& from, const Vec3& to) {
    return {name,
            {{0, "translation", {0, 1}, {from.x(), from.y(), from.z(), to.x(), to.y(), to.z()}}}};
}

} // namespace

TEST_CASE("a blend with a whole turn has no jump at any weight, and turns back", "[anim]") {
    const Scene scene = load_scene({testdata("cases/twirl.gltf")});
    for (const char* weight : {"0.3", "0.49", "0.5", "0.51", "0.9", "0:0,2:1", "0:1,1.9:0"}) {
        for (const char* method : {"nlerp", "slerp"}) {
            const std::string flags = fmt::format(
                "--blend Twirl --cycles 2 --weight {} --rotation-blend {}", weight, method);
            INFO(flags);
            const Motion motion = bone_motion(scene, with_flags(scene, "Idle", flags).clip, "hand");
            CHECK(motion.steps.empty());
            CHECK(top_speed(motion, Vec3::UnitY()) < 3 * 2 * pi);
        }
    }
    const Motion half = bone_motion(
        scene, with_flags(scene, "Idle", "--blend Twirl --cycles 2 --weight 0.5").clip, "hand");
    CHECK(half.at(1.1).front().isApprox(half.at(0.1).front(), 1e-5));
}

TEST_CASE("tumbling clips mix with no jump, however they are weighted", "[anim]") {
    std::mt19937 random(11);
    for (int round = 0; round < 12; ++round) {
        std::vector<TestClip> clips;
        for (const char* name : {"a", "b", "c"}) {
            // Nearly about one axis, which is when rotations can cancel.
            const double tilt_y = random_signed(random) / 50;
            const double tilt_x = random_signed(random) / 50;
            const Vec3 axis = Vec3(tilt_x, tilt_y, 1).normalized();
            const double start = 180 * random_signed(random);
            const double turn = 120 * random_signed(random);
            clips.push_back({name,
                             {{1,
                               "rotation",
                               {0, 0.25, 0.5, 0.75, 1},
                               turns(axis, {start, start + turn, start + 2 * turn, start + 3 * turn,
                                            start + 4 * turn})}}});
        }
        const Scene scene = arm_scene(clips);
        for (const char* flags : {"--blend b --weight 0.5", "--blend b --weight 0:0.2,1:0.8",
                                  "--then b --then c --cross-fade 1 --root none"}) {
            INFO(round << ": " << flags);
            const Clip clip = with_flags(scene, "a", flags).clip;
            CHECK(top_speed(bone_motion(scene, clip, "hand"), Vec3::Zero()) < 60);
        }
    }
}

TEST_CASE("the knight's run blends with his spin with no jump", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    const Clip clip =
        with_flags(scene, "Running_A", "--blend 2H_Melee_Attack_Spin --weight 0.5 --cycles 2").clip;
    CHECK(top_speed(bone_motion(scene, clip, "handslot.r"), Vec3::Zero()) < 40);
}

TEST_CASE("a cycle with no closing key is closed in its last frames", "[anim]") {
    const Scene scene = load_scene({testdata("cases/open.gltf")});
    const Motion once = bone_motion(scene, scene.clips.front(), "hand");
    for (const char* flags : {"--cycles 2", "--loop", "--blend Spin --weight 0.5 --cycles 2"}) {
        INFO(flags);
        const Motion motion = bone_motion(scene, with_flags(scene, "Spin", flags).clip, "hand");
        CHECK(motion.steps.empty());
        CHECK(top_speed(motion, Vec3::Zero()) < 1.34 * pi);
        CHECK(motion.at(once.duration + 0.8).front().isApprox(once.at(0.8).front(), 1e-5));
    }
    const Clip half = with_flags(scene, "Spin", "--range 0:0.5 --cycles 2").clip;
    CHECK(bone_motion(scene, half, "hand").steps == std::vector{0.5});
}

TEST_CASE("a slow bone's seam is judged by the motion of the whole rig", "[anim]") {
    const TestChannel lean{0, "rotation", {0, 1}, turns(Vec3::UnitX(), {0, 3})};
    const TestChannel whirl{
        1, "rotation", {0, 0.25, 0.5, 0.75, 1}, turns(Vec3::UnitZ(), {0, 90, 180, 270, 360})};
    const Scene scene = arm_scene({{"run", {lean, whirl}}, {"lean", {lean}}});
    CHECK(bone_motion(scene, with_flags(scene, "run", "--cycles 2").clip, "root").steps.empty());
    CHECK(!bone_motion(scene, with_flags(scene, "lean", "--cycles 2").clip, "root").steps.empty());
}

TEST_CASE("height adds up when it is a root axis", "[anim]") {
    const Scene scene = load_scene({testdata("cases/root.gltf")});
    const auto root = [&](const char* clip, const char* flags, double time) {
        return position_with(scene, clip, flags, "root", time);
    };
    CHECK(distance(root("Climb", "--cycles 3", 3), {0, 0.5, 3}) < 1e-6);
    CHECK(distance(root("Climb", "--cycles 3 --root-axes xyz", 3), {0, 1.5, 3}) < 1e-6);
    CHECK(distance(root("Ladder", "--loop --root-axes xyz", -0.5), {0, -0.3, 0}) < 1e-6);
    CHECK(distance(root("Climb", "--then Walk --root-axes xyz", 1.8), {0, 0.5, 1.8}) < 1e-6);
    CHECK(distance(root("Climb", "--blend Walk --weight 0.5 --cycles 2 --root-axes xyz", 2),
                   {0, 0.5, 2}) < 1e-6);
}

TEST_CASE("a cross-fade keeps the whole of the root's turn", "[anim]") {
    const Scene scene = load_scene({testdata("cases/root.gltf")});
    const Motion motion = bone_motion(scene, with_flags(scene, "Turn", "--then Walk").clip, "root");
    CHECK(distance(motion.at(1.8).front().linear() * Vec3::UnitZ(), Vec3::UnitX()) < 1e-6);
    CHECK(top_speed(motion, Vec3::Zero()) < 1.01);

    TestClip pivot = root_line("pivot", {3, 0, 0}, {3, 0, 0});
    pivot.channels.push_back({0, "rotation", {0, 1}, turns(Vec3::UnitY(), {0, 90})});
    CHECK(distance(position_with(arm_scene({pivot}), "pivot", "--then pivot", "hand", 1.8),
                   {2, 0, 0}) < 1e-6);
}

TEST_CASE("a trimmed clip goes on from where the sequence is", "[anim]") {
    const Scene scene = load_scene({testdata("cases/root.gltf")});
    CHECK(distance(position_with(scene, "Walk", "--then Walk@0.5:1", "root", 1.3), {0, 0, 1.3}) <
          1e-6);
    CHECK(distance(position_with(scene, "Walk", "--range 0.5:1 --then Walk", "root", 1.3),
                   {0, 0, 1.8}) < 1e-6);
    // The second half of a quarter circle, begun facing +Z.
    const double radius = 2 / pi;
    CHECK(distance(position_with(scene, "Walk", "--then Turn@15f:30f --cross-fade 0", "root", 1.5),
                   {radius * (1 - std::cos(pi / 4)), 0, 1 + radius * std::sin(pi / 4)}) < 1e-5);
    CHECK_ERROR(with_flags(scene, "Walk", "--then Walk@1:3"), "--then: 1:3 is not a part");
    CHECK_ERROR(with_flags(scene, "Walk", "--then Walk@1"), "--then: '1' is not a span");
    CHECK_ERROR(with_flags(scene, "Walk", "--then Wolk@0:1"), "no clip 'Wolk'");
}

TEST_CASE("a name with @ in it is a clip before it is a range", "[anim]") {
    const Scene scene =
        arm_scene({root_line("a", {0, 0, 0}, {0, 0, 1}), root_line("a@0:0.5", {7, 0, 0}, {7, 0, 2}),
                   root_line("hero@run", {0, 0, 0}, {0, 0, 4})});
    CHECK(distance(position_with(scene, "a", "--cross-fade 0 --then a@0:0.5", "root", 9),
                   {0, 0, 3}) < 1e-6);
    CHECK(position_with(scene, "a", "--cross-fade 0 --then hero@run@0:0.25", "root", 9).z() == 2);
}

TEST_CASE("a reversed clip is the same motion backward, and its cycles go back", "[anim]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const Motion forward = bone_motion(scene, find_clip(scene.clips, "Slash"), "weapon.r");
    const Clip clip = with_flags(scene, "Slash", "--range 0.2:0.7 --reverse --time-scale 2").clip;
    CHECK(!clip.animation);
    const Motion backward = bone_motion(scene, clip, "weapon.r");
    for (const double time : time_grid({0, 0.25}, 37)) {
        CHECK(backward.at(time).front().isApprox(forward.at(0.7 - 2 * time).front(), 1e-9));
    }
    const Scene line = arm_scene(
        {root_line("a", {0, 0, 0}, {0, 0, 1}),
         root_line("b", {0, 0, 0}, {0, 0, 3}),
         {"step", {{1, "translation", {0, 0.25, 1}, {0, 0, 0, 0, 1, 0, 0, 1, 0}, "STEP"}}}});
    CHECK(std::abs(position_with(line, "a", "--reverse --cycles 3", "root", 3).z() + 2) < 1e-9);
    CHECK(std::abs(position_with(line, "a", "--reverse --blend b --weight 0:0,1:1", "root", 1).z() +
                   1) < 1e-9);
    CHECK(bone_motion(line, with_flags(line, "step", "--reverse").clip, "arm").steps ==
          std::vector{0.75});
}

TEST_CASE("travel moves the character in metres, whatever the file's unit", "[anim]") {
    for (const char* file : {"hero.glb", "hero.fbx"}) {
        const Scene scene = load_scene({testdata(file)});
        const Clip still = with_flags(scene, "Slash", "--loop").clip;
        const Clip moving = with_flags(scene, "Slash", "--loop --mirror --travel 1,0,-3").clip;
        CHECK(!moving.animation);
        for (const double time : {-0.4, 0.3, 1.7}) {
            CHECK(distance(bone_point(scene, moving, "foot.l", time),
                           reflected(bone_point(scene, still, "foot.r", time)) +
                               Vec3(1, 0, -3) * time) < 1e-6);
        }
    }
}

TEST_CASE("a mirrored bone is the reflection of its partner", "[anim]") {
    for (const char* file : {"hero.glb", "hero.fbx"}) {
        const Scene scene = load_scene({testdata(file)});
        const Clip& clip = find_clip(scene.clips, "Slash");
        const Clip mirrored = mirror_clip(scene.rig, clip);
        const Clip twice = mirror_clip(scene.rig, mirrored);
        for (const auto& pair :
             {std::pair{"hand.l", "hand.r"}, {"foot.r", "foot.l"}, {"head", "head"}}) {
            const Affine own = rest_matrix(scene.rig, find_node(scene.rig, pair.first));
            const Affine other = rest_matrix(scene.rig, find_node(scene.rig, pair.second));
            // A vertex of the skin, and the one across from it.
            const Vec3 vertex = own.translation() + Vec3(0.1, 0.2, 0.3);
            CHECK(distance(bone_point(scene, mirrored, pair.first, 0.4, own.inverse() * vertex),
                           reflected(bone_point(scene, clip, pair.second, 0.4,
                                                other.inverse() * reflected(vertex)))) < 1e-4);
        }
        CHECK(bone_motion(scene, twice, "weapon.r")
                  .at(0.4)
                  .front()
                  .isApprox(bone_motion(scene, clip, "weapon.r").at(0.4).front(), 1e-6));
    }
}

TEST_CASE("sides are found in the names that tools write, with any roll or scale", "[anim]") {
    for (const auto& names : {std::pair{"mixamorig:LeftArm", "mixamorig:RightArm"},
                              {"LeftArm_09", "RightArm_033"},
                              {"upperarm_l", "upperarm_r"},
                              {"Bip01 L UpperArm", "Bip01 R UpperArm"},
                              {"lShldr", "rShldr"}}) {
        INFO(names.first);
        const std::string nodes = fmt::format(
            R"([{{"children": [1, 3]}},
                {{"name": "{}", "translation": [1, 0, 0], "children": [2]}},
                {{"name": "end", "translation": [1, 0, 0]}},
                {{"name": "{}", "translation": [-1, 0, 0], "children": [4],
                  "rotation": [0.28, 0, 0, 0.96], "scale": [-1, 1, 1]}},
                {{"name": "end", "translation": [1, 0, 0]}}])",
            names.first, names.second);
        const Scene scene = read_gltf(
            make_gltf(nodes, {{"a", {{1, "rotation", {0, 1}, turns(Vec3::UnitZ(), {0, 90})}}}}));
        const Clip clip = with_flags(scene, "a", "--mirror").clip;
        CHECK(distance(bone_point(scene, clip, "#4", 1), {-1, 1, 0}) < 1e-6);
        CHECK(distance(bone_point(scene, clip, "#2", 1), {2, 0, 0}) < 1e-6);
        CHECK(clip.track(3)->at(1).scale.isApprox(Vec3(-1, 1, 1)));
    }
}

TEST_CASE("an added clip's change from its first frame is weighted, in local space", "[anim]") {
    const Scene scene = arm_scene({{"a", {{1, "rotation", {0, 2}, turns(Vec3::UnitY(), {0, 80})}}},
                                   {"b",
                                    {{1, "rotation", {0, 1}, turns(Vec3::UnitZ(), {30, 90})},
                                     {1, "scale", {0, 1}, {2, 2, 2, 3, 3, 3}},
                                     {2, "translation", {0, 1}, {5, 0, 0, 5, 1, 0}}}}});
    const auto expected = [](double time, double progress, double weight) -> Vec3 {
        const double added = progress * weight;
        return Eigen::AngleAxisd(time * 40 * pi / 180, Vec3::UnitY()) *
               (Eigen::AngleAxisd(added * pi / 3, Vec3::UnitZ()) * Vec3(1, added, 0) * (1 + added));
    };
    const Clip held = with_flags(scene, "a", "--add b --add-weight 0:0,2:1 --add-start 0.25").clip;
    const Clip repeating = with_flags(scene, "a", "--add b --loop --root none").clip;
    CHECK(held.name == "a+b");
    CHECK(held.duration == 2);
    for (const double time : time_grid({0.01, 1.99}, 7.3)) {
        CHECK(distance(bone_point(scene, held, "hand", time),
                       expected(time, saturate(time - 0.25), time / 2)) < 1e-6);
        CHECK(distance(bone_point(scene, repeating, "hand", time),
                       expected(time, std::fmod(time, 1), 1)) < 1e-6);
    }
    CHECK(bone_motion(scene, repeating, "hand").steps == std::vector<double>{0, 1, 2});
}

TEST_CASE("a blend opens a sequence, and a layer is added over both", "[anim]") {
    const Scene scene = arm_scene({root_line("walk", {0, 0, 0}, {0, 0, 1}),
                                   root_line("run", {0, 0, 0}, {0, 0, 3}),
                                   root_line("sidle", {0, 0, 0}, {1, 0, 0}),
                                   {"lift", {{1, "translation", {0, 4}, {0, 1, 0, 0, 5, 0}}}}});
    const Prepared all = with_flags(scene, "walk",
                                    "--blend run --weight 0.5 --cycles 2 --then sidle "
                                    "--cross-fade 0.5 --add lift --add-weight 0.5");
    CHECK(all.clip.name == "walk+run+sidle+lift");
    CHECK(std::abs(all.clip.duration - 2.5) < 1e-9);
    CHECK(distance(bone_point(scene, all.clip, "arm", 1), {0, 0.5, 2}) < 1e-6);
    CHECK(distance(bone_point(scene, all.clip, "arm", 2.5), {0.75, 1.25, 3.5}) < 1e-6);
    CHECK(all.blend.clips == std::vector<std::string>{"walk", "run", "sidle"});
    CHECK(all.blend.keys.front().weights == std::vector{0.5, 0.5, 0.0});
}

TEST_CASE("events follow every edit", "[anim]") {
    Scene scene =
        arm_scene({root_line("a", {0, 0, 0}, {0, 0, 1}), root_line("b", {0, 0, 0}, {0, 0, 2})});
    scene.clips[0].events = {{"on", 0.2}, {"cut", 0.4, 0.7}};
    scene.clips[1].events = {{"go", 0}, {"hit", 0.5}};
    const auto events = [&](const char* flags) {
        return events_text(with_flags(scene, "a", flags).clip);
    };
    CHECK(events("--resample 10 --mirror --travel 1,0,0 --loop") == "on@0.2 cut@0.4:0.7");
    CHECK(events("--range 0.5:1 --time-scale 2") == "cut@0:0.1");
    CHECK(events("--range 0.2:0.4") == "on@0");
    CHECK(events("--reverse") == "cut@0.3:0.6 on@0.8");
    CHECK(events("--cycles 2") == "on@0.2 cut@0.4:0.7 on@1.2 cut@1.4:1.7");
    CHECK(events("--then b --then b@0.25:1") == "on@0.2 cut@0.4:0.7 go@0.8 hit@1.3 hit@1.85");
    CHECK(events("--then b --duration 0.6") == "on@0.2 cut@0.4:0.6");
    CHECK(events("--blend b --weight 0.8:0,0.9:1 --cycles 2") == "on@0.2 cut@0.4:0.7 go@1 hit@1.5");
    CHECK(events("--blend b --weight 1 --phase-offset 0.25") == "hit@0.25 go@0.75");
    CHECK(events("--add b --add-start 0.1") == "go@0.1 on@0.2 cut@0.4:0.7 hit@0.6");
}

} // namespace trailbake::test
