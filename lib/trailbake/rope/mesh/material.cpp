#include "trailbake/rope/mesh/material.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/image.h"
#include "trailbake/mesh/paint.h"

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

Material rope_material(const RopeOptions& options, const MaterialOptions& chosen) {
    const bool tube = options.profile == RopeProfile::tube;
    Material material{.lit = !options.unlit,
                      .double_sided = !tube || options.cap == RopeCap::none,
                      .color = colors_vertices(options) ? Vec4::Ones()
                                                        : to_linear(color_at(options.gradient, 0)),
                      .repeats = options.uv == RopeUv::repeat && !options.split_tiles,
                      .glow = chosen.glow.value_or(0)};
    bool is_clear = std::ranges::any_of(options.gradient.colors,
                                        [](const Color& color) { return color.w() < 1; });
    if (!chosen.look.empty() && options.texture.empty()) {
        // Colours that change along the rope are in its vertices, and tint a white texture.
        const Gradient colors =
            is_graded(options.gradient) ? Gradient{{0}, {Color::Ones()}} : options.gradient;
        material.image = encode_png(
            paint_look(find_look(chosen.look), {.tiles = true,
                                                .cores = tube ? 2 : 1,
                                                .masked = chosen.alpha == AlphaMode::mask,
                                                .colors = colors,
                                                .size = chosen.texture_size}));
        material.color = Vec4::Ones();
        material.double_sided = is_clear = true;
        material.texture_aspect = tile_aspect;
    } else if (!options.texture.empty()) {
        material.image = read_file(options.texture);
        const Image image =
            within(to_text(options.texture), [&] { return decode_image(material.image); });
        if (chosen.alpha == AlphaMode::add) {
            material.image = encode_png(with_brightness_as_alpha(image));
        }
        is_clear = is_clear || has_clear_pixels(image);
        const std::vector<int> region =
            options.region.empty() ? std::vector{0, 0, image.width, image.height} : options.region;
        if (region[0] + region[2] > image.width || region[1] + region[3] > image.height) {
            fail("--region reaches outside the texture, which is {}x{}", image.width, image.height);
        }
        material.texture_aspect = static_cast<double>(region[2]) / region[3];
        if (!options.region.empty()) {
            // From the centres of its outer texels, so that filtering takes nothing from next door.
            const Vec2 size(image.width, image.height);
            const Vec2 corner(region[0] + 0.5, region[1] + 0.5);
            material.region = {corner.cwiseQuotient(size),
                               (corner + Vec2(region[2] - 1, region[3] - 1)).cwiseQuotient(size)};
        }
    }
    material.alpha = chosen.alpha.value_or(is_clear ? AlphaMode::blend : AlphaMode::opaque);
    return material;
}

Vec4 vertex_color(const RopeOptions& options, double share) {
    return colors_vertices(options) ? to_linear(color_at(options.gradient, share)) : Vec4::Ones();
}

} // namespace trailbake::rope
