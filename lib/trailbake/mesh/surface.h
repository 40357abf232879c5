#pragma once

#include "trailbake/core/image.h"
#include "trailbake/mesh/material.h"

#include <map>
#include <memory>

namespace trailbake {

enum class Wrap { repeat, clamp, mirror };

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
Color texture_color(const Surface& surface, const Vec2& uv);

} // namespace trailbake
