#pragma once

#include "trailbake/core/image.h"
#include "trailbake/mesh/options.h"

#include <array>
#include <map>
#include <memory>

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

/// A material as a file states it.
struct Surface {
    bool lit = true;
    bool double_sided = false;
    AlphaMode alpha_mode = AlphaMode::opaque;
    double alpha_cutoff = 0.5;
    Vec4 color = Vec4::Ones();            ///< Linear; multiplies the texture.
    std::shared_ptr<const Image> texture; ///< Or null.
    std::array<Wrap, 2> wraps{};          ///< Along u and v.
    double glow = 0;                      ///< As in Material.
    /// A glTF material's other properties, which are compared but not drawn: JSON text by path.
    std::optional<std::map<std::string, std::string>> others;
};

inline AlphaMode alpha_mode_of(bool blended, bool masked, bool additive) {
    if (blended) {
        return additive ? AlphaMode::add : AlphaMode::blend;
    }
    return masked ? AlphaMode::mask : AlphaMode::opaque;
}

/// The texture's colour at `uv`, filtered bilinearly; white without a texture.
inline Color texture_color(const Surface& surface, const Vec2& uv) {
    if (!surface.texture) {
        return Color::Ones();
    }
    const Image& image = *surface.texture;
    return color_between(image, {uv.x() * image.width - 0.5, uv.y() * image.height - 0.5},
                         surface.wraps);
}

} // namespace trailbake
