#pragma once

#include <optional>

namespace trailbake {

enum class SplineKind { none, centripetal, catmull_rom, chordal, bspline, bezier };

/// How a path is sampled, how the samples are joined, and how finely the result is divided.
struct SmoothOptions {
    double tolerance = 0.001;         ///< Metres.
    std::optional<double> rate;       ///< Hz. Without it, sampling adapts to the tolerance.
    std::optional<SplineKind> spline; ///< Centripetal, where one is needed and none is given.
    double tension = 0;
    std::optional<int> subdivisions;      ///< Pieces in each span, even in the parameter.
    std::optional<double> segment_length; ///< The longest piece; even in length within a span.
};

} // namespace trailbake
