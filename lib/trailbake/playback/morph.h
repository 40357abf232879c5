#pragma once

#include "trailbake/core/fail.h"
#include "trailbake/curve/fit.h"
#include "trailbake/playback/baked.h"

namespace trailbake {

/// Throws if the frames that cannot be left out are more than the budget.
void check_frame_count(std::size_t needed, std::size_t budget);

/// As choose_keys, but gives up as little of the tolerance as it must to keep `budget` keys or
/// fewer. Throws if the required probes alone are more.
template <class Value, class ErrorOf>
std::vector<Probe<Value>> choose_frames(const std::vector<Probe<Value>>& probes, double tolerance,
                                        std::size_t budget, const ErrorOf& error) {
    std::vector<Probe<Value>> frames = choose_keys(probes, tolerance, error);
    if (frames.size() <= budget) {
        return frames;
    }
    constexpr double close_enough = 1.15;
    frames = tightest_fit(budget, tolerance, tolerance * loosest_factor, close_enough,
                          [&](double trial) { return choose_keys(probes, trial, error); });
    check_frame_count(frames.size(), budget);
    return frames;
}

/// Holds every frame, in the space of the keys.
Box morph_bounds(const Baked& baked);

/// Adds a frame to the last animation: the whole mesh at `time`. Frames come in order.
/// `normals` is empty for an unlit mesh.
void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals = {});

} // namespace trailbake
