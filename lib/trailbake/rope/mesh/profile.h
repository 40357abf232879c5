#pragma once

#include "trailbake/rope/mesh/path.h"

namespace trailbake::rope {

/// The centre line and both edges, with as many points each. Left and right are as seen from the
/// side that the rope faces, going from its start.
struct Edges {
    std::vector<Vec3> centre;
    std::vector<Vec3> left;
    std::vector<Vec3> right;
};

/// Metres of rope for each 1 of u. A closed rope has a whole number of tiles.
double tile_length(const Shape& shape, double length);

/// The distances at which u is a whole number, if tiles are to be split.
std::vector<double> tile_cuts(const Shape& shape, double length);

/// One ring for each station, with normals. `miters` is as in a Course, or empty.
Sweep sweep_profile(std::span<const Station> stations, std::span<const Vec3> miters,
                    const Shape& shape);

/// Of a sweep that still has one ring for each station.
Edges outline_of(const Sweep& sweep, std::span<const Station> stations, const RopeOptions& options);

/// Splits the tiles and adds the caps, as the options ask.
void finish_sweep(Sweep& sweep, const Station& start, const Station& end, const Shape& shape);

/// Says that a mesh with as few rings as it can have is still past --max-triangles.
[[noreturn]] void fail_for_triangles(int allowed, std::size_t needed);

} // namespace trailbake::rope
