#include "support/test.h"

#include <fstream>
#include <random>

namespace trailbake::test {

Path testdata(std::string_view name) {
    return to_path(TRAILBAKE_SOURCE) / "testdata" / to_path(name);
}

Path asset(std::string_view name) {
    return to_path(TRAILBAKE_SOURCE) / ".." / "shared" / "assets" / to_path(name);
}

Scratch::Scratch() {
    do {
        folder = std::filesystem::temp_directory_path() /
                 fmt::format("trailbake-test-{}", std::random_device()());
    } while (!std::filesystem::create_directory(folder));
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

Path Scratch::write(std::string_view name, std::string_view content) const {
    Path path = folder / to_path(name);
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

std::string error_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

double farthest_apart(const std::vector<Vec3>& first, const std::vector<Vec3>& second) {
    REQUIRE(first.size() == second.size());
    double farthest = 0;
    for (std::size_t index = 0; index < first.size(); ++index) {
        farthest = worse_of(farthest, distance(first[index], second[index]));
    }
    return farthest;
}

} // namespace trailbake::test
