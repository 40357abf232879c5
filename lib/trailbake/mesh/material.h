#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/math.h"

namespace trailbake {

struct Material {
    bool lit = false;
    bool blended = false;
    bool double_sided = true;
    Vec4 color = Vec4::Ones(); ///< Linear; multiplies the texture.
    Bytes image;               ///< PNG or JPEG, or empty.
    bool repeats = false;      ///< Along u. Otherwise the texture's edges hold.
};

/// What all the effects of one set of options look like.
struct Look {
    Material material;
    double texture_aspect = 1; ///< Of the user's texture: width over height.
};

} // namespace trailbake
