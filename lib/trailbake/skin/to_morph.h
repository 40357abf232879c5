#pragma once

#include "trailbake/skin/budget.h"

namespace trailbake {

/// The strips as at most `targets` morph targets, which the clips share by how much they move. A
/// target is the rows on their true frames, so nothing is fitted. `spans` is as for `set.mesh`.
Encoded to_morph(const StripSet& set, std::size_t spans, std::size_t targets, double tolerance);

} // namespace trailbake
