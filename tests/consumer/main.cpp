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
    // The same as a typed job.
    trailbake::Job job{
        .import = {.input = arguments[1]}, .clips = {"Slash"}, .output = arguments[2]};
    job.trail.blade.mesh = "Sword";
    if (trailbake::bake(job).front().bytes != trailbake::bake(request).front().bytes) {
        return 1;
    }

    for (const trailbake::Output& output : trailbake::bake(job)) {
        std::ofstream(output.path, std::ios::binary) << output.bytes;
    }
    return 0;
} catch (const trailbake::Error& error) {
    std::fputs(error.what(), stderr);
    return 2;
}
