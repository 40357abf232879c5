#pragma once

#include <optional>
#include <string>

namespace trailbake {

/// What a material does with its alpha. glTF cannot say `add`, so there it is a marked `blend`.
enum class AlphaMode { opaque, mask, blend, add };

/// Shared by trails and ropes.
struct MaterialOptions {
    std::string look;           ///< The name of a generated look.
    std::optional<double> glow; ///< Emissive strength; 0 is none. By default, the look's.
    std::optional<AlphaMode> alpha;
    std::optional<int> texture_size; ///< Pixels on the longer side of a generated texture.
};

} // namespace trailbake
