#pragma once

#include "trailbake/core/fail.h"
#include "trailbake/curve/fit.h"
#include "trailbake/playback/baked.h"
#include "trailbake/playback/options.h"

namespace trailbake {

/// The most frames that a clip may have, if it is to take this share of the mesh's targets.
std::size_t frame_budget(const PlaybackOptions& options, double share);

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
    double too_tight = tolerance;
    double loose_enough = tolerance * 1e6;
    frames = choose_keys(probes, loose_enough, error);
    check_frame_count(frames.size(), budget);
    constexpr double close_enough = 1.15;
    while (loose_enough > too_tight * close_enough) {
        const double middle = std::sqrt(too_tight * loose_enough);
        std::vector<Probe<Value>> trial = choose_keys(probes, middle, error);
        if (trial.size() > budget) {
            too_tight = middle;
        } else {
            loose_enough = middle;
            frames = std::move(trial);
        }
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
