#pragma once

#include "trailbake/core/keyed.h"

#include <array>
#include <optional>
#include <string>

namespace trailbake {

struct PreviewOptions {
    std::vector<std::string> clips; ///< Names or globs. Default: those that were baked.
    std::vector<double> times;      ///< Seconds, for each clip. Default: where the effect shows.
    std::optional<std::array<int, 2>> size; ///< Pixels of the whole picture.
    std::optional<Vec3> view;               ///< From the subject toward the viewer. Not zero.
    bool wireframe = false;
    std::optional<Color> background;
    std::optional<double> speed; ///< Of an animation, against real time.
};

} // namespace trailbake
