#include "trailbake/trail/mesh/material.h"

#include "trailbake/core/fail.h"
#include "trailbake/mesh/paint.h"

namespace trailbake {
namespace {

Image faded_texture(const Image& source, const LookOptions& look) {
    // A tiny image is enlarged, or the fade would have only as many steps as it has pixels.
    constexpr int least_width = 64;
    constexpr int least_height = 128;
    const int zoom_x = (least_width + source.width - 1) / source.width;
    const int zoom_y = look.soft_edge ? (least_height + source.height - 1) / source.height : 1;
    Image image = blank_image(source.width * zoom_x, source.height * zoom_y);
    std::vector<Color> tints(image.width, Color::Ones());
    for (int x = 0; x < image.width && look.uv != TrailUv::repeat; ++x) {
        tints[x] = age_color(look, across_pixels(x, image.width));
    }
    for (int y = 0; y < image.height; ++y) {
        const double edge = edge_alpha(across_pixels(y, image.height), look.soft_edge.value_or(0));
        for (int x = 0; x < image.width; ++x) {
            Color color = pixel_at(source, x / zoom_x, y / zoom_y).cwiseProduct(tints[x]);
            color.w() *= edge;
            set_pixel(image, x, y, color);
        }
    }
    return image;
}

Canvas trail_canvas(const TrailOptions& options, const MaterialOptions& chosen) {
    const LookOptions& look = options.look;
    Canvas canvas{.tiles = look.uv == TrailUv::repeat,
                  .cores = options.blade.width ? 1 : 0,
                  .masked = chosen.alpha == AlphaMode::mask,
                  .soft_edge = look.soft_edge,
                  .by_age = chosen.look.empty()};
    if (!canvas.tiles) {
        canvas.colors = look.gradient;
        canvas.opacity = look.opacity;
    } else if (!look.gradient.keys.empty()) {
        canvas.colors = {{0}, {Color::Ones()}};
    }
    return canvas;
}

} // namespace

const Curve& fade_of(const LookOptions& options) {
    // Half-clear colours turn muddy, so most of the trail has its full strength.
    static const Curve late_fade{{0, 0.5, 0.75, 1}, {1, 1, 0.6, 0}};
    return options.opacity ? *options.opacity : late_fade;
}

Color age_color(const LookOptions& options, double age) {
    Color color = color_at(options.gradient, age);
    color.w() *= value_at(fade_of(options), age);
    return color;
}

Material trail_material(const TrailOptions& options, const MaterialOptions& chosen) {
    const Path& path = options.look.texture;
    Material material{.alpha = chosen.alpha.value_or(AlphaMode::blend),
                      .repeats = options.look.uv == TrailUv::repeat,
                      .glow = chosen.glow.value_or(0)};
    if (path.empty()) {
        material.image =
            encode_png(paint_look(find_look(chosen.look), trail_canvas(options, chosen)));
        material.texture_aspect = tile_aspect;
        return material;
    }
    const Bytes bytes = read_file(path);
    const Image source = within(to_text(path), [&] { return decode_image(bytes); });
    material.image = encode_png(faded_texture(source, options.look));
    material.texture_aspect = static_cast<double>(source.width) / source.height;
    return material;
}

} // namespace trailbake
