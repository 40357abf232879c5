#pragma once

#include "trailbake/bake/resolve.h"
#include "trailbake/write/formats.h"

#include <nlohmann/json.hpp>

namespace trailbake {

/// What goes into a kind: the motions of one file, after all edits.
struct Performance {
    const Rig& rig;
    Resolved common;           ///< For the first clip, without a recipe's overrides.
    std::vector<Resolved> own; ///< One for each of `clips`, as `blends` has.
    std::vector<Clip> clips;
    std::vector<std::optional<Clip>> unkeyed; ///< Each as it was, if it had to be keyed on frames.
    std::vector<BlendReport> blends;
    std::vector<ClipOrigin> origins;
    std::vector<std::string> notes;
};

struct ErrorPart {
    const char* name = "";
    Measured measured;
    bool is_share = false; ///< Of a whole, in place of metres.
    std::optional<double> percentile_99;
};

/// What came of one clip.
struct Report {
    const Clip* clip = nullptr; ///< Of the performance. Null for a rope that has no input.
    Measured error;             ///< The worst distance.
    std::vector<ErrorPart> parts;
    Json figures; ///< What else the kind has to say in the metadata. Nothing reads it.
    /// The part of `error` that is not the departure of a style which the user asked for.
    std::optional<Measured> unstyled;
    double gate = HUGE_VAL; ///< Metres of that past which a bake fails, without --max-error.
};

/// A trail or a rope, in the terms that the formats and the metadata take.
struct Effect {
    Baked baked;
    std::vector<Section> sections;
    std::vector<Report> reports; ///< One for each clip that drew anything.
    std::vector<std::string> notes;
    Json figures = Json::object();     ///< For the metadata, whatever the clip.
    std::vector<Path> files_read = {}; ///< Besides the scene's, and those that the options name.
};

/// What comes out of a kind.
using Product = std::variant<Effect, Samples>;

} // namespace trailbake
