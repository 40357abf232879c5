#include "trailbake/rope/look.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/image.h"

namespace trailbake::rope {
namespace {

bool has_clear_pixels(const Image& image) {
    for (std::size_t alpha = 3; alpha < image.rgba.size(); alpha += 4) {
        if (image.rgba[alpha] < 255) {
            return true;
        }
    }
    return false;
}

/// Rigid pieces bring colours of their own, which the material's must not tint.
bool colors_vertices(const RopeOptions& options) {
    return is_graded(options.gradient) || !options.end.empty();
}

} // namespace

bool is_graded(const Gradient& gradient) {
    const std::vector<Color>& colors = gradient.colors;
    return std::adjacent_find(colors.begin(), colors.end(), std::not_equal_to()) != colors.end();
}

Look make_look(const RopeOptions& options) {
    const std::vector<Color>& colors = options.gradient.colors;
    Look look{{.lit = !options.unlit,
               .blended = std::any_of(colors.begin(), colors.end(),
                                      [](const Color& color) { return color.w() < 1; }),
               .double_sided = options.profile != RopeProfile::tube || options.cap == RopeCap::none,
               .color = colors_vertices(options) ? Vec4::Ones()
                                                 : to_linear(color_at(options.gradient, 0)),
               .repeats = options.uv == RopeUv::repeat && !options.split_tiles}};
    if (!options.texture.empty()) {
        look.material.image = read_file(options.texture);
        const Image image =
            within(to_text(options.texture), [&] { return decode_image(look.material.image); });
        look.material.blended = look.material.blended || has_clear_pixels(image);
        look.texture_aspect = static_cast<double>(image.width) / image.height;
    }
    return look;
}

Vec4 vertex_color(const RopeOptions& options, double share) {
    return colors_vertices(options) ? to_linear(color_at(options.gradient, share)) : Vec4::Ones();
}

} // namespace trailbake::rope
