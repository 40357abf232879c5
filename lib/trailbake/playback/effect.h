#pragma once

#include "trailbake/anim/blade.h"
#include "trailbake/core/json.h"
#include "trailbake/playback/baked.h"

namespace trailbake {

/// The blade at one row of a static trail.
struct Section {
    double time = 0;
    Blade blade;
    double alpha = 1;           ///< The window's fade.
    std::size_t strip = 0;      ///< Sections of one strip are joined.
    bool is_crescent = false;   ///< Whether that fade is the default one, which starts at one side.
    std::optional<Blade> truth; ///< Where the blade is, if --reach or --round draws it elsewhere.
};

struct BonePath {
    std::string clip;
    std::string bone;
    std::vector<std::pair<double, Affine>> poses; ///< Each time, with the bone's matrix.
};

struct ErrorPart {
    const char* name = "";
    Measured measured;
    bool is_share = false; ///< Of a whole, in place of metres.
    std::optional<double> percentile_99;
};

/// What came of one clip.
struct Report {
    std::optional<std::size_t> clip; ///< Among those given. A rope with no input has none.
    Measured error;                  ///< The worst distance.
    std::vector<ErrorPart> parts;
    Json figures; ///< What else the kind has to say in the metadata. Nothing reads it.
    /// The part of `error` that is not the departure of a style which the user asked for.
    std::optional<Measured> unstyled;
    double gate = HUGE_VAL; ///< Metres of that past which a bake fails, without --max-error.
};

/// What every kind makes. With no report and no path, nothing was drawn.
struct Effect {
    Baked baked;
    std::vector<Section> sections; ///< Of a static trail.
    std::vector<BonePath> paths;   ///< Of `sample`, which has nothing else.
    std::vector<Report> reports;   ///< One for each animation, or one for a static mesh.
    Json figures = Json::object(); ///< For the metadata, whatever the clip.
};

/// Metres, rounded up to a micrometre: finer digits are rounding noise, and would change goldens.
inline double to_micrometres(double distance) {
    constexpr double noise = 0.01;
    return std::ceil(std::max(0.0, distance * 1e6 - noise)) / 1e6;
}

/// A distance as {"distance", "time"}, or a share as {"share", "time"}.
inline Json measured_json(const Measured& measured, bool is_share = false) {
    const double rounded = to_micrometres(measured.distance);
    return {{is_share ? "share" : "distance", rounded}, {"time", rounded > 0 ? measured.time : 0}};
}

} // namespace trailbake
