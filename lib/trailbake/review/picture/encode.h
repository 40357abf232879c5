#pragma once

#include "trailbake/core/image.h"

#include <span>

namespace trailbake {

/// A PNG. It is several times as quick as encode_png, but its bytes depend on
/// the version of zlib, so it is for previews alone.
Bytes encode_picture(const Image& image);

/// A GIF that loops, of opaque frames of one size. Each stays for `centiseconds`.
Bytes encode_gif(std::span<const Image> frames, int centiseconds);

} // namespace trailbake
