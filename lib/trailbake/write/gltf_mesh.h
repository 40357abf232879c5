#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/write/document.h"

namespace trailbake {

/// Adds the effect's mesh with its morph targets, material and texture. Returns the mesh's index.
std::size_t add_mesh(GltfDocument& document, const Mesh& shape, const std::string& name,
                     std::size_t material, std::span<const MorphTarget> targets = {});

std::size_t add_material(GltfDocument& document, const Material& material,
                         const std::string& effect);

} // namespace trailbake
