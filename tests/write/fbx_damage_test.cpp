#include "fuzz/exercise_fbx.h"
#include "support/test.h"

#include <random>

namespace trailbake::test {

TEST_CASE("An FBX character is copied whole, and a damaged one copied or refused", "[write]") {
    std::mt19937 random(14);
    for (const char* name : {"fuzz/seed-layers.fbx", "fuzz/seed-embedded.fbx"}) {
        const Bytes whole = read_file(testdata(name));
        CHECK(exercise_fbx(whole) == 0);
        CHECK(exercise_fbx(whole.substr(0, whole.size() / 2)) == 2);
        for (int round = 0; round < 100; ++round) {
            Bytes damaged = whole;
            damaged[random() % damaged.size()] = static_cast<char>(random());
            CHECK_NOTHROW(exercise_fbx(damaged));
        }
    }
}

TEST_CASE("None of the fuzzer's inputs crashes the FBX copy", "[write]") {
    for (const auto& entry : std::filesystem::directory_iterator(testdata("fuzz"))) {
        INFO(to_text(entry.path()));
        CHECK_NOTHROW(exercise_fbx(read_file(entry.path())));
    }
}

TEST_CASE("Damage that a bake never reads stops a copy", "[write]") {
    const Scene scene = read_fbx_scene(read_file(testdata("fuzz/seed-deflated.fbx")), "a.fbx");
    CHECK_ERROR(exercise_fbx_copy(scene), "damaged");
}

} // namespace trailbake::test
