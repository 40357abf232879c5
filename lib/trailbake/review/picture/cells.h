#pragma once

#include "trailbake/review/options.h"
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

} // namespace trailbake
