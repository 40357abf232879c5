#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/write/document.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// Where in a document an effect goes. Without a parent it stands at the top of its scenes.
struct Placement {
    std::vector<std::size_t> scenes{0};
    std::optional<std::size_t> parent; ///< The node that `Baked::parent` names.
    Affine parent_rest = Affine::Identity();
    double parent_scale = 1; ///< World metres in one of the parent's units.
};

/// The key in a node's `extras` that holds the scale which hides it.
constexpr const char* hidden_key = "trailbake_hidden";

/// Adds the effect's nodes, mesh and skin, and its keys to the document's `animations`: one index
/// for each of the effect's own.
void add_effect(GltfDocument& document, Baked baked, const std::string& name,
                const Placement& placement, std::span<const std::size_t> animations);

void add_pack(GltfDocument& document, const EffectFile& pack);

/// Each returns the index of what it adds. A material brings its texture.
std::size_t add_mesh(GltfDocument& document, const Mesh& shape, const std::string& name,
                     std::size_t material, std::span<const MorphTarget> targets = {});

std::size_t add_material(GltfDocument& document, const Material& material,
                         const std::string& effect);

} // namespace trailbake
