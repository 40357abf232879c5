#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/write/document.h"

namespace trailbake {

/// Adds the effect's mesh with its morph targets, material and texture. Returns the mesh's index.
std::size_t add_mesh(GltfDocument& document, const Baked& baked, const std::string& name);

} // namespace trailbake
