#define CATCH_CONFIG_RUNNER
#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <cstdio>
#include <filesystem>
#include <string_view>

int main(int count, char** arguments) {
    const bool have_assets = std::filesystem::exists(TRAILBAKE_SOURCE "/../shared/assets");
    if (count > 1 && std::string_view(arguments[1]) == "[assets]" && !have_assets) {
        std::puts("skipped: the optional real files are not in ../shared/assets");
        return 77;
    }
    return Catch::Session().run(count, arguments) == 0 ? 0 : 1;
}
