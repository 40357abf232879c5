#pragma once

#include "trailbake/core/image.h"

#include <optional>

namespace trailbake {

/// A generated texture, as the numbers that paint.cpp makes it from. Across the strip, `depth` runs
/// from 0 at the hot edge to 1 at the far one.
struct Look {
    const char* name = "";
    int pixels = 256; ///< Along the strip.
    double glow = 0;

    Gradient colors; ///< From fresh to spent.
    Curve fade;      ///< Opacity over age, on top of the erosion.
    Curve body;      ///< Opacity over depth.
    Curve life;      ///< Over depth: the age by which all is eroded. It gives the outline.

    Color edge = Color::Ones();
    double edge_width = 0.06; ///< In depth, at the blade. It narrows with age.

    double lip =
        0.6; ///< How much deeper the colour is outside it, which frames it against the sky.
    double cooling = 1; ///< How far it takes on the other colours as it ages.

    Vec2 grain;            ///< Cells of noise along and across. The first is a whole number.
    double roughness = 0;  ///< The strength of each finer layer of noise, as a share of the last.
    bool faceted = false;  ///< Shards in place of clouds.
    double slant = 0;      ///< Cells by which the noise drifts inward along the strip.
    double swirl = 0;      ///< Cells by which it is bent.
    double ragged = 0;     ///< The share of `life` that the noise can take.
    double softness = 0.1; ///< The share of `life` over which an eroded place fades.
    double streaks = 0;    ///< The share of the opacity that the noise can take.
    double mottle = 0;     ///< How much the colours follow the erosion, and not the age.
    int bolts = 0;         ///< Jagged lines in the edge's colour.
};

/// The first is a trail's default.
const std::vector<Look>& all_looks();

/// `name` is that of a look, or empty for the default.
const Look& find_look(std::string_view name);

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
