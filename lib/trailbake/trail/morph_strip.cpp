#include "trailbake/trail/morph_strip.h"

#include "trailbake/playback/morph.h"
#include "trailbake/trail/strip.h"

namespace trailbake {
namespace {

struct StripRow {
    Blade blade{Vec3::Zero(), Vec3::Zero(), Vec3::Zero()}; ///< In the space of the keys.
    /// Whether its error counts. Between strokes it shrinks unseen, too fast for any budget.
    bool counts = true;
};

/// The rows of the strip, from the head.
using StripPose = std::vector<StripRow>;

/// How far each may stray, in tolerances. A gap at the blade shows sooner than an error behind it.
constexpr double head_slack = 0.5;
constexpr double body_slack = 10;

/// Evenly spaced candidates for each frame of the budget.
constexpr double candidates_per_frame = 6;

Blade first_row(const Emission& emission, double time) {
    return row_blade(emission, head_blade(emission, time), time,
                     shrinking_at(emission, time) * fade_at(emission, time));
}

StripPose strip_pose(const Emission& emission, std::size_t rows, double time) {
    const std::optional<Affine> space = to_key_space(emission, time);
    StripPose pose(rows + 1);
    const double lifetime = value_at(emission.lifetime, time);
    for (std::size_t row = 0; space && row <= rows; ++row) {
        const double age = static_cast<double>(row) / static_cast<double>(rows);
        const double birth = time - age * lifetime;
        pose[row].counts = is_drawn(emission, birth, row == 0 ? 0 : emission.pitch);
        pose[row].blade =
            transformed(*space, row == 0 ? first_row(emission, time)
                                         : row_blade(emission, body_blade(emission, birth, age),
                                                     birth, fade_at(emission, birth)));
    }
    return pose;
}

struct StripError {

    double operator()(const StripPose& from, const StripPose& to, double fraction,
                      const StripPose& actual) const {
        double worst = 0;
        for (std::size_t row = 0; row < actual.size(); ++row) {
            if (actual[row].counts) {
                const double miss =
                    distance(mix(from[row].blade, to[row].blade, fraction), actual[row].blade);
                worst = std::max(worst, miss / (row == 0 ? head_slack : body_slack));
            }
        }
        return worst;
    }
};

/// Required frames while a gap between strokes is in the strip. They are so close that a row is a
/// point in both frames between which it crosses the gap.
std::vector<double> gap_frames(const Emission& emission) {

    constexpr double pitches_around = 4;
    constexpr double pitches_apart = 2; // Rows are points for three on each side.
    std::vector<Span> crossings;
    for (const double border : emission.borders) {
        const double around = pitches_around * emission.pitch;
        crossings.push_back({border - around, border + largest_value(emission.lifetime) + around});
    }
    std::vector<double> frames;
    for (const Span& passage : merge_spans(std::move(crossings))) {
        std::ranges::copy(time_grid(passage, 1 / (pitches_apart * emission.pitch)),
                          std::back_inserter(frames));
    }
    return frames;
}

/// The times that frames are chosen from: the head's corners, and an even grid over the strokes.
/// `probe` is no use here, since it would close in on a corner again for each row that passes it.
std::vector<Break> candidate_times(const Emission& emission, std::size_t budget) {
    // The first and last rows get a frame at each end of a stroke, which keeps the length true.
    std::vector<double> ends = shrinking_births(emission);
    for (const Stroke& stroke : emission.strokes) {
        ends.insert(ends.end(), {stroke.span.from, stroke.span.to});
    }
    sort_times(ends);
    std::vector<double> required = gap_frames(emission);
    for (const double age : {0.0, 1.0}) {
        std::ranges::copy(times_showing(emission, ends, age), std::back_inserter(required));
    }
    const Span whole{0, emission.duration};
    const double grid_size = candidates_per_frame * static_cast<double>(budget);
    std::vector<double> corners = corner_births(emission);
    if (static_cast<double>(corners.size()) > grid_size) {
        corners.clear();
    }
    std::vector<Break> breaks = make_breaks(whole, std::move(corners), std::move(required));
    std::vector<Span> live;
    for (const Stroke& stroke : emission.strokes) {
        live.push_back({stroke.span.from, stroke.span.to + largest_value(emission.lifetime)});
    }
    double seconds = 0;
    for (const Span& span : merge_spans(live)) {
        seconds += std::max(std::min(span.to, whole.to) - std::max(span.from, 0.0), 0.0);
    }
    std::vector<Break> candidates{breaks.front()};
    for (const Break& next : std::span(breaks).subspan(1)) {
        const Span gap{candidates.back().time, next.time};
        const bool shows = std::ranges::any_of(
            live, [&](const Span& span) { return span.from < gap.to && gap.from < span.to; });
        const double pieces = shows ? std::ceil(gap.length() * grid_size / seconds) : 1;
        for (int piece = 1; piece < pieces; ++piece) {
            candidates.push_back({mix(gap.from, gap.to, piece / pieces), Mark::smooth});
        }
        candidates.push_back(next);
    }
    return candidates;
}

} // namespace

std::size_t useful_morph_rows(double lifetime) {
    constexpr double rows_per_second = 128;
    return 2 * static_cast<std::size_t>(std::clamp(lifetime * rows_per_second, 64.0, 512.0) / 2);
}

Baked morph_strip(const Emission& first, std::size_t rows) {
    Baked baked{Playback::morph, moving_strip(*first.options, rows, true)};
    const Affine space = to_key_space(first, 0).value_or(Affine::Identity());
    const Transform joint = to_joint(transformed(space, first.blade->at(0)));
    for (Vec3& position : baked.mesh.positions) {
        position = narrow(to_matrix(joint) * position);
    }
    // Nothing lights it, but Bevy gives a mesh without normals new vertices and not new targets.
    baked.mesh.normals.assign(baked.mesh.positions.size(), joint.rotation * Vec3::UnitX());
    return baked;
}

void animate_morph_strip(Baked& strip, const Emission& emission, double tolerance,
                         std::size_t budget) {

    const std::size_t columns = strip_columns(*emission.options).size();
    const std::size_t rows = strip.mesh.positions.size() / columns - 1;
    const std::vector<Break> times = candidate_times(emission, budget);
    check_frame_count(
        static_cast<std::size_t>(std::ranges::count(times, Mark::required, &Break::mark)), budget);
    std::vector<Probe<StripPose>> candidates;
    candidates.reserve(times.size());
    for (const Break& candidate : times) {
        candidates.push_back(
            {candidate.time, strip_pose(emission, rows, candidate.time), candidate.mark});
    }
    std::vector<std::vector<Vec3>> places;
    for (std::size_t row = 0; row <= rows; ++row) {
        places.push_back(strip_places(*emission.options, strip.mesh.uvs[row * columns].x()));
    }
    strip.animations.push_back({.duration = emission.duration});
    for (const auto& frame :
         choose_frames(candidates, tolerance / emission.key_scale, budget, StripError())) {
        std::vector<Vec3> positions;
        for (std::size_t row = 0; row <= rows; ++row) {
            for (const Vec3& place : places[row]) {
                positions.push_back(point_on(frame.value[row].blade, place));
            }
        }
        add_frame(strip, frame.time, positions);
    }
}

} // namespace trailbake
