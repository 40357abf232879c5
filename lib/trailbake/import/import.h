#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

struct ImportOptions {
    Path input;
    std::vector<Path> clips_from;     ///< Files whose clips are matched to the rig by bone name.
    std::optional<double> unit_scale; ///< Metres for one unit, in place of what the files state.

    bool operator==(const ImportOptions&) const = default;
};

/// Reads a rig and its clips. Errors name the file.
Scene load_scene(const ImportOptions& options);

} // namespace trailbake
