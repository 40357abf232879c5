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

} // namespace trailbake
