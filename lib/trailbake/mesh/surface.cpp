#include "trailbake/mesh/surface.h"

#include "trailbake/core/hot.h"

namespace trailbake {
namespace {

/// `texel` is a whole number, which may be far outside the range of an int.
int wrapped_texel(double texel, int size, Wrap wrap) {
    if (wrap == Wrap::clamp || (texel >= 0 && texel < size)) {
        return static_cast<int>(std::clamp(texel, 0.0, size - 1.0));
    }
    const int period = wrap == Wrap::mirror ? 2 * size : size;
    const int place = (static_cast<int>(std::fmod(texel, period)) + period) % period;
    return place < size ? place : period - 1 - place;
}

} // namespace

TRAILBAKE_HOT Color texture_color(const Surface& surface, const Vec2& uv) {
    if (!surface.texture) {
        return Color::Ones();
    }
    const Image& image = *surface.texture;
    const Vec2 place(uv.x() * image.width - 0.5, uv.y() * image.height - 0.5);
    const Vec2 corner(std::floor(place.x()), std::floor(place.y()));
    const Vec2 fraction = place - corner;
    const int left = wrapped_texel(corner.x(), image.width, surface.wraps[0]);
    const int right = wrapped_texel(corner.x() + 1, image.width, surface.wraps[0]);
    const auto along_row = [&](double row) -> Color {
        const int y = wrapped_texel(row, image.height, surface.wraps[1]);
        return pixel_bytes(image, left, y) * (1 - fraction.x()) +
               pixel_bytes(image, right, y) * fraction.x();
    };
    return (along_row(corner.y()) * (1 - fraction.y()) + along_row(corner.y() + 1) * fraction.y()) /
           255;
}

} // namespace trailbake
