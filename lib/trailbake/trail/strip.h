#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/trail/blade.h"

namespace trailbake {

/// The columns of a ribbon, or of the two ribbons of a cross.
std::vector<Column> strip_columns(const TrailSetup& options);

/// Where each column of a row of this age lies, in the terms of point_on.
std::vector<Vec2> strip_places(const TrailSetup& options, double age);

/// As many of `wanted` rows after the first as `max_triangles` allows. Throws if that is none.
std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            std::optional<int> max_triangles);

/// The mesh of a moving trail: `rows` + 1 rows, evenly from age 0 to age 1, on a blade of length 1
/// along +Y. Each is moved by `offset(row, age)`, since some importers drop triangles with no area.
Mesh moving_strip(const TrailSetup& options, std::size_t rows,
                  const std::function<Vec3(std::size_t row, double age)>& offset);

} // namespace trailbake
