#pragma once

#include "trailbake/skin/strip.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

// A thrust sweeps no area, so its effect has a streak too: three fins around the tip's path. They
// ride on the same rows as the ribbon, and fold flat during every other stroke.

/// The most from the axis to a fin's edge, as a share of the blade's length.
constexpr double streak_reach = 0.45;

/// A fin's width over age, as a share of its widest: a sharp nose, and a long tail.
const Curve& streak_taper();

/// The `streak` of a blade that is `share` of the way along a thrust of `length` blades. Outside
/// the thrust the fins are folded.
double streak_girth(double share, double length);

/// The `streak` of a stroke's blade at this birth.
double streak_of(const Stroke& stroke, const TrailSetup& options, double birth);

/// The births at which that starts or stops changing.
std::vector<double> streak_corners(const Stroke& stroke);

/// The columns of a ribbon, and then those of a cross's second ribbon or of a streak's fins.
std::vector<Column> strip_columns(const TrailSetup& options);

/// Where each column of a row of this age and width lies, in the terms of point_on.
std::vector<Vec3> strip_places(const TrailSetup& options, double age, double width);

/// As many of `wanted` rows after the first as `max_triangles` allows in each of so many lanes.
/// Throws if that is none.
std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            std::optional<int> max_triangles, std::size_t lanes = 1);

struct RowLook {
    double u = 0;
    double width = 1; ///< As a share of the blade.
};

/// The mesh of a moving trail, with `rows` rows after the first.
StripMesh moving_strip(const TrailSetup& options, std::size_t rows,
                       const std::function<RowLook(double place)>& look);

} // namespace trailbake
