#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/rope/options.h"

namespace trailbake::rope {

/// Capsules that stand for a character's body, one for each large bone. The hands that hold the
/// rope have none, and nor has what a skinned character carries.
std::vector<Collider> fit_body(const Scene& scene, const std::vector<int>& holders);

} // namespace trailbake::rope
