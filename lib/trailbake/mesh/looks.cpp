#include "trailbake/mesh/paint.h"

namespace trailbake {
namespace {

/// 0xRRGGBB.
Color rgb(unsigned code) {
    return Color(code >> 16U, (code >> 8U) & 0xFFU, code & 0xFFU, 255) / 255;
}

} // namespace

const std::vector<Look>& all_looks() {
    static const std::vector<Look> looks{
        // clang-format off
        {.name = "steel", .pixels = 64,
         .colors = {{0, 0.25, 0.55, 1}, {rgb(0xf4fcff), rgb(0xb0e6ff), rgb(0x48a4ff), rgb(0x2458e0)}},
         .fade = {{0, 0.75, 1}, {1, 0.95, 0}},
         .body = {{0, 0.25, 0.6, 1}, {1, 1, 0.75, 0.4}},
         .life = {{0, 0.15, 0.45, 1}, {1.1, 1.15, 0.78, 0.28}},
         .edge_width = 0.065,
         .grain = {1, 17}, .roughness = 0.6, .ragged = 0.6, .softness = 0.35, .streaks = 0.4,
         .mottle = 0.9},
        {.name = "fire", .glow = 1.6,
         .colors = {{0, 0.2, 0.45, 0.75, 1},
                    {rgb(0xfff0a0), rgb(0xffc020), rgb(0xff7208), rgb(0xe83804), rgb(0xb01008)}},
         .fade = {{0, 0.95, 1}, {1, 1, 0}},
         .body = constant_curve(1),
         .life = {{0, 0.15, 0.5, 1}, {1.1, 1.3, 1, 0.4}},
         .edge = rgb(0xfffbe0), .edge_width = 0.08,
         .grain = {11, 11}, .roughness = 0.4, .slant = 4, .swirl = 1.1, .ragged = 0.72,
         .softness = 0.12, .mottle = 1},
        {.name = "ice", .glow = 1.15,
         .colors = {{0, 0.3, 0.65, 1}, {rgb(0xdcffff), rgb(0x7ce0ff), rgb(0x2c9cf0), rgb(0x1c50c0)}},
         .fade = {{0, 0.95, 1}, {1, 1, 0}},
         .body = {{0, 0.4, 1}, {1, 0.95, 0.7}},
         .life = {{0, 0.15, 0.5, 1}, {1, 1.05, 0.8, 0.33}},
         .cooling = 0.6,
         .grain = {15, 7}, .faceted = true, .slant = 9, .ragged = 0.65, .softness = 0.06,
         .streaks = 0.3, .mottle = 1},
        {.name = "lightning", .glow = 2,
         .colors = {{0, 0.3, 1}, {rgb(0x5888ff), rgb(0x4830e0), rgb(0x3810a8)}},
         .fade = {{0, 0.85, 1}, {1, 1, 0}},
         .body = {{0, 0.2, 1}, {0.85, 0.45, 0.15}},
         .life = {{0, 0.2, 0.5, 1}, {1, 1, 0.7, 0.25}},
         .edge_width = 0.03,
         .grain = {5, 6}, .roughness = 0.5, .ragged = 0.55, .softness = 0.7, .streaks = 0.5,
         .mottle = 1, .bolts = 4},
        {.name = "ink",
         .colors = {{0, 0.6, 0.78, 0.95}, {rgb(0x050508), rgb(0x101018), rgb(0x444858), rgb(0xe0e0e4)}},
         .fade = {{0, 0.95, 1}, {1, 1, 0}},
         .body = constant_curve(1),
         .life = {{0, 0.15, 0.5, 1}, {1, 1.1, 0.9, 0.42}},
         .edge = rgb(0xf02028), .edge_width = 0.06, .lip = 0, .cooling = 0,
         .grain = {3, 19}, .roughness = 0.65, .swirl = 0.35, .ragged = 0.8, .softness = 0.05,
         .mottle = 1},
        {.name = "wind",
         .colors = {{0, 0.3, 0.6, 1}, {rgb(0xffffff), rgb(0xc8ffe4), rgb(0x40d0a0), rgb(0x108c80)}},
         .fade = {{0, 0.8, 1}, {1, 0.95, 0}},
         .body = {{0, 0.5, 1}, {1, 0.95, 0.7}},
         .life = {{0, 0.15, 0.6, 1}, {1.3, 1.5, 1.3, 0.7}},
         .edge_width = 0.03,
         .grain = {3, 15}, .roughness = 0.2, .slant = 3, .swirl = 1.3, .ragged = 1.3,
         .softness = 0.3, .streaks = 0.5, .mottle = 1},
        {.name = "cel",
         .colors = {{0.3, 0.31, 0.62, 0.63}, {rgb(0xfff3a0), rgb(0xffa820), rgb(0xffa820), rgb(0xe8482c)}},
         .fade = {{0, 0.99, 1}, {1, 1, 0}},
         .body = constant_curve(1),
         .life = {{0, 0.1, 0.3, 0.55, 0.8, 0.82}, {1, 1.05, 0.8, 0.5, 0.2, 0}},
         .edge_width = 0.07, .lip = 2, .cooling = 0,
         .grain = {1, 7}, .ragged = 0.3, .softness = 0.02, .mottle = 1},
        {.name = "claw", .pixels = 128, .glow = 1.3,
         .colors = {{0, 0.35, 0.7, 1}, {rgb(0xffffff), rgb(0xff9c80), rgb(0xf02818), rgb(0x900810)}},
         .fade = {{0, 0.03, 0.95, 1}, {0, 1, 1, 0}},
         .body = constant_curve(1),
         .life = {{0.02, 0.1, 0.18, 0.3, 0.38, 0.46, 0.58, 0.66, 0.74}, {0, 1.1, 0, 0, 1, 0, 0, 0.85, 0}},
         .edge = Color::Zero(), .lip = 0, .cooling = 0,
         .grain = {4, 14}, .roughness = 0.4, .ragged = 0.2, .softness = 0.15, .mottle = 1},
        // clang-format on
    };
    return looks;
}

const Look& find_look(std::string_view name) {
    return name.empty() ? all_looks().front() : *std::ranges::find(all_looks(), name, &Look::name);
}

} // namespace trailbake
