#pragma once

#include "trailbake/core/image.h"

#include <vector>

namespace trailbake {

using Rgb = Eigen::Vector3f; ///< sRGB.

inline void store_rgb(std::uint8_t* bytes, const Rgb& color) {
    for (int channel = 0; channel < 3; ++channel) {
        const auto halves = static_cast<int>(std::clamp(color[channel], 0.0F, 1.0F) * 510);
        bytes[channel] = static_cast<std::uint8_t>((halves + 1) / 2);
    }
}

/// Spreads the `light` of every `step`th pixel and row, as an engine's bloom does, and lays it on
/// the picture.
void add_halo(Image& picture, std::vector<Rgb> light, int step);

} // namespace trailbake
