#pragma once

#include "trailbake/skin/budget.h"

// The joints of a trail's skin. Each lane has a head and a body, which are its deformers.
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
//
// The joints of a rod's skin.
//
//   root - arm - arm ... - grip -+- undo - undo ... -+- head
//                                |                   +- body - body ... - tip
//                                +- back ... - reach ... - tip, if it is tied
//
// The arm copies the limb, and an embedded rod needs none. The grip is on the bone at the rod's
// head, and shrinks to hide it. The undoing joints stay there, and take out the bone's turns, so
// that a fast wrist does not shake the rod between frames. The way to a tied tip goes back up the
// limb and down to the other bone. An engine does to these what it does to the character, so both
// ends stay tied between frames.

namespace trailbake {

constexpr std::size_t fewest_deformers = 4;

// A fast bone cannot be keyed on frames in world space: between two frames its arc leaves the
// straight line by centimetres. The character makes that arc from keys on frames because it is a
// chain of joints. So a copy of that chain follows the bone, and since the inverse of a slerp is
// the slerp of the inverses, the chain in reverse leads from the bone back to the world.

/// The few ancestors of a bone whose turns matter most, and then the bone.
struct Limb {
    std::vector<int> nodes;
    /// In the bone's units: the origin of the lowest joint that turns it.
    Vec3 wrist = Vec3::Zero();
    /// Takes the bone's units to metres, with no mirror.
    Vec3 unit = Vec3::Ones();
};

/// The matrix with no size or mirror. An uneven scale stays, since it bends the arcs below it.
Affine without_size(const Affine& matrix);

/// The limb of at most `count` nodes before the bone that misses least in the fastest frames.
Limb choose_limb(const StripSet& set, std::size_t count);

/// The links of a skin of so many joints. Those of a larger skin than the default are the same.
std::size_t links_for(const StripSet& set, std::size_t joints);

/// A helper joint of a rod: one that is no deformer.
struct Helper {
    std::string name;
    int parent = no_node;
    int axes = no_node;        ///< The node whose axes it has. no_node has those of the space.
    std::optional<int> origin; ///< The node that it stands on, or else it is at the rod's head.
    Vec3 point = Vec3::Zero(); ///< In that node's units.
};

/// For a skin of at most so many joints, or for any that is large enough.
std::vector<Helper> choose_helpers(const StripSet& set, std::optional<int> joints);

/// The helper joints that all lanes share come first. Each lane then has its own, and its
/// deformers. Only the count of those depends on the clips, so a joint keeps its parent.
struct Skin {
    const StripSet& set;
    double tolerance = 0;        ///< Metres.
    std::size_t links = 0;       ///< Of a trail: in each arm, or in the undoing chain.
    Limb limb;                   ///< That they copy or undo.
    std::vector<Helper> helpers; ///< Of a rod.
    std::size_t deformers = 0;   ///< In each lane.
    StripMesh mesh;

    std::size_t shared() const { return set.embedded && !set.rod ? 1 + links : helpers.size(); }
    std::size_t in_a_lane() const { return set.embedded ? std::min<std::size_t>(links, 1) : links; }
    std::size_t first_in(std::size_t lane) const {
        return shared() + lane * (in_a_lane() + deformers);
    }
    std::size_t head_of(std::size_t lane) const { return first_in(lane) + in_a_lane(); }

    /// Those that are not deformers, the root included.
    std::size_t other_joints() const { return 1 + shared() + set.lanes * in_a_lane(); }

    std::size_t deformers_in(std::size_t joints) const {
        return (std::max(joints, other_joints()) - other_joints()) / set.lanes;
    }
};

/// Fits one clip's keys. `is_thorough` is as in FitRequest.
Animation fit_skin(const Skin& skin, const StripClip& clip, bool is_thorough);

/// The mesh and the joints, with no animation and no rest pose.
Baked bind_skin(const Skin& skin);

/// Once `baked` has its animations: the joints rest as in the first strip, but hidden.
void set_rest_pose(Baked& baked, const Skin& skin);

// The same for a rod.
Animation fit_rod(const Skin& skin, const StripClip& clip, bool is_thorough);
Baked bind_rod(const Skin& skin);
void set_rod_rest_pose(Baked& baked, const Skin& skin);

} // namespace trailbake
