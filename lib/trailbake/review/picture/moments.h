#pragma once

#include "trailbake/review/options.h"
#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// The file at any time of a clip. Several threads may call it at once.
std::function<Moment(double time)> make_poser(const PlayedFile& file, ClipIndex clip);

/// The file at each of `times` in a clip.
std::vector<Moment> pose_moments(const PlayedFile& file, ClipIndex clip,
                                 const std::vector<double>& times);

/// `count` rising times at which the subject can be seen, closer together where it is large.
/// If it never shows in this clip, they are evenly spread.
std::vector<double> telling_times(const PlayedFile& file, std::size_t clip, std::size_t count);

/// The clips that the options name; or those that were baked; or all. Throws if the file has
/// nothing to show, or the options do not fit it.
std::vector<std::size_t> clips_to_show(const PlayedFile& file, const PreviewOptions& options);

} // namespace trailbake
