#pragma once

#include "trailbake/core/json.h"
#include "trailbake/import/scene.h"
#include "trailbake/playback/baked.h"

#include <span>

namespace trailbake {

struct EmbedRequest {
    const Scene& character; ///< Must be glTF.
    const Baked& baked;
    /// For each of the effect's animations, the motion that it was baked from. One that is not
    /// the character's own animation, unchanged, is written into the copy as a new clip.
    std::span<const Clip* const> clips;
    const std::string& name;
    const Json& metadata;
    double tolerance = 0; ///< For a new clip's keys.
    bool binary = true;
};

struct Embedded {
    Bytes bytes;
    std::vector<Path> image_files; ///< Those that the copy depends on.
    std::vector<std::string> notes;
};

/// A copy of the character in which the effect plays with its clips and is hidden in all others.
/// An earlier effect of the same name is replaced.
Embedded embed_effect(const EmbedRequest& request);

} // namespace trailbake
