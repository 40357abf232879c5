#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/lines.h"

namespace trailbake::rope {

// Between two frames a fast hand leaves the straight way by centimetres, so keys alone cannot hold
// a rope on it. Mounts are joints that repeat the rig's own way to the hand. An engine does to them
// just what it does to the character, and a rope that hangs from them stays tied.

/// The times of one clip's keys.
struct KeyedClip {
    const Clip* clip = nullptr;
    const Strand* strand = nullptr;
    std::vector<double> times;
};

/// Joints are numbered from 0, and `no_node` is the space of the keys.
struct Mounts {
    std::vector<int> parents;
    std::vector<std::vector<Transform>> keys; ///< For each joint: all the clips' keys in a row.
    int start = no_node;
    std::optional<int> end;
    std::vector<int> spans; ///< One for each of the ties' `span_nodes`.
};

/// At most `most` joints. If they allow it, more joints undo the turns of the start's bones, so
/// that a fast wrist does not shake the rope between frames. If even the way to the ends takes too
/// many, or passes a scale of 0, there are none.
Mounts make_mounts(const Rig& rig, const CentreLines& lines, std::span<const KeyedClip> clips,
                   std::size_t most);

} // namespace trailbake::rope
