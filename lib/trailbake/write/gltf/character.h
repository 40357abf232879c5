#pragma once

#include "trailbake/write/embedding.h"
#include "trailbake/write/gltf/document.h"

namespace trailbake {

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
