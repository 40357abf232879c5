// Frame by frame, nothing flickers, folds or pops.
#include "support/trails.h"

namespace trailbake::test {
namespace {

/// Outside its windows a trail's area only falls, and it never leaps or zigzags.
void check_steady(const Result& result, const std::string& clip, double noise = 1e-4) {
    const Json& metadata = effect_metadata(result);
    const auto windows = metadata.at("windows").get<std::vector<std::array<double, 2>>>();
    for (const double rate : {60, 144}) {
        const std::vector<double> times =
            time_grid({0, metadata.at("duration").get<double>()}, rate);
        std::vector<double> areas;
        areas.reserve(times.size());
        for (const double time : times) {
            areas.push_back(visible_area_at(result, time, clip));
        }
        const double peak = std::ranges::max(areas);
        REQUIRE(peak > 0.05);
        const auto change = [&](std::size_t frame) {
            return (areas[frame] - areas[frame - 1]) / peak;
        };
        for (std::size_t frame = 3; frame < times.size(); ++frame) {
            INFO(times[frame] << " s at " << rate << " fps");
            const bool draws = std::ranges::any_of(windows, [&](const auto& window) {
                return times[frame] > window[0] && times[frame - 1] < window[1] - 1e-6;
            });
            CHECK((draws || change(frame) < noise));
            CHECK(change(frame) > -0.5);
            // A zigzag is three changes of 1% or more, in alternate directions.
            const double sign = std::copysign(1.0, change(frame));
            CHECK(std::min({sign * change(frame), -sign * change(frame - 1),
                            sign * change(frame - 2)}) < 0.01);
        }
        CHECK(areas.back() < 1e-6);
    }
}

} // namespace

TEST_CASE("A trail is steady after a strike, between close ones, at a cut and at a clip's end",
          "[trail]") {
    // The sword's path has no turn in it from frame 11 to frame 17.
    for (const std::string flags :
         {"--window 11f:16f", "--window 11f:13f 14f:16f", "--window 11f:16f --cut 13f",
          "--window 11f:16f --uv age", "--range 11f:17f --window 0:1",
          "--range 11f:16f --window 0:0.1 --lifetime 0.6"}) {
        for (const std::string place : {"", " --embed"}) {
            INFO(flags << place);
            const Result result = hero_trail(fmt::format("--clip Slash {}{}", flags, place));
            const std::string clip = effect_metadata(result).at("clip");
            // By age, the true area stays as it is until the tail sets off.
            check_steady(result, clip, mentions(flags, "--uv age") ? 3e-3 : 1e-4);
            CHECK(worst_fold(result, clip, {0, 1}) < 3e-3);
        }
    }
}

TEST_CASE("The knight's strikes are steady", "[.][assets]") {
    for (const std::string clip :
         {"1H_Melee_Attack_Chop", "1H_Melee_Attack_Stab", "1H_Melee_Attack_Slice_Diagonal",
          "Dualwield_Melee_Attack_Slice"}) {
        for (const std::string place : {"", " --embed"}) {
            INFO(clip << place);
            check_steady(
                bake_one(Kind::trail, asset("knight.glb"),
                         fmt::format("--blade 1H_Sword --window auto --clip {}{}", clip, place)),
                clip);
        }
    }
}

TEST_CASE("The head stays on the blade in motion that is edited between frames", "[trail]") {
    for (const std::string edit :
         {"--range 0.25:0.75", "--then Spin --cross-fade 0.15", "--blend Run --weight 0.2"}) {
        for (const std::string place : {"", " --embed"}) {
            INFO(edit << place);
            const Result result = hero_trail(fmt::format("--clip Slash {}{}", edit, place));
            CHECK(reported_error(result, "head") < 2e-3);
            CHECK(reported_error(result) < 0.06);
        }
    }
}

} // namespace trailbake::test
