#pragma once

#include "trailbake/anim/prepare.h"
#include "trailbake/curve/smoothing.h"
#include "trailbake/import/import.h"
#include "trailbake/playback/options.h"
#include "trailbake/rope/options.h"
#include "trailbake/trail/options.h"

#include <map>

namespace trailbake {

enum class Kind { sample, trail, rope };

/// Options as a user gave them, on the command line or in a recipe: the words for each long name
/// without its dashes. A flag that is on has one empty word.
using Settings = std::map<std::string, std::vector<std::string>>;

/// One command. The library takes this, the command line and recipes both make it.
struct Request {
    Kind kind = Kind::trail;
    Settings settings;
};

struct SampleOptions {
    std::vector<std::string> bones;
    std::vector<double> times;
};

/// A request, read and checked: each module's own options, and those of the pipeline.
struct Job {
    Kind kind = Kind::trail;
    ImportOptions import;
    std::vector<std::string> clips;
    MotionOptions motion;
    std::string space = "world";
    SmoothOptions smooth;

    SampleOptions sample;
    TrailOptions trail;
    std::string blade_mesh;
    RopeOptions rope;

    PlaybackOptions playback;
    std::string name;      ///< Of the effect. By default, its kind.
    std::string clip_name; ///< In place of the clip's own.
    std::string output;    ///< With {input} and {clip} still in it.
};

} // namespace trailbake
