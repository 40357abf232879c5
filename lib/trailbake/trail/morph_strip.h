#pragma once

#include "trailbake/trail/emission.h"

namespace trailbake {

/// Each frame stores every row, so a morphed strip has half the rows of a skinned one.
std::size_t useful_morph_rows(double lifetime);

/// The mesh alone: an arc from the blade at the start of `first`, which no frame shows.
Baked morph_strip(const Emission& first, std::size_t rows);

/// Adds an animation of at most `budget` frames.
void animate_morph_strip(Baked& strip, const Emission& emission, double tolerance,
                         std::size_t budget);

} // namespace trailbake
