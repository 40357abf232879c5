#pragma once

#include "trailbake/import/retarget/match.h"
#include "trailbake/import/scene.h"

namespace trailbake {

constexpr std::string_view other_proportions_advice =
    "trailbake does not adapt motion to other proportions, since your engine's result would "
    "differ: retarget the clip in the engine or an animation tool, and export it on this rig";

/// How two files write the same node differently: the rig's world matrix is the clip file's, times
/// this turn and scale.
struct FrameChange {
    Quat turn = Quat::Identity();
    double scale = 1;
};

struct FrameChanges {
    std::vector<FrameChange> nodes; ///< For each node of the rig.
    double size = 1;                ///< The rig's metres for each of the clip file's.
};

/// For a file that states no up axis: makes it +Z if that gives the rig's rest pose, as it does
/// for Blender's BVH.
void stand_like_rig(const Scene& rig, Scene& source, const NodeMatch& match);

/// A clip file's rest pose is often just a frame of its motion, so it is no guide to the rig's
/// axes. What no pose changes is where each bone sits on its parent, and that decides.
/// With `fit_size`, the same skeleton at another size is brought to the rig's size.
/// Throws if the skeletons are too different to share clips.
FrameChanges find_frame_changes(const Scene& rig, const Scene& source, const NodeMatch& match,
                                bool fit_size);

} // namespace trailbake
