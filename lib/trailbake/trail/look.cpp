#include "trailbake/trail/look.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/image.h"

namespace trailbake {
namespace {

/// Pixels along the age and across the blade: enough for a smooth fade and a thin rim.
constexpr int texture_width = 64;
constexpr int texture_height = 128;

constexpr double default_soft_edge = 0.025;

/// 0 at the first pixel and 1 at the last, so that an edge which should be clear is fully clear.
double across_pixels(int pixel, int count) {
    return static_cast<double>(pixel) / (count - 1);
}

double edge_alpha(double v, double soft_edge) {
    return soft_edge > 0 ? smoothstep(std::min(v, 1 - v) / soft_edge) : 1;
}

/// Speed lines: 0 to 1, and uneven across the blade.
double streak(double v) {
    constexpr std::array levels{0.5, 0.9, 0.3, 0.6, 0.2,  1.0,  0.4, 0.7, 0.1, 0.8,  0.45, 1.0,
                                0.2, 0.6, 0.9, 0.3, 0.75, 0.15, 1.0, 0.5, 0.8, 0.35, 0.9,  1.0};
    const double place = v * (levels.size() - 1);
    const auto index = std::min(static_cast<std::size_t>(place), levels.size() - 2);
    return mix(levels[index], levels[index + 1], smoothstep(place - static_cast<double>(index)));
}

/// A crescent: a thin veil at the base that dies early, and a bright rim at the tip that lasts.
/// `outward` is 1 at the rim.
Color default_pixel(const LookOptions& look, double age, double outward, double v) {
    const double rim = smoothstep((outward - 0.84) / 0.1);
    const double veil = (0.3 + 0.6 * outward * outward) * mix(1, streak(v), 0.15 + 0.5 * age);
    const double reach = mix(mix(0.35, 1, outward) * mix(0.75, 1, streak(v)), 1, rim);
    Color color = age_color(look, mix(age, age * age, rim));
    color.w() = age_color(look, saturate(age / reach)).w() * mix(veil, 1, rim);
    return color;
}

Image default_texture(const TrailOptions& options) {
    // Where the texture tiles, vertex colours carry the age.
    const bool tiled = options.look.uv == TrailUv::repeat;
    const LookOptions white{.gradient = {{0}, {Color::Ones()}}};
    Image image = blank_image(texture_width, texture_height);
    for (int y = 0; y < image.height; ++y) {
        const double v = across_pixels(y, image.height);
        const double outward = options.blade.width ? 1 - std::abs(2 * v - 1) : v;
        const double edge = edge_alpha(v, options.look.soft_edge.value_or(default_soft_edge));
        for (int x = 0; x < image.width; ++x) {
            Color color =
                tiled ? default_pixel(white, 0, outward, v)
                      : default_pixel(options.look, across_pixels(x, image.width), outward, v);
            color.w() *= edge;
            set_pixel(image, x, y, color);
        }
    }
    return image;
}

Image faded_texture(const Image& source, const LookOptions& look) {
    // A tiny image is enlarged, or the fade would have only as many steps as it has pixels.
    const int zoom_x = (texture_width + source.width - 1) / source.width;
    const int zoom_y = look.soft_edge ? (texture_height + source.height - 1) / source.height : 1;
    Image image = blank_image(source.width * zoom_x, source.height * zoom_y);
    std::vector<Color> tints(image.width, Color::Ones());
    for (int x = 0; x < image.width && look.uv != TrailUv::repeat; ++x) {
        tints[x] = age_color(look, across_pixels(x, image.width));
    }
    for (int y = 0; y < image.height; ++y) {
        const double edge =
            look.soft_edge ? edge_alpha(across_pixels(y, image.height), *look.soft_edge) : 1;
        for (int x = 0; x < image.width; ++x) {
            Color color = pixel_at(source, x / zoom_x, y / zoom_y).cwiseProduct(tints[x]);
            color.w() *= edge;
            set_pixel(image, x, y, color);
        }
    }
    return image;
}

} // namespace

Color age_color(const LookOptions& options, double age) {
    static const Gradient steel{
        {0, 0.3, 1}, {Color(1, 1, 1, 1), Color(0.55, 0.82, 1, 1), Color(0.2, 0.4, 1, 1)}};
    const bool plain = options.gradient.keys.empty() && options.texture.empty();
    Color color = color_at(plain ? steel : options.gradient, age);
    color.w() *= value_at(options.opacity, age);
    return color;
}

Look make_trail_look(const TrailOptions& options) {
    Look look{{.blended = true, .repeats = options.look.uv == TrailUv::repeat}};
    if (options.look.texture.empty()) {
        look.material.image = encode_png(default_texture(options));
        return look;
    }
    const Bytes bytes = read_file(options.look.texture);
    const Image source = within(to_text(options.look.texture), [&] { return decode_image(bytes); });
    look.material.image = encode_png(faded_texture(source, options.look));
    look.texture_aspect = static_cast<double>(source.width) / source.height;
    return look;
}

} // namespace trailbake
