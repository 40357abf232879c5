#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/rows.h"

namespace trailbake {

/// The worst of one clip, found by decoding the result on and between its keys.
struct RopeErrors {
    Measured vertex; ///< Metres from the drawn rope to the true one, or back, between rows too.
    Measured start;  ///< Metres from the centre of the first ring to its bone or point.
    Measured end;    ///< The same for the last ring, while that is tied.
    Measured width;  ///< As a share of the true width.
    Measured length; ///< The stretch or the shrinking, as a share of the whole length at rest.
};

namespace rope {

struct Measurement {
    RopeErrors errors;
    Box bounds; ///< In the output's space.
};

/// `rest_length` is that of the rope when it is all paid out.
Measurement measure_rope(const Baked& baked, const Animation& animation, const Rows& rows,
                         const Strand& strand, double rest_length);

} // namespace rope
} // namespace trailbake
