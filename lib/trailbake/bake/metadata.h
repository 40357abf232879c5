#pragma once

#include "trailbake/bake/kinds.h"

namespace trailbake {

const Report& worst_report(const Effect& effect);

/// As schemas/baked.schema.json describes it.
Json make_metadata(const Effect& effect, const Performance& performance);

/// "648 vertices, ...; worst error 1.20 mm ..."
std::string summarise(const Effect& effect, const Performance& performance);

std::string format_size(std::size_t bytes);

} // namespace trailbake
