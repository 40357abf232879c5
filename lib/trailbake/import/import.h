#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

struct ImportOptions {
    Path input;
    std::vector<Path> clips_from; ///< Files whose clips are matched to the rig by bone name.
    /// Metres for one unit: of the files that state none, or else in place of what the rig's
    /// states.
    std::optional<double> unit_scale;

    bool operator==(const ImportOptions&) const = default;
};

/// Reads a rig and its clips. Errors name the file.
Scene load_scene(const ImportOptions& options);

/// The same for one file's content. `path` gives the format and locates side files.
Scene read_scene(Bytes bytes, const Path& path);

} // namespace trailbake
