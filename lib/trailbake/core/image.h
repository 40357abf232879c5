#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/keyed.h"

#include <cstdint>
#include <vector>

namespace trailbake {

/// 8-bit sRGB with straight alpha, top row first.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgba;
};

Image blank_image(int width, int height);
Color pixel_at(const Image& image, int x, int y);
void set_pixel(Image& image, int x, int y, const Color& color);

/// "image/png", "image/jpeg", "image/webp" or "image/ktx2" by content; empty for anything else.
std::string image_type(std::string_view bytes);

/// Throws unless `bytes` is a whole PNG or JPEG within the size limit.
Image decode_image(std::string_view bytes);
Bytes encode_png(const Image& image);

} // namespace trailbake
