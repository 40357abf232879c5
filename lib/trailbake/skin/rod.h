#pragma once

#include "trailbake/skin/skin.h"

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

/// For a skin of at most so many joints, or for any that is large enough.
std::vector<Mount> choose_mounts(const StripSet& set, std::optional<int> joints);

// As for a trail, in skin.h.
Animation fit_rod(const Skin& skin, const StripClip& clip, double tolerance, bool is_thorough);
Baked bind_rod(const Skin& skin);
void set_rod_rest_pose(Baked& baked, const Skin& skin);

} // namespace trailbake
