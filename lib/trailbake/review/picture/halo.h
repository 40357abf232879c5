#pragma once

#include "trailbake/core/math.h"

#include <vector>

namespace trailbake {

using Rgb = Eigen::Vector3f; ///< sRGB.

/// Spreads the `light` of each pixel of a picture, as an engine's bloom does, and lays it on
/// `colors`.
void add_halo(std::vector<Rgb>& colors, std::vector<Rgb> light, int width);

} // namespace trailbake
