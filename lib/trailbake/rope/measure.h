#pragma once

#include "trailbake/rope/moving.h"

namespace trailbake {

/// The worst of one clip, found by decoding the result between its keys.
struct RopeErrors {
    Measured vertex; ///< Metres from where it belongs.
    Measured start;  ///< Metres from the centre of the first ring to its bone or point.
    Measured width;  ///< As a share of the true width.
    Measured length; ///< As a share of the length at rest: the stretch, or the shrinking.
};

namespace rope {

struct Measurement {
    RopeErrors errors;
    Box bounds;     ///< In the output's space.
    Box own_bounds; ///< In the strand's space.
};

Measurement measure_rope(const Baked& baked, const Animation& animation, const Rows& rows,
                         const Strand& strand, double rest_length);

} // namespace rope
} // namespace trailbake
