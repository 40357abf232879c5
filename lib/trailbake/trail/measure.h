#pragma once

#include "trailbake/trail/emission.h"
#include "trailbake/trail/still.h"

namespace trailbake {

/// Found by decoding the result between its keys, and comparing it with the true motion.
struct TrailErrors {
    /// Of the first row, from the blade at the same moment. A static trail has no head.
    std::optional<Measured> head;
    /// Of a moving trail's two edges from their true paths, or of those paths from the edges.
    /// Of a static trail's, from the blade at their birth time, which is never less.
    Measured edge;
    std::optional<double> edge_p99; ///< The 99th percentile, rounded up by at most 2%.
};

inline Measured worst_of(const TrailErrors& errors) {
    return errors.head && errors.head->distance > errors.edge.distance ? *errors.head : errors.edge;
}

TrailErrors measure_still(const std::vector<Section>& sections, const std::vector<Stroke>& strokes,
                          const BladeMotion& blade);

/// Rows that shrink at a cut, or retract at the end of an embedded clip, are left out.
TrailErrors measure_moving(const Baked& strip, const Animation& animation,
                           const Emission& emission);

} // namespace trailbake
