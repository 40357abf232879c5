#pragma once

#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {

/// How a layer's values combine with those of the layers below it.
struct Blending {
    enum class Mode { add, replace, mix };
    Mode mode = Mode::replace;
    bool rotation_by_channel = false; ///< Otherwise as quaternions.
    bool scale_by_channel = false;    ///< Otherwise as factors.
};

/// For any layer but a stack's first, which always replaces.
Blending read_blending(const Properties& layer);

/// Applies a layer's `value` for one part, at a `weight` from 0 to 1.
void apply_layer(NodeProperties& placement, Component part, const Vec3& value,
                 const Blending& blending, double weight);

} // namespace trailbake::fbx
