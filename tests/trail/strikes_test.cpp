#include "support/trails.h"
#include "trailbake/anim/names.h"
#include "trailbake/bake/performance.h"
#include "trailbake/bake/plan.h"
#include "trailbake/core/text.h"
#include "trailbake/trail/strokes/strokes.h"

#include <array>
#include <map>

namespace trailbake::test {
namespace {

std::vector<Span> strikes_of(const Scene& scene, std::string_view clip, std::string_view flags,
                             bool is_meant = false) {
    Job job = read_request(make_request(Kind::trail, "", flags)).job;
    if (!job.trail.blade.mesh.empty()) {
        resolve_blade(job.trail.blade, scene);
    }
    const Clip& chosen = find_clip(scene.clips, clip);
    const Performed played = perform(job, {{&chosen}}, scene).clips.front();
    return find_strikes(scene.rig, played.clip, played.options.trail, {}, is_meant).windows;
}

/// Whether there is one window round each of these moments, and no other.
bool windows_hold(const std::vector<Span>& windows, const std::vector<double>& moments) {
    return std::equal(windows.begin(), windows.end(), moments.begin(), moments.end(),
                      [](const Span& window, double moment) { return window.contains(moment); });
}

enum class StickJoint { hips = 1, arm = 2 };

/// A figure whose arm, 0.7 m long, turns about Z.
Scene stick_figure(const std::vector<TestChannel>& channels) {
    return read_gltf(make_gltf(R"([{"children": [1]},
        {"translation": [0, 1, 0], "children": [2, 4]},
        {"translation": [0, 0.5, 0], "children": [3]}, {"name": "hand", "translation": [0.7, 0, 0]},
        {"children": [5]}, {"translation": [0, -0.1, 0], "children": [6]},
        {"translation": [0, -0.9, 0]}])",
                               {{"a", channels}}));
}

TestChannel joint_turns(StickJoint part, const std::vector<double>& times,
                        const std::vector<double>& degrees) {
    return {static_cast<int>(part), "rotation", times, turns(Vec3::UnitZ(), degrees)};
}

std::vector<Span> figure_strikes(const std::vector<TestChannel>& channels) {
    return strikes_of(stick_figure(channels), "a", "--bone hand --tip 1,0,0");
}

} // namespace

TEST_CASE("A strike is found on a run, and a run, a fall or a flinch is none", "[trail]") {
    const std::vector<double> times{0, 0.4, 0.6, 0.7, 1.5};
    const TestChannel swing = joint_turns(StickJoint::arm, times, {60, 60, -60, -60, 60});
    CHECK(figure_strikes({swing}) == std::vector{Span{0.4, 0.6}});

    const auto hips = static_cast<int>(StickJoint::hips);
    const TestChannel run{hips, "translation", {0, 1.5}, {0, 1, 0, 12, 1, 0}};
    CHECK(figure_strikes({run}).empty());
    CHECK(figure_strikes({run, swing}) == std::vector{Span{0.4, 0.6}});
    CHECK(figure_strikes({joint_turns(StickJoint::hips, {0, 0.4, 0.8, 1}, {0, 0, 90, 90}),
                          {hips, "translation", {0.4, 0.8}, {0, 1, 0, 0, 0.1, 0}}})
              .empty());
    CHECK(figure_strikes({joint_turns(StickJoint::arm, {0, 0.1, 1}, {0, 60, 60})}).empty());
}

TEST_CASE("Names are read word by word, and an attack outranks the move that it is made in",
          "[trail]") {
    const auto prior = [](const std::string& name) { return attack_prior({&name, 1}); };
    for (const char* name :
         {"Jump_Attack", "Rig|SwordSlash", "attack-kick-right", "1HStab", "JAB"}) {
        CHECK(prior(name) > 0);
    }
    for (const char* name : {"Attack_Idle", "Melee_Block", "GetHit", "run", "Sword Walk 02"}) {
        CHECK(prior(name) < 0);
    }
    for (const char* name : {"Take 001", "mixamo.com", "Cutscene", "White", "Stable"}) {
        CHECK(prior(name) == 0);
    }
}

