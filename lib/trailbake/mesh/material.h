#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/math.h"
#include "trailbake/mesh/options.h"

#include <array>

namespace trailbake {

inline bool blends(AlphaMode mode) {
    return mode == AlphaMode::blend || mode == AlphaMode::add;
}

struct Material {
    bool lit = false;
    AlphaMode alpha = AlphaMode::opaque;
    bool double_sided = true;
    Vec4 color = Vec4::Ones();                 ///< Linear; multiplies the texture.
    Bytes image;                               ///< PNG or JPEG, or empty.
    bool repeats = false;                      ///< Along u. Otherwise the texture's edges hold.
    double glow = 0;                           ///< It gives off this many times its colour.
    double texture_aspect = 1;                 ///< Width over height of one tile.
    std::optional<std::array<Vec2, 2>> region; ///< In an atlas, the UVs of that tile's corners.

    bool operator==(const Material&) const = default;
};

/// The key in a material's glTF `extras`, or its FBX user property, that is true for `add`.
constexpr const char* additive_key = "trailbake_additive";

} // namespace trailbake
