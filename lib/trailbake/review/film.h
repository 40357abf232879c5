#pragma once

#include "trailbake/review/options.h"
#include "trailbake/review/played.h"

namespace trailbake {

struct Film {
    Bytes gif;
    std::array<int, 2> size{};
    double speed = 0;               ///< Against real time; 0 if nothing moves.
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A looping GIF of the clips in turn, or of a turn around a file that does not move. Without a
/// size given, it is as large as 2 MB allow.
Film make_film(const PlayedFile& file, const PreviewOptions& given);

} // namespace trailbake
