#pragma once

#include "trailbake/review/played.h"
#include "trailbake/review/read/gltf_look.h"

#include <span>

namespace trailbake {

/// What all the parts of one file are read from.
struct PartSource {
    const GltfFile& file;
    std::vector<GltfLook> looks;
    std::vector<int> rig_indices; ///< For each glTF node.
    std::size_t vertices = 0;     ///< Read so far, morph targets included.
};

/// Whether a primitive is triangles whose positions are stored plainly, not as Draco.
bool has_plain_triangles(const GltfFile& file, const GltfJson& primitive);

/// One primitive of the mesh of the glTF node `number`, with that node's skin and weights.
Part read_gltf_part(PartSource& source, std::size_t number, const GltfJson& mesh,
                    const GltfJson& primitive);

/// The items of `weights` that are not 0.
MorphWeights sparse_weights(std::span<const double> weights);

} // namespace trailbake
