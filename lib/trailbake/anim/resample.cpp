#include "trailbake/anim/resample.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/time.h"

namespace trailbake {
namespace {

Track resample_track(const Track& source, double duration, double rate) {
    if (source.corners.empty()) {
        return source;
    }
    if (duration > limits::seconds) {
        fail("a take of {:g} s is past the limit of {:g} s for resampling. Use --resample none",
             duration, limits::seconds);
    }
    std::vector<double> times = time_grid({0, duration}, rate);
    for (const double step : times_within(source.steps, {0, duration})) {
        times.insert(times.end(), {std::max(step - step_margin, 0.0), step,
                                   std::min(step + step_margin, duration)});
    }
    // Not sort_times, which late in a long clip would merge the keys round a step.
    std::sort(times.begin(), times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());

    Track track = sampled_track(times, 0, source.at);
    track.steps = source.steps;
    return track;
}

} // namespace

Clip resample(const Clip& clip, double rate) {
    Clip keyed = clip;
    if (!clip.resampled_by_engines || rate != clip.frame_rate) {
        keyed.animation.reset();
    }
    keyed.track = [clip, rate](int node) {
        const std::optional<Track> source = clip.track(node);
        return source ? resample_track(*source, clip.duration, rate) : source;
    };
    return keyed;
}

} // namespace trailbake
