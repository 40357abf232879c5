#pragma once

#include "trailbake/anim/rig.h"

#include <optional>

namespace trailbake {

/// What a limb is attached to, found from the shape of the rest pose and not from names.
struct Body {
    int hips = no_node;
    std::vector<int> feet; ///< Joints near the ground, other than those of the limb.
    double reach = 0;      ///< Metres along the bones, from the hips to the limb's end.
};

/// The body that `bone` is part of. Empty for a rig with no legs, such as a lone arm or a prop.
std::optional<Body> find_body(const Rig& rig, int bone);

} // namespace trailbake
