#pragma once

#include "trailbake/core/files.h"

// What KHR_meshopt_compression adds to the EXT_ extension, after appendices A and B of its
// specification. Debian 12's meshoptimizer 0.18 has neither; with 0.25 or later, this file can go.

namespace trailbake {

/// Fills `elements`, a whole number of `stride` bytes, from attributes in version 1 of the stream.
void decode_meshopt_version_1(std::string_view source, std::size_t stride, Bytes& elements);

/// The COLOR filter: YCoCg and alpha to RGBA, in place. `stride` is 4 or 8.
void decode_meshopt_colors(Bytes& elements, std::size_t stride);

} // namespace trailbake
