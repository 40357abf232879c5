#pragma once

#include "trailbake/core/files.h"

#include <optional>
#include <vector>

namespace trailbake {

struct ImportOptions {
    Path input;
    std::vector<Path> clips_from; ///< Files whose clips are matched to the rig by bone name.
    /// Metres in one unit of the files that state none. If all state one, it replaces that of
    /// `input`, and of the clip files that state the same.
    std::optional<double> unit_scale;
    std::optional<double> clips_unit_scale; ///< The same for `clips_from`, whatever they state.
    Path bone_map;            ///< CSV or JSON: a bone's name in a clip file, then in the rig.
    std::vector<Path> meta;   ///< Unity's .meta files of the input or of `clips_from`.
    std::vector<Path> events; ///< CSV or JSON rows of clip, name, time and end.

    bool operator==(const ImportOptions&) const = default;
};

} // namespace trailbake
