#pragma once

#include "trailbake/core/json.h"

namespace trailbake {

/// What a file's metadata says of one clip of one effect. It points into that metadata.
struct BakedClip {
    std::string name; ///< Empty for a rope that had no input.
    const Json* effect = nullptr;
    const Json* figures = nullptr; ///< The effect itself, if that has only this clip.
};

/// The name of the part that draws it.
std::string part_name(const BakedClip& baked);

/// Whether the file is a copy of a character.
bool is_embedded(const Json& metadata);

std::vector<BakedClip> baked_clips(const Json& metadata);

} // namespace trailbake
