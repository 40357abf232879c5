#pragma once

#include "trailbake/playback/skinned.h"

namespace trailbake {

// Godot's importer drops a key when the speed is the same on both sides of it, even where the path
// turns there. The widest key of a short crescent is such a key, and without it nothing shows.

/// How far a key may be moved along its path.
enum class Nudge : std::uint8_t {
    slight,   ///< 0.1 mm, which saves a key where the path turns back.
    of_a_step ///< Also a little over 1% of its step, which saves any key.
};

/// `keys`, which are evenly spaced in time, with the step after each key that matters made unlike
/// the step before it. The first and last keys stay.
JointKeys with_uneven_steps(JointKeys keys, Nudge nudge);

} // namespace trailbake
