#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/lines.h"
#include "trailbake/rope/rows.h"

namespace trailbake::rope {

// A skinned rope is posed by frames at a few places along it, its handles. A row between two is
// weighted linearly to both. Each carries it along its own tangent, which bows the row out from the
// chord by twice as much as an arc would. So the mesh is bound at half of its length, and an
// engine's own skinning draws an arc that passes through every handle.

struct Handles {
    std::vector<double> parameters; ///< On the spline.
    std::vector<double> alongs;     ///< As in Rows.
    bool blended = false;           ///< Whether any row lies between two of them.
};

/// The fewest that hold the tolerance and the width, from `least` to `most`.
Handles choose_handles(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
                       std::size_t least, std::size_t most);

/// The frames of the handles at one time, in the output's space.
std::vector<Transform> handle_frames(const Handles& handles, const Shape& shape,
                                     const Strand& strand, double time, bool pinned);

/// The frames at these distances along the rope, in the pose in which it is bound.
std::vector<Transform> bind_frames(const Handles& handles, const Shape& shape,
                                   std::span<const double> alongs);

} // namespace trailbake::rope
