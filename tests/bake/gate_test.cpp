#include "support/trails.h"

#include <regex>

namespace trailbake::test {

TEST_CASE("The gate names every clip that is past it, and only --max-error moves it",
          "[bake][slow]") {
    const std::string coarse = "--clip Slash Spin Pose --key-rate 4";
    for (const char* more : {"", " --joints 100", " --max-triangles 5000", " --embed"}) {
        INFO(more);
        const std::string message = error_of([&] { hero_trail(coarse + more); });
        CHECK(mentions(message, "clip 'Slash'"));
        CHECK(mentions(message, "clip 'Spin'"));
        CHECK_FALSE(mentions(message, "clip 'Pose'"));

        std::smatch offer;
        REQUIRE(std::regex_search(message, offer, std::regex("--max-error \\d+mm")));
        CHECK(hero_trail(coarse + more + " " + offer.str()).output.error > 0.1);
    }
}

TEST_CASE("The gate offers only a remedy that works", "[bake]") {
    CHECK_ERROR(hero_trail("--clip Slash --joints 6 --max-error 10cm"),
                "To mend it, leave out --joints.");
    CHECK_ERROR(hero_trail("--clip Slash --max-error 15mm"), "give --key-rate 120");
    CHECK(hero_trail("--clip Slash --max-error 15mm --key-rate 120").output.error <= 0.015);

    const std::string hopeless = error_of([] { hero_trail("--clip Slash --max-error 0.001mm"); });
    CHECK(mentions(hopeless, "--max-error"));
    CHECK_FALSE(mentions(hopeless, "To mend it"));

    const std::string in_fbx = error_of([] {
        bake_one(Kind::trail, testdata("hero.fbx"),
                 "--clip Slash --blade Sword --embed --max-error 7mm --output a.fbx");
    });
    CHECK(mentions(in_fbx, "--max-error"));
    CHECK_FALSE(mentions(in_fbx, "--key-rate"));
}

TEST_CASE("--max-error never changes the mesh", "[bake][slow]") {
    const std::string flags = "--clip Slash --time-scale 2 --cycles 3 --lifetime 1";
    const Result plain = hero_trail(flags);
    CHECK(hero_trail(flags + " --max-error 90mm").at(0.8) == plain.at(0.8));
    CHECK(hero_trail(flags + " --max-error 5").at(0.8) == plain.at(0.8));
}

TEST_CASE("The error that a chosen spline adds is reported, and does not count against the gate",
          "[bake]") {
    CHECK(reported_error(hero_trail("--clip Slash --spline bspline --rate 5")) > 0.25);
}

} // namespace trailbake::test
