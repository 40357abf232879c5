// Usage: consumer CHARACTER OUTPUT

#include <trailbake/bake/pipeline.h>

#include <cstdio>
#include <fstream>

int main(int count, char** arguments) try {
    if (count != 3) {
        return 2;
    }
    const trailbake::Request request{trailbake::Kind::trail,
                                     {{"input", {arguments[1]}},
                                      {"clip", {"Slash"}},
                                      {"blade", {"Sword"}},
                                      {"output", {arguments[2]}}}};
    for (const trailbake::Output& output : trailbake::bake(request)) {
        std::ofstream(output.path, std::ios::binary) << output.bytes;
    }
    return 0;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
