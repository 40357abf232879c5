#pragma once

#include "trailbake/playback/skinned.h"
#include "trailbake/skin/skin.h"

namespace trailbake {

// What the skins of trails and of rods have in common.

/// One clip's keys while they are made.
struct Keying {
    const Skin& skin;
    const StripClip& clip;
    Motion limb;
    std::vector<JointKeys> tracks;
};

/// Keys a chain of joints from `first_joint` on. It holds still over the frame before, so that the
/// rows which open there stay on one line.
void key_chain(Keying& keying, std::size_t first_joint, std::size_t first_key, std::size_t last_key,
               const std::function<Chain(double time)>& at);

/// Weights one copy of the skin's mesh to the deformers from `first_joint` on.
void add_influences(Mesh& mesh, const Skin& skin, std::size_t first_joint);

/// Godot's importer drops a key when the speed is the same on both sides of it, even where the path
/// turns there. This makes the step after each key that matters unlike the step before it, by about
/// a hundredth. The keys are evenly spaced in time, and the first and last stay.
void make_steps_uneven(std::span<Transform> keys);

} // namespace trailbake
