#pragma once

#include "trailbake/bake/options/values.h"
#include "trailbake/write/formats.h"

namespace trailbake {

// The families of options that several kinds have, and the rules within each.

std::vector<Option> motion_options();
std::vector<Option> blend_options();
std::vector<Option> playback_options();

/// --layer KEY=VALUE,..., which in a recipe may be an object too.
Option layer_option();

/// --look, --glow and --alpha, and then a kind's own options for its look.
std::vector<Option> with_material_options(std::vector<Option> own);

/// Options under their heading in the help.
using OptionGroups = std::vector<std::pair<const char*, std::vector<Option>>>;

/// A kind's own options, among those that every kind has.
std::vector<Option> with_common_options(OptionGroups groups);

void require_input(const Given& given);
void check_blend(const Job& job, const Given& given);

/// `has_spline` is false where sampling adapts and nothing is joined by a spline.
void check_smoothing(const Job& job, const Given& given, bool has_spline);

/// Returns the format of the output.
const OutputFormat& finish_playback(Job& job, const Given& given);

/// Turns --color and --end-color into the gradient.
void finish_colors(const Job& job, const Given& given, Gradient& gradient);

/// Settles the look's glow. `vertex_colors` is the flag, if any, that puts colours in the vertices.
void finish_glow(Job& job, std::string_view vertex_colors);

} // namespace trailbake
