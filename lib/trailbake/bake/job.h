#pragma once

#include "trailbake/anim/options.h"
#include "trailbake/curve/options.h"
#include "trailbake/import/options.h"
#include "trailbake/mesh/options.h"
#include "trailbake/playback/options.h"
#include "trailbake/rope/options.h"
#include "trailbake/trail/options.h"

namespace trailbake {

enum class Kind { trail, rope, sample, clip };

struct SampleOptions {
    std::vector<std::string> bones;
    std::vector<Time> times;
};

/// What to bake. Flags, recipes and C++ callers all fill one of these, and each field is one
/// option.
struct Job {
    Kind kind = Kind::trail;
    ImportOptions import;
    std::vector<std::string> clips; ///< Names or globs.
    MotionOptions motion;
    std::string space = "world";
    SmoothOptions smooth;
    SampleOptions sample;
    TrailOptions trail;
    RopeOptions rope;
    /// In place of a gradient: its two ends. The first alone is both.
    std::optional<Color> color;
    std::optional<Color> end_color;
    MaterialOptions material;
    PlaybackOptions playback;
    std::string name;      ///< Of the effect. By default, its kind.
    std::string clip_name; ///< In place of the clip's own.
    Path output;           ///< Its extension picks the format. It may hold {input} and {clip}.
};

} // namespace trailbake
