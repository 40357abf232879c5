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
/// along +Y. They spread along +Z, since some importers drop triangles with no area. With `ripples`
/// they also form a rippled arc along +X, from which a simplifier can take no row.
Mesh moving_strip(const TrailSetup& options, std::size_t rows, bool ripples);

} // namespace trailbake
