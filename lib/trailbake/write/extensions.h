#pragma once

#include "trailbake/write/document.h"

namespace trailbake {

/// Makes the effect that was just added keep the rules of the character's extensions.
/// `bone` is the node that it hangs from.
void obey_extensions(GltfDocument& document, std::optional<std::size_t> bone);

/// VRM 0.x's object, if it has its list with one entry for each material. Otherwise null.
GltfJson* vrm_with_material_list(GltfJson& json);

} // namespace trailbake
