#pragma once

#include "trailbake/skin/budget.h"
#include "trailbake/skin/follow.h"

// The joints of a trail's skin; rod.h has a rope's. Each lane has a head and a body, which are its
// deformers.
//
//   in its own file   root -+- arm - arm ... - head
//                           +- body, body ...
//
//   embedded          [bone] - root - hide -+- grip - head
//                                           +- undo - undo ... - body, body ...
//
// The arm copies the limb, and stops when the head lets go. An embedded head is on the bone
// already, so its grip does nothing until then, and afterwards takes the bone's turns out again.
// All that shows is below the bone, so a cross-fade shrinks it onto the bone.

namespace trailbake {

/// How a skin spends its joints. Only `deformers` depends on the clips, so a joint keeps its
/// parent.
struct SkinPlan {
    std::size_t links = 0;     ///< In each arm, or in the undoing chain.
    std::size_t deformers = 0; ///< In each lane.
};

/// The links of a skin of so many joints. Those of a larger skin than the default are the same.
std::size_t links_for(const StripSet& set, std::size_t joints);

/// The joints that are not deformers, the root included.
std::size_t joints_beside_deformers(const StripSet& set, std::size_t links);

/// A joint of a rod that is no deformer.
struct Mount {
    std::string name;
    int parent = no_node;
    int axes = no_node;        ///< The node whose axes it has. no_node has those of the space.
    std::optional<int> origin; ///< The node that it stands on, or else it is at the rod's head.
    Vec3 point = Vec3::Zero(); ///< In that node's units.
};

struct Skin {
    const StripSet& set;
    SkinPlan plan;
    Limb limb;
    StripMesh mesh;
    std::vector<Mount> mounts = {};
};

/// Fits one clip's keys. The rest is as in FitRequest.
Animation fit_skin(const Skin& skin, const StripClip& clip, double tolerance, bool is_thorough);

/// The mesh and the joints, with no animation and no rest pose.
Baked bind_skin(const Skin& skin);

/// Once `baked` has its animations: the joints rest as in the first strip, but hidden.
void set_rest_pose(Baked& baked, const Skin& skin);

/// The strips as at most `targets` morph targets, which the clips share by how much they move. A
/// target is the rows on their true frames, so nothing is fitted. `spans` is as for `set.mesh`.
Encoded to_morph(const StripSet& set, std::size_t spans, std::size_t targets, double tolerance);

} // namespace trailbake
