#include "trailbake/rope/line/lines.h"

#include <random>

namespace trailbake::rope {
namespace {

/// Each octave has jags twice as far apart as the one before, and this much larger.
constexpr int octaves = 4;
constexpr double octave_gain = 1.6;

/// Sideways and along the normal, for each of `count` points. The farthest push has length 1.
std::vector<Vec2> jags(std::size_t count, std::uint32_t seed, bool flat) {
    // The standard fixes this engine's numbers, though not those of its distributions.
    std::mt19937 engine(seed);
    const auto draw = [&] { return static_cast<double>(engine()) * 0x1p-31 - 1; };
    std::vector<Vec2> pushes(count, Vec2::Zero());
    const std::size_t last = count - 1;
    double size = 1;
    for (int octave = 0; octave < octaves; ++octave, size *= octave_gain) {
        const std::size_t stride = std::size_t{1} << octave;
        Vec2 from = Vec2::Zero();
        for (std::size_t start = 0; start < last; start += stride) {
            const std::size_t end = std::min(start + stride, last);
            const double sideways = draw();
            const Vec2 to = Vec2(sideways, flat ? 0 : draw()) * (end == last ? 0 : size);
            for (std::size_t index = start; index < end; ++index) {
                pushes[index] += from + (to - from) * (static_cast<double>(index - start) /
                                                       static_cast<double>(end - start));
            }
            from = to;
        }
    }
    const double farthest = largest_of(pushes, &Vec2::norm);
    for (Vec2& push : pushes) {
        push /= farthest > 0 ? farthest : 1;
    }
    return pushes;
}

/// The jags of each frame, joined by straight lines as keys on frames are.
std::vector<Vec2> jags_at(double time, double frame_rate, std::size_t count,
                          const RopeOptions& options) {
    const NoiseOptions& noise = options.noise;
    const auto seed_of = [&](double frame) {
        // Odd and large, so that neighbouring seeds do not play the same jags a moment apart.
        constexpr std::uint32_t stride = 2654435761;
        constexpr double rounding = 1e-6;
        const auto renewals =
            static_cast<std::uint32_t>(frame / frame_rate * noise.rate.value_or(0) + rounding);
        return static_cast<std::uint32_t>(noise.seed) + renewals * stride;
    };
    const double frame = std::floor(time * frame_rate);
    std::vector<Vec2> pushes = jags(count, seed_of(frame), faces(options));
    if (seed_of(frame + 1) != seed_of(frame)) {
        blend_into(pushes, jags(count, seed_of(frame + 1), faces(options)),
                   time * frame_rate - frame);
    }
    return pushes;
}

/// Even steps along the whole spline, whatever its points are.
std::vector<double> jag_parameters(const Spline& spline, double spacing) {
    constexpr double steps = 16; // In each span.
    const auto points = tabulate(static_cast<double>(spline.spans.size()) * steps + 1,
                                 [&](double index) { return point_at(spline, index / steps); });
    const std::vector<double> alongs = arc_lengths(points);
    constexpr double rounding = 1e-6;
    const double count = std::max(std::ceil(alongs.back() / spacing - rounding), 1.0);
    detail::check_piece_count(count);
    std::vector<double> parameters(static_cast<std::size_t>(count) + 1);
    for (std::size_t index = 1; index < parameters.size(); ++index) {
        const KeyPosition place =
            locate(alongs, alongs.back() * (static_cast<double>(index) / count));
        parameters[index] = (static_cast<double>(place.index) + place.fraction) / steps;
    }
    return parameters;
}

/// Each jag of a skin is a joint, so by default a moving rope has no more than its joints can hold.
double jag_spacing(const RopeRequest& request, const CentreLines& lines) {
    constexpr double default_jags = 18;
    const NoiseOptions& noise = request.options.noise;
    const bool skinned = request.form() == Playback::skinned &&
                         request.playback.key_rate.mode != KeyRate::Mode::adaptive && lines.moves();
    constexpr double jags_for_joint = 0.55; // The others lead to its ends.
    const double jags =
        request.playback.joints ? jags_for_joint * *request.playback.joints : default_jags;
    // A spline is a little longer than its chords.
    const double length = 1.05 * arc_lengths(lines.bind.points).back();
    return noise.spacing.value_or(std::max(noise.amplitude / 2, skinned ? length / jags : 0));
}

/// Gives the pose a point at each parameter of its spline, pushed aside.
void push_aside(Pose& pose, std::span<const double> parameters, std::span<const Vec2> pushes,
                const Shape& shape) {
    const Spline spline = spline_through(pose, shape);
    std::vector<Station> stations;
    for (const double parameter : parameters) {
        Station station{point_at(spline, parameter)};
        if (!stations.empty()) {
            station.tangent = stations.back().tangent;
            station.along =
                stations.back().along + distance(stations.back().position, station.position);
        }
        // At a corner it halves the turn.
        const auto [in, out] = tangents_at(spline, parameter, shape.options.closed);
        station.tangent = unit_or(in + out, unit_or(in, station.tangent));
        stations.push_back(station);
    }
    orient(stations, pose, shape);
    pose.points =
        tabulate(stations.size() - (shape.options.closed ? 1 : 0), [&](std::size_t index) -> Vec3 {
            const Station& station = stations[index];
            const Vec2 push = pushes[index] * shape.options.noise.amplitude;
            return station.position + station.tangent.cross(station.normal) * push.x() +
                   station.normal * push.y();
        });
}

} // namespace

void add_noise(CentreLines& lines, const RopeRequest& request, const RopeOptions& options) {
    const Shape shape{options, request.smooth};
    const double spacing = jag_spacing(request, lines);
    const Spline spline = spline_through(lines.bind, shape);
    const auto on_spline = [&](double parameter) { return point_at(spline, parameter); };
    const std::vector<double> parameters = within("--noise-spacing", [&] {
        return lines.moves()
                   ? jag_parameters(spline, spacing)
                   : divide_spline(spline.spans.size(), on_spline, {.segment_length = spacing});
    });
    const std::vector<Vec2> first = jags(parameters.size(), options.noise.seed, faces(options));
    const double smooth_length = arc_lengths(lines.bind.points).back();
    push_aside(lines.bind, parameters, first, shape);
    const double longer = arc_lengths(lines.bind.points).back() / smooth_length;
    for (Strand& strand : lines.strands) {
        const double rate = strand.frame_rate;
        if (options.noise.rate > rate) {
            fail("--noise-rate {:g} is more than the {:g} frames a second of '{}'. Lower it, or "
                 "raise --key-rate",
                 *options.noise.rate, rate, strand.name);
        }
        if (options.noise.rate) {
            merge_times(strand.corners, time_grid({0, strand.duration}, rate));
        }
        // A loop's last frame is its first.
        const double last_frame =
            strand.ending.cycle ? std::max(strand.duration - 1 / rate, 0.0) : strand.duration;
        edit_poses(strand, [shape, parameters, first, rate, last_frame](Pose& pose, double time) {
            std::vector<Vec2> pushes =
                jags_at(std::min(time, last_frame), rate, first.size(), shape.options);
            blend_into(pushes, first, saturate((time - last_frame) * rate));
            push_aside(pose, parameters, pushes, shape);
        });
        if (strand.rest_length) {
            for (double& length : strand.rest_length->values) {
                length *= longer;
            }
        }
    }
}

} // namespace trailbake::rope
