#include "trailbake/trail/morph_strip.h"

#include "trailbake/playback/morph.h"
#include "trailbake/trail/strip.h"

namespace trailbake {
namespace {

/// The rows of the strip, from the head, in the space of the keys.
using StripPose = std::vector<Blade>;

/// The body may stray this many tolerances, which is about what a skin's body does.
constexpr double body_slack = 10;

/// Candidate frames for each one of the budget.
constexpr double probes_per_frame = 6;

double row_age(std::size_t row) {
    return static_cast<double>(row) / morph_rows;
}

StripPose strip_pose(const Emission& emission, double time) {
    const std::optional<Affine> space = to_key_space(emission, time);
    StripPose pose(morph_rows + 1, {Vec3::Zero(), Vec3::Zero(), Vec3::Zero()});
    const double lifetime = value_at(emission.lifetime, time);
    for (std::size_t row = 0; space && row <= morph_rows; ++row) {
        const double age = row_age(row);
        pose[row] =
            transformed(*space, row == 0 ? head_blade(emission, time)
                                         : body_blade(emission, time - age * lifetime, age));
    }
    return pose;
}

struct StripError {
    double full_length = 0;
    double body_allowance = 0; ///< Stays as it is when a budget loosens the tolerance.

    double operator()(const StripPose& from, const StripPose& to, double fraction,
                      const StripPose& actual) const {
        double worst = 0;
        for (std::size_t row = 0; row < actual.size(); ++row) {
            const Blade played = mix(from[row], to[row], fraction);
            // Nobody sees where a row is while it is a point.
            const double visible =
                saturate(4 * std::max(length_of(played), length_of(actual[row])) / full_length);
            worst = std::max(worst, distance(played, actual[row]) * visible -
                                        (row == 0 ? 0 : body_allowance));
        }
        return worst;
    }
};

/// While a gap between strokes is in the strip, frames must be so close that no row can be seen on
/// one side of it in one frame and be on the other side in the next.
std::vector<double> gap_frames(const Emission& emission) {
    std::vector<double> births;
    constexpr int pitches_around = 4;
    for (const double border : emission.borders) {
        births.insert(births.end(), {border - pitches_around * emission.pitch, border,
                                     border + pitches_around * emission.pitch});
    }
    sort_times(births);
    std::vector<double> frames;
    for (std::size_t span = 0; span <= morph_spans; ++span) {
        const double age = static_cast<double>(span) / morph_spans;
        const std::vector<double> times = times_showing(emission, births, age);
        frames.insert(frames.end(), times.begin(), times.end());
    }
    return frames;
}

} // namespace

Baked morph_strip(const Emission& first) {
    constexpr double depth = 0.01; // Blade lengths.
    Baked baked{Playback::morph, moving_strip(*first.options, morph_rows, depth)};
    const Affine space = to_key_space(first, 0).value_or(Affine::Identity());
    const Affine to_blade = to_matrix(to_joint(transformed(space, first.blade->at(0))));
    for (Vec3& position : baked.mesh.positions) {
        position = narrow(to_blade * position);
    }
    return baked;
}

void animate_morph_strip(Baked& strip, const Emission& emission, double tolerance,
                         const PlaybackOptions& playback) {
    const double scale = emission.key_scale;
    StripError error{.body_allowance = (body_slack - 1) * tolerance / scale};
    for (const Stroke& stroke : emission.strokes) {
        for (const Probe<Blade>& point : stroke.truth) {
            error.full_length = std::max(error.full_length, length_of(point.value) / scale);
        }
    }
    // The first and last rows get a frame at each end of a stroke, which keeps the length true.
    std::vector<double> ends = shrinking_births(emission);
    for (const Stroke& stroke : emission.strokes) {
        ends.insert(ends.end(), {stroke.span.from, stroke.span.to});
    }
    sort_times(ends);
    std::vector<double> required = gap_frames(emission);
    sort_times(required);
    const std::size_t budget = std::max(frame_budget(playback, emission.duration),
                                        playback.max_targets ? 0 : 2 * required.size());
    for (const double age : {0.0, 1.0}) {
        const std::vector<double> times = times_showing(emission, ends, age);
        required.insert(required.end(), times.begin(), times.end());
    }
    // Probes are even in time: every row has its own corners, and following them all is no use.
    const double interval =
        4 * emission.duration / (probes_per_frame * static_cast<double>(budget));
    const auto probes = probe(
        make_breaks({0, emission.duration}, corner_births(emission), std::move(required)),
        [&](double time) { return strip_pose(emission, time); }, 1,
        [](const StripPose&, const StripPose&, double, const StripPose&) { return 0.0; }, interval);

    std::vector<std::vector<Vec2>> places;
    for (std::size_t row = 0; row <= morph_rows; ++row) {
        places.push_back(strip_places(*emission.options, row_age(row)));
    }
    strip.animations.push_back({.duration = emission.duration});
    for (const auto& frame : choose_frames(probes, tolerance / scale, budget, error)) {
        std::vector<Vec3> positions;
        for (std::size_t row = 0; row <= morph_rows; ++row) {
            for (const Vec2& place : places[row]) {
                positions.push_back(point_on(frame.value[row], place));
            }
        }
        add_frame(strip, frame.time, positions);
    }
}

} // namespace trailbake
