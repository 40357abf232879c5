#pragma once

#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// More would not be looked at in a code review.
constexpr std::size_t most_unasked_clips = 8;

/// Plain, since a gradient would band in a GIF.
inline const Color film_ground(0.1, 0.115, 0.15, 1);

/// The pixels that a subject may take in a picture, clear of its labels and margins.
Vec2 room_in(int width, int height);

/// The picture of a moment, with its clip's name and its time.
Image labelled_picture(const PlayedFile& file, ClipIndex clip, double time, Image picture);

/// Opaque and black.
Image blank_sheet(int width, int height);

void paste(Image& sheet, const Image& cell, int left, int top);

/// The rows that a label takes at the top of a picture of this width, and again at the bottom.
int label_height(int width);

/// Writes `name` at the top left and `detail` at the bottom left, light on a dark picture and dark
/// on a light one. A name that does not fit loses its middle.
void draw_label(Image& image, std::string_view name, std::string_view detail);

/// A TrueType file. The build generates the definition.
const unsigned char* label_font();

} // namespace trailbake
