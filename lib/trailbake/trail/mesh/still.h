#pragma once

#include "trailbake/playback/effect.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

/// The rows of the whole sweep: those that the path needs, and those where the look has a key.
/// To stay within `max_triangles` it gives up as little of the tolerance as it must.
std::vector<Section> place_sections(const std::vector<Stroke>& strokes, const TrailSetup& options,
                                    double tolerance, std::optional<int> max_triangles);

/// Each strip ages from 1 at its first section to 0 at its last. `aspect` is the texture's, and
/// sets the default length of a tile.
Mesh still_mesh(const std::vector<Section>& sections, const TrailSetup& options, double aspect);

/// The worst distance of the edges, between rows too, from `truth(stroke, birth)`. It is checked at
/// each of the times of `path(stroke)`, and half way between rows.
Measured measure_still(const std::vector<Section>& sections,
                       const std::function<const BladePath&(std::size_t stroke)>& path,
                       const std::function<Blade(std::size_t stroke, double birth)>& truth);

} // namespace trailbake
