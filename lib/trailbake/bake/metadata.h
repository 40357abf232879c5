#pragma once

#include "trailbake/bake/effect.h"

namespace trailbake {

/// Of baked files and of `sample` output. It rises only when a reader must change.
constexpr int format_version = 1;

/// Metres, rounded up to a micrometre: finer digits are rounding noise, and would change goldens.
double to_micrometres(double distance);

Json measured_json(const Measured& measured);

/// The clips that were mixed, with their weights and phases.
Json blend_json(const BlendReport& report);

/// Adds those to the figures of each clip that is a blend or a sequence.
void record_blends(Effect& effect, const Performance& performance);

/// As schemas/baked.schema.json describes it.
Json make_metadata(const Effect& effect, const Job& job);

/// "52 kB, 648 vertices, ..."
std::string summarise(const Json& metadata, std::size_t bytes);

std::string format_size(std::size_t bytes);

} // namespace trailbake
