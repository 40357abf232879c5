#pragma once

#include <cstddef>

/// Input past these is refused before the memory is taken. docs/input-files.md lists them.
namespace trailbake::limits {

constexpr std::size_t file_bytes = std::size_t{1} << 30;
constexpr std::size_t nesting = 256;                      ///< Of JSON values or FBX records.
constexpr std::size_t array_bytes = std::size_t{1} << 28; ///< One array, once inflated or decoded.
constexpr std::size_t nodes = 100'000;
constexpr std::size_t records = 2'000'000;      ///< FBX objects, FBX connections or XML elements.
constexpr std::size_t samples = 4'000'000;      ///< Along one path or track.
constexpr std::size_t vertices = 8'000'000;     ///< In one output, morph targets included.
constexpr std::size_t keys = 16'000'000;        ///< Frames times joints, in one clip of a skin.
constexpr std::size_t styled_samples = 500'000; ///< On the grid of --rate, in a moving trail.
constexpr double least_target_rate = 4; ///< Morph targets for each second in which a trail draws.
constexpr double skinned_lifetime = 5;  ///< Seconds, unless --joints is given.
constexpr double seconds = 7200;        ///< One clip, after repeats and retiming.
constexpr double take_seconds = 1e9;    ///< A time in a take, of which only a part need be baked.
constexpr double metres = 1e9;          ///< Any coordinate.
constexpr int image_side = 8192;
constexpr double link_steps = 2e8; ///< Links times steps, in simulating a rope through one clip.

} // namespace trailbake::limits
