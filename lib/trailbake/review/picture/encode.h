#pragma once

#include "trailbake/core/image.h"

#include <array>
#include <span>

namespace trailbake {

/// A PNG. It is several times as quick as encode_png, but its bytes depend on
/// the version of zlib, so it is for previews alone.
Bytes encode_picture(const Image& image);

/// Whether encode_picture made these very bytes, which no other program's encoder does.
inline bool is_our_picture(const Bytes& bytes) {
    return encode_picture(decode_image(bytes)) == bytes;
}

/// A GIF that loops, of opaque frames of one size. Each stays for `centiseconds`.
Bytes encode_gif(std::span<const Image> frames, int centiseconds);

/// Colours that suit some pictures, and which of them stands for each colour in those.
struct Palette {
    std::vector<std::array<std::uint8_t, 3>> colors;
    std::vector<std::uint8_t> by_bin;
};

/// Colours that differ only in their two lowest bits share a bin.
inline std::size_t color_bin(const std::uint8_t* rgb) {
    return (rgb[0] >> 2U << 12U) | (rgb[1] >> 2U << 6U) | (rgb[2] >> 2U);
}

/// By Heckbert's median cut. giflib has one too, but its five bits a channel band every halo.
Palette choose_palette(std::span<const Image> pictures, std::size_t most_colors);

} // namespace trailbake
