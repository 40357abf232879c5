#pragma once

#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// The file at each of `times` in a clip.
std::vector<Moment> pose_moments(const PlayedFile& file, ClipIndex clip,
                                 const std::vector<double>& times);

/// `count` rising times at which the subject can be seen, closer together where it is large.
/// None if it never shows in this clip.
std::vector<double> telling_times(const PlayedFile& file, std::size_t clip, std::size_t count);

/// The clips that `patterns` name. With no pattern: those that were baked, or else all.
std::vector<std::size_t> clips_to_show(const PlayedFile& file,
                                       const std::vector<std::string>& patterns);

} // namespace trailbake
