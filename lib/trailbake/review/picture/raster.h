#pragma once

#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// Draws one moment, anti-aliased, with a halo around what glows. Of the options it takes the
/// background and the wireframe. Like a browser, it blends in sRGB.
Image render(const Moment& moment, const Camera& camera, int width, int height,
             const PreviewOptions& options);

/// Pixels by which each of a halo's two blurs spreads light, by the picture's shorter side.
inline int halo_radius(int side) {
    return 1 + side / 45;
}

/// Plain, since a gradient would band in a GIF.
inline const Color film_ground(0.1, 0.115, 0.15, 1);

/// The pixels that a subject may take in a picture, clear of its labels and margins.
Vec2 room_in(int width, int height);

void paste(Image& sheet, const Image& cell, int left, int top);

/// Writes `name` at the top left and `detail` at the bottom left, light on a dark picture and dark
/// on a light one. A name that does not fit loses its middle.
void draw_label(Image& image, std::string_view name, std::string_view detail);

/// A PNG for previews alone: quicker than encode_png, but its bytes depend on the version of zlib.
/// Its level and filter must stay, or is_our_picture would disown the previews that users have.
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