TEST_CASE("A raise is no strike however long the pause, and nor is a recovery", "[trail]") {
    CHECK(figure_strikes({joint_turns(StickJoint::arm, {0, 0.2, 0.5, 2, 2.2, 3.5, 4, 4.2},
                                      {-70, -70, 70, 70, -90, -90, 70, 70})}) ==
          std::vector{Span{2, 2.2}});
}

TEST_CASE("A T-pose before captured motion is no strike", "[trail]") {
    const Scene scene = load_scene({testdata("cases/tpose.bvh")});
    const std::vector<Span> strikes = strikes_of(scene, "*", "--bone Hand --width 0.1", true);
    REQUIRE(strikes.size() == 1);
    CHECK(std::abs(strikes[0].from - 0.8) < 0.04);
    CHECK(std::abs(strikes[0].to - 1) < 0.04);
}

TEST_CASE("Every hit of a combination is found, through long fades and in any space", "[trail]") {
    const Scene scene = load_scene({testdata("hero.glb")});
    const std::string flags = "--bone weapon.r --height 1.1 --then Slash --then Slash ";
    CHECK(windows_hold(strikes_of(scene, "Slash", flags + "--space hips"), {0.43, 1.23, 2.03}));
    CHECK(windows_hold(strikes_of(scene, "Slash", flags + "--cross-fade 0.6"), {0.43, 0.83, 1.23}));
}

TEST_CASE("A hit that a long fade weakens is a strike, and its recovery is not", "[.][assets]") {
    CHECK(windows_hold(strikes_of(load_scene({asset("knight.glb")}), "1H_Melee_Attack_Chop",
                                  "--then 1H_Melee_Attack_Slice_Diagonal --cross-fade 0.6 "
                                  "--then 1H_Melee_Attack_Slice_Horizontal --blade 1H_Sword"),
                       {0.57, 0.87, 1.12}));
}

TEST_CASE("Only the attacks of real characters have strikes", "[.][assets]") {
    const std::map<std::string, std::vector<double>> blows{
        {"1H_Melee_Attack_Chop", {0.57}},
        {"1H_Melee_Attack_Slice_Diagonal", {0.4}},
        {"1H_Melee_Attack_Slice_Horizontal", {0.25}},
        {"1H_Melee_Attack_Stab", {0.38}},
        {"2H_Melee_Attack_Chop", {0.8}},
        {"2H_Melee_Attack_Slice", {0.38}},
        {"2H_Melee_Attack_Spin", {1}},
        {"2H_Melee_Attack_Spinning", {0.3}},
        {"2H_Melee_Attack_Stab", {0.38}},
        {"Dualwield_Melee_Attack_Chop", {0.5}},
        {"Dualwield_Melee_Attack_Slice", {0.6, 0.78}},
        {"Dualwield_Melee_Attack_Stab", {0.38}},
        {"Sword_Attack", {0.4}},
        {"Punch_Cross", {0.2}}};
    for (const auto& character :
         {std::pair{"knight.glb", "--bone handslot.r --base 0,0.32,0 --tip 0,1.48,0"},
          {"knight.glb", "--bone handslot.r --base 0,0.51,0 --tip 0,2.03,0"},
          {"mannequin.glb", "--bone DEF-hand.R --height 1"},
          {"mannequin.glb", "--bone DEF-hand.R --width 0.1"}}) {
        const Scene scene = load_scene({asset(character.first)});
        for (const Clip& clip : scene.clips) {
            // These are attacks with no weapon meant to be in this hand.
            const std::array gestures{"Block_Attack", "Unarmed_Melee", "Punch_Jab", "Punch_Enter"};
            if (clip.duration == 0 ||
                std::any_of(gestures.begin(), gestures.end(),
                            [&](const char* gesture) { return clip.name.starts_with(gesture); })) {
                continue;
            }
            INFO(clip.name << " " << character.second);
            CHECK(windows_hold(strikes_of(scene, clip.name, character.second),
                               blows.contains(clip.name) ? blows.at(clip.name)
                                                         : std::vector<double>()));
        }
    }
}

TEST_CASE("A punch is a strike though the hips lunge with it", "[.][assets]") {
    CHECK(windows_hold(strikes_of(load_scene({asset("knight.glb")}), "Unarmed_Melee_Attack_Punch_A",
                                  "--bone hand.r --width 0.2"),
                       {0.4}));
}

} // namespace trailbake::test
