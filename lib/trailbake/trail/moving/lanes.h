#pragma once

#include "trailbake/trail/strokes/strokes.h"

// A stroke shows from its start until its tail has caught up. Two that are close show at once, each
// in a lane of its own. A stroke that must be gone sooner, for the next in its lane or for the end
// of an embedded clip, thins away:
//
//   lane 0   |=== draws ===|~~~ fades ~~~|            |=== draws =>>> thins away|
//   lane 1                     |=== draws ===|~~~ fades ~~~|                   | end of the clip

namespace trailbake {

/// When and where one stroke shows. All its times are keys.
struct Showing {
    const Stroke* stroke = nullptr;
    std::size_t lane = 0;
    Span drawn;
    double faded = 0;     ///< When its tail would reach its end, unhurried.
    double gone = 0;      ///< The same, or sooner if it must thin away.
    bool crowded = false; ///< Whether another lane shows as it opens.
};

/// `keys` reach over all the strokes. Nothing shows past the start of a span in `barred`. Strokes
/// that get no whole interval between keys are left out.
std::vector<Showing> assign_lanes(const std::vector<Stroke>& strokes, const Curve& lifetime,
                                  std::span<const double> keys, const std::vector<Span>& barred,
                                  std::size_t most_lanes);

} // namespace trailbake
