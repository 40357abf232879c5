#pragma once

#include "trailbake/rope/line/sources.h"
#include "trailbake/skin/budget.h"

namespace trailbake::rope {

/// The centre lines as a skin or as morph targets. `size` is the rope's whole length.
Encoded bake_moving(const RopeRequest& request, const Shape& shape, const CentreLines& lines,
                    double size);

} // namespace trailbake::rope
