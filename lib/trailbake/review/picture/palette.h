#pragma once

#include "trailbake/core/image.h"

#include <array>
#include <span>

namespace trailbake {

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
