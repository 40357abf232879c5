#pragma once

#include "trailbake/trail/emission.h"

namespace trailbake {

/// Each frame stores every row, so a morphed strip has half the rows of a skinned one.
constexpr std::size_t morph_rows = 64;

/// What make_emission takes as spans: a frame and a row together stay within a pitch of this.
constexpr std::size_t morph_spans = 32;

/// The mesh alone: a sliver on the blade at the start of `first`.
Baked morph_strip(const Emission& first);

/// Adds an animation. The default budget grows if gaps alone would take over half of it.
void animate_morph_strip(Baked& strip, const Emission& emission, double tolerance,
                         const PlaybackOptions& playback);

} // namespace trailbake
