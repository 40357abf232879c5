#pragma once

#include "trailbake/write/gltf/document.h"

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

/// Each returns the index of what it adds. A material brings its texture.
std::size_t add_mesh(GltfDocument& document, const Mesh& shape, const std::string& name,
                     std::size_t material, std::span<const MorphTarget> targets = {});

std::size_t add_material(GltfDocument& document, const Material& material,
                         const std::string& effect);

/// Adds a LINEAR sampler to the animation `target`, and a channel with it for each of `nodes`.
void add_channels(GltfJson& target, std::size_t input, std::size_t output,
                  std::span<const std::size_t> nodes, const char* path);

/// Whether a joint needs a channel for each of `channel_paths`.
using KeyedParts = std::array<bool, 3>;

/// For each joint, the parts that any animation moves from their rest. All must then key them, or
/// one would keep the pose that another left.
std::vector<KeyedParts> keyed_parts(const Baked& baked);

/// Adds each of the animation's tracks, for the node of the same index in `nodes`: the parts in
/// `keyed`, or without that all three.
void add_joint_channels(GltfDocument& document, GltfJson& target, const Animation& animation,
                        std::span<const std::size_t> nodes, std::span<const KeyedParts> keyed = {});

/// The accessors of one key that holds a uniform scale from time 0 on: input, then output.
std::array<std::size_t, 2> add_scale_key(GltfDocument& document, double scale);

/// Sets a node's translation, rotation and scale.
void set_transform(GltfJson& node, const Transform& transform);

} // namespace trailbake
