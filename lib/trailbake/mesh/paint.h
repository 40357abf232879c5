#pragma once

#include "trailbake/core/image.h"
#include "trailbake/mesh/looks.h"

#include <optional>

namespace trailbake {

/// How a look is laid on a mesh, and what the user has put in place of its parts.
struct Canvas {
    /// Whether the texture repeats along u, and wears away toward its sides. Otherwise u is age.
    bool tiles = false;
    /// Hot lines down the middle of the strip. With none, the hot edge is at v = 1.
    int cores = 0;
    bool masked = false; ///< Whether engines will draw each pixel wholly or not at all.
    Gradient colors;     ///< Over age. With no keys, the look's own.
    std::optional<Curve> opacity;
    std::optional<double> soft_edge;
    bool by_age = false; ///< Whether `colors` follow age alone, and not the wear as the look's do.
    std::optional<int> size; ///< Pixels on the longer side.
};

/// A tile is painted to be this many times as long as it is wide.
constexpr double tile_aspect = 4;

/// The same bytes on every machine: it uses only arithmetic that IEEE 754 fixes.
Image paint_look(const Look& look, const Canvas& canvas);

/// `top` over `below`, with straight alpha.
Color over(const Color& top, const Color& below);

/// 0 at the first pixel and 1 at the last, so that an edge which should be clear is fully clear.
double across_pixels(int pixel, int count);

/// Opacity at `v`, where the share `soft_edge` of the width fades at each side.
double edge_alpha(double v, double soft_edge);

} // namespace trailbake
