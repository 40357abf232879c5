#pragma once

#include "trailbake/write/document.h"

namespace trailbake {

/// A character's document that needs no other file, wherever it is saved.
struct CharacterCopy {
    GltfDocument document;
    std::vector<Path> image_files; ///< Missing ones too: the copy changes when they appear.
    std::vector<std::string> notes;
};

/// Joins the buffers into one and takes the images into it. All else stays as it is, with its
/// indices, so that extensions we do not know survive.
CharacterCopy copy_character(const GltfFile& file);

} // namespace trailbake
