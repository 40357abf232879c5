#pragma once

#include "trailbake/anim/prepare.h"

namespace trailbake {

/// Whether the clips of a blend repeat. Only then is their root motion mixed as velocity.
bool blend_wraps(const Edits& options);

/// Lays out the blend of two clips that `options` asks for. Errors name the option.
Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options);

/// Lays out clips in turn. Each starts one cross-fade before the end of the one before, so fades
/// overlap where a clip is shorter than its two. A pose lasts as long as its fades.
/// Errors name the option.
Layers sequence_layers(const Rig& rig, const std::vector<Clip>& clips, const Edits& options);

/// `base` for `duration`, plus the second of `weights` times what `layer` differs by from the start
/// of `reference`. As in three.js, translations and scales add, and rotations turn about the bone's
/// own axes.
Clip add_layer(const Rig& rig, const Clip& base, const Layer& layer, const Clip& reference,
               const Weights& weights, double duration);

/// The part of a cycle, from 0 to 1, by which `second` must run ahead to be in step with `first`.
/// A bone that steps like a foot then lands at once in both; any other has its paths most alike.
/// Both clips stay in place. Throws if the bone holds still in either.
double find_phase_offset(const Rig& rig, const Clip& first, const Clip& second, int bone);

/// Mixes tracks of one node, all in output time, from 0 to `duration`.
///
/// Rotations take the shorter way at the moment a track gains weight, and keep to that side for as
/// long as it has any. Choosing anew at each time would pop when two pass 180 degrees apart.
/// Two that go on toward a whole turn apart would cancel, so the mix eases over to the shorter way
/// as they go from 180 to 270 degrees. It jumps only where a track or a weight does.
Track mix_tracks(std::vector<Track> tracks, const Weights& weights, double duration,
                 RotationBlend rotation_blend);

/// The velocity along the ground, in the world, at which a clip that stays in place would keep its
/// planted feet still. Names play no part.
Vec3 stride_velocity(const Rig& rig, const Clip& clip);

/// Metres a second along the ground, by its root motion. `root` is as find_roots takes it.
double root_speed(const Rig& rig, const Clip& clip, std::optional<int> root);

/// Whether its root does not keep up with its stride. A clip in place may still drift a little.
bool stays_in_place(const Rig& rig, const Clip& clip, std::optional<int> root);

} // namespace trailbake
