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

/// A document that needs no other file: its buffers are joined, and its images taken in. All else
/// stays as it is, with its indices, so that extensions we do not know survive. Throws if one may
/// point into a buffer.
GltfDocument copy_character(const GltfFile& file);

/// Takes out every object marked as this owner's, with its bytes and the channels that used it,
/// and renumbers the rest, wherever in their tables they stand. Throws if something else has come
/// to depend on one of them, or if an unknown extension may hold an index that would change.
void remove_owned(GltfDocument& document, const std::string& owner);

/// For each item of a table of `source`, its index in `copy`, which differs only by effects that
/// were added or taken out. Empty for one that is gone.
using Renumbering = std::vector<std::optional<std::size_t>>;
Renumbering numbers_in_copy(const GltfJson& source, const GltfJson& copy, std::string_view table);

/// Writes a clip that the character does not have, and returns its animation. It gets all that its
/// source clips had: bones, morph weights, pointer channels and extras. `rig` has the numbers that
/// its nodes have in the document.
std::size_t add_new_clip(GltfDocument& document, const Scene& character, const Rig& rig,
                         const AddedClip& added);

/// The place of VRM 0.x's list that has one entry for each material.
constexpr const char* vrm_material_list = "/extensions/VRM/materialProperties";

/// The objects that place bytes in a buffer: the views, and the compressed data of any view.
std::vector<GltfJson*> buffer_ranges(GltfJson& json);

} // namespace trailbake
