#pragma once

#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

/// Fills the stroke's styled path and sections: samples on the rate's grid, thinned to
/// `min_distance`, joined by the spline and divided. The blade keeps its length throughout, and
/// the stroke starts and ends on the true blade.
void restyle(Stroke& stroke, const BladeMotion& blade, SmoothOptions smooth, double min_distance);

} // namespace trailbake
