#pragma once

#include "trailbake/write/document.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// What a clip animates besides the transforms of nodes: a mesh's morph weights, or the value at a
/// KHR_animation_pointer.
struct Property {
    GltfJson channel;       ///< The first in the source that animates it.
    std::string type;       ///< Of that channel's output accessor.
    bool is_switch = false; ///< True or false, which glTF keys as bytes that step.
    /// One for each of its numbers, which is the track's uniform scale.
    std::vector<Track> lanes;
};

/// The properties that a new clip animates, after the same edits as its bones.
/// `source` is the document that the scene's rig and clips were read from.
std::vector<Property> edited_properties(const Scene& scene, const GltfFile& source,
                                        const ClipOrigin& origin);

} // namespace trailbake
