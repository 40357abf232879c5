#include "trailbake/rope/measure.h"

#include "trailbake/playback/decode.h"

#include <numeric>

namespace trailbake::rope {
namespace {

/// The ends, and the times half way between keys, where a player strays most.
std::vector<double> measuring_times(const Animation& animation, const Strand& strand) {
    constexpr double least_rate = 120;
    // Seconds. Every joint has keys of its own, and to look between all would cost more than
    // the bake. At 4000 Hz the fastest whip's worst error is found to within a few percent.
    constexpr double least_gap = 2.5e-4;
    std::vector<double> keys = sample_times(strand, least_rate);
    keys.insert(keys.end(), animation.frame_times.begin(), animation.frame_times.end());
    for (const JointTrack& track : animation.tracks) {
        keys.insert(keys.end(), track.times.begin(), track.times.end());
    }
    sort_times(keys);
    std::vector<double> times{0};
    for (std::size_t index = 1; index < keys.size(); ++index) {
        const double time = (keys[index - 1] + keys[index]) / 2;
        const bool in_step =
            !times_within(strand.steps, {time - 2 * step_margin, time + 2 * step_margin}).empty();
        if (time > times.back() + least_gap && !in_step) {
            times.push_back(time);
        }
    }
    times.push_back(strand.duration);
    return times;
}

} // namespace

Measurement measure_rope(const Baked& baked, const Animation& animation, const Rows& rows,
                         const Strand& strand, double rest_length) {
    std::vector<std::uint32_t> vertices(rows.local_points.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    Measurement result;
    for (const double time : measuring_times(animation, strand)) {
        const std::vector<Vec3> played = decode_vertices(baked, animation, time, vertices);
        const Misfit misfit = misfit_of(rows, row_frames(rows, strand.at(time)), played);
        keep_worst(result.errors.vertex, misfit.distance, time);
        keep_worst(result.errors.start, misfit.start, time);
        keep_worst(result.errors.width, misfit.width, time);
        keep_worst(result.errors.length, std::abs(misfit.length / rest_length - 1), time);
        const Affine placement = strand.placement(time);
        for (const Vec3& point : played) {
            result.own_bounds.extend(point);
            result.bounds.extend(placement * point);
        }
    }
    return result;
}

} // namespace trailbake::rope
