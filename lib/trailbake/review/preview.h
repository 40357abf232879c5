#pragma once

#include "trailbake/review/options.h"
#include "trailbake/review/played.h"

namespace trailbake {

struct Sheet {
    Image image;
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A labelled grid of moments: a row for each clip, or the whole grid for one. A single moment,
/// as of a file that does not move, fills the picture.
Sheet contact_sheet(const PlayedFile& file, const PreviewOptions& options);

struct Film {
    Bytes gif;
    std::array<int, 2> size{};
    double speed = 0;               ///< Against real time; 0 if nothing moves.
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A looping GIF of the clips in turn, or of a turn around a file that does not move. Without a
/// size given, it is as large as 2 MB allow.
Film make_film(const PlayedFile& file, const PreviewOptions& given);

/// One HTML page that plays the file in three.js, and needs no other file and no network.
/// Of the options, `clips` are those it offers, and one of `times` starts it paused there.
/// The meshes that `hidden` names start switched off.
/// Throws in a build that was made without Node.js.
Bytes preview_page(const PlayedFile& file, const PreviewOptions& options,
                   const std::vector<std::string>& hidden, const std::vector<std::string>& notes);

} // namespace trailbake
