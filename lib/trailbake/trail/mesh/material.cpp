#include "trailbake/core/fail.h"
#include "trailbake/mesh/paint.h"
#include "trailbake/trail/mesh/strip.h"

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

Canvas trail_canvas(const TrailOptions& options, const MaterialOptions& chosen, bool has_color) {
    const LookOptions& look = options.look;
    Canvas canvas{.tiles = look.uv == TrailUv::repeat,
                  .cores = options.blade.width ? 1 : 0,
                  .masked = chosen.alpha == AlphaMode::mask,
                  .soft_edge = look.soft_edge,
                  .by_age = chosen.look.empty() && look.layers.empty(),
                  .size = chosen.texture_size};
    canvas.opacity = canvas.tiles ? std::nullopt : look.opacity;
    if (!canvas.tiles || has_color) {
        canvas.colors = look.gradient;
    } else if (!look.gradient.keys.empty()) {
        canvas.colors = {{0}, {Color::Ones()}};
    }
    return canvas;
}

/// Where in its layers a pixel of the texture is. A trail that reaches past the blade starts from
/// its tip, and sweeps out behind it.
double unswept(double u, double v, const TrailOptions& options) {
    const double rest = options.look.uv == TrailUv::repeat ? 0 : 1 - saturate(u / 0.2);
    const double width = mix(std::min(1 / options.blade.reach, 1.0), 1, 1 - rest * rest * rest);
    const double anchor = options.blade.width ? 0.5 : 0;
    return anchor + (v - anchor) / width;
}

/// The layers' `images`, each over the one before.
Image composite(const std::vector<TextureLayer>& layers, const std::vector<Image>& images,
                const TrailOptions& options, std::optional<int> longer_side) {
    Eigen::Vector2i size(options.blade.reach > 1 ? 256 : 2, 128);
    for (const Image& image : images) {
        size = size.cwiseMax(Eigen::Vector2i(image.width, image.height));
    }
    size = (size * longer_side.value_or(size.maxCoeff()) / size.maxCoeff()).cwiseMax(2);
    Image whole = blank_image(size.x(), size.y());
    for (int y = 0; y < whole.height; ++y) {
        for (int x = 0; x < whole.width; ++x) {
            const double u = across_pixels(x, whole.width);
            const double across = unswept(u, across_pixels(y, whole.height), options);
            Color color = Color::Zero();
            for (std::size_t index = 0; index < layers.size(); ++index) {
                const TextureLayer& layer = layers[index];
                const double v = (across - layer.from) / (layer.to - layer.from);
                const Vec2 place(u * (images[index].width - 1), v * (images[index].height - 1));
                Color top = color_between(images[index], place, {Wrap::clamp, Wrap::clamp});
                top.w() *= v == saturate(v) ? layer.opacity : 0;
                // A clear pixel keeps a colour, since filtering mixes it in.
                color = color.w() == 0 ? top : over(top, color);
            }
            set_pixel(whole, x, y, color);
        }
    }
    return whole;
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
    const LookOptions& look = options.look;
    Material material{.alpha = chosen.alpha.value_or(AlphaMode::blend),
                      .repeats = look.uv == TrailUv::repeat,
                      .glow = chosen.glow.value_or(0),
                      .texture_aspect = tile_aspect};
    const auto paint = [&](const TextureLayer& layer) {
        TrailOptions own = options;
        own.look.gradient = layer.color ? Gradient{{0}, {*layer.color}} : look.gradient;
        if (layer.texture.empty()) {
            return paint_look(find_look(layer.look),
                              trail_canvas(own, chosen, layer.color.has_value()));
        }
        const Bytes bytes = read_file(layer.texture);
        const Image source = within(to_text(layer.texture), [&] { return decode_image(bytes); });
        if (material.repeats && look.layers.empty()) {
            material.texture_aspect = static_cast<double>(source.width) / source.height;
        }
        return faded_texture(
            chosen.alpha == AlphaMode::add ? with_brightness_as_alpha(source) : source, own.look);
    };
    const std::vector<TextureLayer> layers =
        look.layers.empty() ? std::vector{TextureLayer{chosen.look, look.texture}} : look.layers;
    const std::vector<Image> images = tabulate(layers.size(), [&](std::size_t index) {
        return within(look.layers.empty() ? "" : fmt::format("--layer: layer {}", index + 1),
                      [&] { return paint(layers[index]); });
    });
    material.image = look.layers.empty() && options.blade.reach <= 1
                         ? encode_png(images.front())
                         : encode_png(composite(layers, images, options, chosen.texture_size));
    return material;
}

} // namespace trailbake
