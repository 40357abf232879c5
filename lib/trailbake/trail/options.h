#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/keyed.h"
#include "trailbake/core/time.h"

#include <optional>

namespace trailbake {

enum class TrailProfile { ribbon, cross };
enum class TrailUv { age, stretch, repeat };

/// The line that is swept. Offsets follow the bone's axes, and are true metres in the rest pose.
struct BladeOptions {
    std::string bone;
    Vec3 base = Vec3::Zero();
    std::optional<Vec3> tip; ///< From `tip_bone` if there is one.
    std::string tip_bone;
    std::optional<double> height; ///< From the base along the bone's +Y.
    std::optional<double> width;  ///< Centred on the base, across the bone's travel.
    std::optional<Vec3> up;       ///< A fixed direction in place of the bone's.
    TrailProfile profile = TrailProfile::ribbon;
};

/// When the blade draws, and for how long that stays. Seconds.
struct TimingOptions {
    Curve lifetime = constant_curve(0.25); ///< Over the time of playing.
    std::vector<Span> windows;             ///< None means the whole clip.
    bool find_windows = false;
    double fade_in = 0;
    double fade_out = 0;
    std::vector<Span> cuts; ///< A span of no length only breaks the strip.
    bool no_cuts = false;   ///< Do not look for jumps.
    double min_distance = 0;
};

/// Curves and the gradient run over age: 0 at the blade, and 1 at the oldest end.
struct LookOptions {
    Gradient gradient; ///< With no keys: white to blue, or plain white on the user's texture.
    Curve opacity{{0, 0.25, 0.5, 0.75, 1}, {1, 0.7, 0.38, 0.13, 0}};
    Curve width = constant_curve(1);
    std::optional<double> pivot;     ///< Where the strip narrows to: 0 the base, 1 the tip.
    std::optional<double> soft_edge; ///< The share of the width that fades at each edge.
    int columns = 4; ///< Quads across. With one, a texture kinks wherever the strip tapers.
    TrailUv uv = TrailUv::age;
    std::optional<double> tile_length;
    Path texture;
};

struct TrailOptions {
    BladeOptions blade;
    TimingOptions timing;
    LookOptions look;
};

/// A blade narrows toward its tip, whose path is the one that the eye follows.
inline double pivot_of(const TrailOptions& options) {
    return options.look.pivot.value_or(options.blade.width ? 0.5 : 1.0);
}

} // namespace trailbake
