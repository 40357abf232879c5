#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/trail/blade.h"

namespace trailbake {

/// The columns of a ribbon, or of the two ribbons of a cross.
std::vector<Column> strip_columns(const TrailSetup& options);

/// Where each column of a row of this age lies, in the terms of point_on.
std::vector<Vec2> strip_places(const TrailSetup& options, double age);

/// The mesh of a moving trail: `rows` + 1 rows, evenly from age 0 to age 1, on a blade of length 1
/// along +Y. They spread over `depth` along +Z, since some importers drop triangles with no area.
Mesh moving_strip(const TrailSetup& options, std::size_t rows, double depth);

} // namespace trailbake
