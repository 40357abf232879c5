#include "review/strips.h"

#include "trailbake/playback/keys.h"
#include "trailbake/write/formats.h"

namespace trailbake::test {

Vec3 flat_square(double u, double v) {
    return {u, v, 0};
}

Vec3 quarter_ring(double u, double v) {
    return Vec3(std::cos(u * pi / 2), std::sin(u * pi / 2), 0) * mix(0.5, 1, v);
}

Baked make_strip(int spans, const StripSurface& surface) {
    Sweep sweep{{{0}, {1}}};
    for (int index = 0; index <= spans; ++index) {
        const double u = static_cast<double>(index) / spans;
        sweep.rings.push_back({{surface(u, 0), surface(u, 1)}, u});
    }
    return {Playback::still, build_mesh(sweep)};
}

Baked make_moving_strip(int spans, int frames, const std::function<StripSurface(double)>& surface) {
    Baked baked = make_strip(spans);
    baked.playback = Playback::morph;
    baked.animations.push_back({"go", 1});
    for (int frame = 0; frame <= frames; ++frame) {
        const double time = static_cast<double>(frame) / frames;
        add_frame(baked, time, make_strip(spans, surface(time)).mesh.positions);
    }
    baked.culling = Box(Vec3::Constant(-50), Vec3::Constant(50));
    return baked;
}

PlayedFile through_glb(const Baked& baked, const Json& metadata) {
    return read_played_file(write_gltf({baked, {}, "strip", metadata}, true), "strip.glb");
}

PlayedFile through_json(const Baked& baked) {
    return read_played_file(write_json({baked, {}, "strip", Json{{"name", "strip"}}}),
                            "strip.json");
}

} // namespace trailbake::test
