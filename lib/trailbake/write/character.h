#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/write/document.h"

namespace trailbake {

/// A character's document that needs no other file, wherever it is saved.
struct CharacterCopy {
    GltfDocument document;
    std::vector<Path> image_files; ///< Missing ones too: the copy changes when they appear.
    std::vector<std::string> notes;
};

/// Joins the buffers into one and takes the images into it. All else stays as it is, with its
/// indices, so that extensions we do not know survive. Throws if one may point into a buffer.
CharacterCopy copy_character(const GltfFile& file);

/// The document that a character's rig and clips were read from.
const GltfFile& source_of(const Scene& character);

/// The rig, with each node numbered as it is in a copy. A node that is gone has no_node.
Rig rig_in_copy(const Scene& character, const GltfJson& copy);

} // namespace trailbake
