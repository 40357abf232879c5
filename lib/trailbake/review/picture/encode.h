#pragma once

#include "trailbake/core/image.h"

#include <span>

namespace trailbake {

/// A PNG. It is several times as quick as encode_png, but its bytes depend on
/// the version of zlib, so it is for previews alone.
Bytes encode_picture(const Image& image);

/// Whether encode_picture made these very bytes, which no other program's encoder does.
inline bool is_our_picture(const Bytes& bytes) {
    return encode_picture(decode_image(bytes)) == bytes;
}

/// A GIF that loops, of opaque frames of one size. Each stays for `centiseconds`.
Bytes encode_gif(std::span<const Image> frames, int centiseconds);

/// Redraws all but its clear pixels with the few colours that suit them.
void reduce_colors(Image& image, std::size_t most_colors);

} // namespace trailbake
