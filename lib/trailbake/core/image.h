#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/keyed.h"

#include <cstdint>

namespace trailbake {

/// 8-bit sRGB with straight alpha, top row first.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgba;
};

Image blank_image(int width, int height, bool is_opaque = false);
/// The index of a pixel's first byte.
inline std::size_t pixel_offset(const Image& image, int x, int y) {
    return (static_cast<std::size_t>(y) * image.width + x) * 4;
}

/// From 0 to 255, where pixel_at gives 0 to 1.
inline Color pixel_bytes(const Image& image, int x, int y) {
    const std::uint8_t* pixel = &image.rgba[pixel_offset(image, x, y)];
    return Eigen::Map<const Eigen::Matrix<std::uint8_t, 4, 1>>(pixel).cast<double>();
}

Color pixel_at(const Image& image, int x, int y);
void set_pixel(Image& image, int x, int y, const Color& color);

/// Between its pixels, at shares of its width and height from its first pixel to its last.
enum class Wrap { repeat, clamp, mirror };

/// Filtered bilinearly. `place` is in pixels from the centre of the first.
Color color_between(const Image& image, const Vec2& place, const std::array<Wrap, 2>& wraps);

/// For light that is added: as bright as before, with black as clear. It then blends well too.
Image with_brightness_as_alpha(Image image);

/// "image/png", "image/jpeg", "image/webp" or "image/ktx2" by content; empty for anything else.
std::string image_type(std::string_view bytes);

/// Throws unless `bytes` is a whole PNG or JPEG within the size limit.
Image decode_image(std::string_view bytes);
Bytes encode_png(const Image& image);

/// The callback through which stb's writers add to a `Bytes`.
void append_bytes(void* bytes, void* data, int size);

} // namespace trailbake
