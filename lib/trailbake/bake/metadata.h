#pragma once

#include "trailbake/bake/product.h"

namespace trailbake {

/// A distance as {"distance", "time"}, or a share as {"share", "time"}.
Json measured_json(const Measured& measured, bool is_share = false);

const Report& worst_report(const Effect& effect);

/// Metres, rounded up to a micrometre: finer digits are rounding noise, and would change goldens.
double to_micrometres(double distance);

/// As schemas/baked.schema.json describes it.
Json make_metadata(const Effect& effect, const Performance& performance,
                   const OutputFormat& format);

/// "648 vertices, ...; worst error 1.20 mm ..."
std::string summarise(const Effect& effect, const OutputFormat& format);

std::string format_size(std::size_t bytes);

} // namespace trailbake
