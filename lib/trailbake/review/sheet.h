#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

struct SheetOptions {
    std::vector<std::string> clips; ///< Names or globs. Default: those in which an effect shows.
    std::vector<double> times;      ///< Seconds, for each clip. Default: where the effect shows.
    std::optional<std::array<int, 2>> size; ///< Pixels of the whole picture.
    std::optional<Vec3> view;               ///< From the subject toward the viewer.
    bool wireframe = false;
};

struct Sheet {
    Image image;
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A labelled grid of moments: a row for each clip, or the whole grid for one. A single moment,
/// as of a file that does not move, fills the picture.
Sheet contact_sheet(const PlayedFile& file, const SheetOptions& options);

} // namespace trailbake
