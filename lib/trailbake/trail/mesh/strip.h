#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/skin/strip.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

// Shares of a crescent's length.
constexpr double tail_horn = 0.4;
constexpr double head_horn = 0.7;

/// The width of a crescent's horn, from nearly 0 at its point to 1 at its root.
inline double horn(double share) {
    const double rest = 1 - saturate(share);
    return 1 - 0.98 * rest * rest;
}

// A thrust sweeps no area, so its effect has a streak too: three fins around the tip's path. They
// ride on the same rows as the ribbon, and fold flat during every other stroke. A crescent's are a
// spindle, which leads the tip and reaches back to where the hilt set out.

/// The most from the axis to a fin's edge, as a share of the blade's length.
constexpr double streak_reach = 0.8;

/// The width of any other streak, from the start of its thrust to the end.
inline const Curve& dart() {
    static const Curve width{{0, 0.15, 0.45, 0.8, 1}, {0, 0.6, 1, 0.9, 0}};
    return width;
}

/// The thrust whose streak a row of this birth is part of.
std::optional<Span> thrust_at(const Stroke& stroke, const TrailSetup& options, double birth);

/// The `streak` of a blade that is `share` of the way along a thrust of `length` blades. Outside
/// the thrust the fins are folded.
double streak_girth(const TrailSetup& options, double share, double length);

/// The columns of a ribbon, and then those of a cross's second ribbon or of a streak's fins.
std::vector<Column> strip_columns(const TrailSetup& options);

/// Where each column of a row lies, as offsets along the blade. `place` is 0 at the head and 1 at
/// the tail, and the widths of the ribbon and the fins are shares of their widest.
std::vector<Vec3> strip_places(const TrailSetup& options, double place, double width,
                               double fin_width);

/// As many of `wanted` rows after the first as --max-triangles allows in each of so many lanes.
/// Throws if that is none.
std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            const PlaybackOptions& playback, std::size_t lanes = 1);

/// The share of the blade's width that a moving row of this place has at all times.
double steady_width(const TrailSetup& setup, double place);

/// The mesh of one lane of a moving trail, with `rows` rows after the first.
StripMesh moving_strip(const TrailSetup& options, std::size_t rows);

/// Colour and fade go into the texture, the one place where every engine honours them. Reads the
/// user's texture.
Material trail_material(const TrailOptions& options, const MaterialOptions& chosen);

/// The user's opacity over age, or else one that suits a texture of their own.
const Curve& fade_of(const LookOptions& options);

/// The user's gradient and that fade together. It tints their own texture, or the vertices if the
/// texture tiles and so cannot show age.
Color age_color(const LookOptions& options, double age);

} // namespace trailbake
