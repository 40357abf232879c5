#pragma once

#include "trailbake/trail/strokes/peak.h"

namespace trailbake {

/// The blade as --round and --reach draw it. `strokes` have its true path, in `strikes`.
BladeMotion shaped_blade(BladeMotion blade, const BladeOptions& options,
                         const std::vector<Stroke>& strokes, const std::vector<Strike>& strikes);

} // namespace trailbake
