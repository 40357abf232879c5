#pragma once

#include "trailbake/core/files.h"

#include <optional>
#include <vector>

namespace trailbake {

struct ImportOptions {
    Path input;
    std::vector<Path> clips_from; ///< Files whose clips are matched to the rig by bone name.
    /// Metres for one unit: of the files that state none, or else in place of what the rig's
    /// states.
    std::optional<double> unit_scale;

    bool operator==(const ImportOptions&) const = default;
};

} // namespace trailbake
