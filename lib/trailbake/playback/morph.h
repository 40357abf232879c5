#pragma once

#include "trailbake/curve/fit.h"
#include "trailbake/playback/options.h"

namespace trailbake {

/// The most frames that one clip of this length may have.
std::size_t frame_budget(const PlaybackOptions& options, double duration);

/// As choose_keys, but gives up as much of the tolerance as it must to keep `budget` keys or
/// fewer. Required probes stay even past the budget.
template <class Value, class ErrorOf>
std::vector<Probe<Value>> choose_frames(const std::vector<Probe<Value>>& probes, double tolerance,
                                        std::size_t budget, const ErrorOf& error) {
    std::vector<Probe<Value>> frames = choose_keys(probes, tolerance, error);
    constexpr int most_tries = 40;
    for (int tries = 0; tries < most_tries && frames.size() > budget; ++tries) {
        // The count falls with the square root of the tolerance.
        const double excess = static_cast<double>(frames.size()) / static_cast<double>(budget);
        tolerance *= std::max(excess * excess, 1.2);
        frames = choose_keys(probes, tolerance, error);
    }
    return frames;
}

/// Holds every frame, in the space of the keys.
Box morph_bounds(const Baked& baked);

/// Adds a frame to the last animation: the whole mesh at `time`. Frames come in order.
/// `normals` is empty for an unlit mesh.
void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals = {});

} // namespace trailbake
