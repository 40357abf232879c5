#include "fuzz/exercise.h"
#include "support/test.h"

namespace trailbake::test {

TEST_CASE("The fuzzer's seeds are read whole, and its other inputs do not crash", "[import]") {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(testdata("fuzz"))) {
        const Path& path = entry.path();
        INFO(to_text(path));
        const bool is_seed = to_text(path.filename()).starts_with("seed-");
        const int refusals = exercise_import(read_file(path));
        CHECK((refusals == 0 || !is_seed));
        ++files;
    }
    CHECK(files > 0);
}

} // namespace trailbake::test
