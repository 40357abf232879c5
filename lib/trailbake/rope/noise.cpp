#include "trailbake/rope/noise.h"

#include "trailbake/core/fail.h"
#include "trailbake/rope/path.h"

#include <random>

namespace trailbake::rope {
namespace {

/// Each octave has jags twice as far apart as the one before, and this much larger.
constexpr int octaves = 4;
constexpr double octave_gain = 1.6;

/// Sideways and along the normal, for each of `count` points. The farthest push has length 1.
std::vector<Vec2> jags(std::size_t count, int seed, bool flat) {
    // The standard fixes this engine's numbers, though not those of its distributions.
    std::mt19937 engine(static_cast<std::uint32_t>(seed));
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
    double farthest = 0;
    for (const Vec2& push : pushes) {
        farthest = std::max(farthest, push.norm());
    }
    for (Vec2& push : pushes) {
        push /= farthest > 0 ? farthest : 1;
    }
    return pushes;
}

} // namespace

Strand with_noise(Strand strand, const Pose& bind, const RopeOptions& options,
                  const SmoothOptions& smooth, bool flat) {
    const NoiseOptions& noise = options.noise;
    const Shape shape{options, smooth, flat};
    const Spline spline = spline_through(bind, shape);
    SmoothOptions spaced;
    spaced.segment_length = noise.spacing.value_or(noise.amplitude / 2);
    const std::vector<double> parameters = within("--noise-spacing", [&] {
        return divide_spline(
            spline.spans.size(), [&](double at) { return point_at(spline, at); }, spaced);
    });
    return changed(std::move(strand),
                   [shape, parameters, amplitude = noise.amplitude,
                    pushes = jags(parameters.size(), noise.seed, flat)](Pose pose, double) {
                       const std::vector<Station> stations =
                           stations_at(spline_through(pose, shape), parameters, pose.normal, shape);
                       pose.points.resize(stations.size() - (shape.options.closed ? 1 : 0));
                       for (std::size_t index = 0; index < pose.points.size(); ++index) {
                           const Station& station = stations[index];
                           const Vec2 push = pushes[index] * amplitude;
                           pose.points[index] = station.position +
                                                station.tangent.cross(station.normal) * push.x() +
                                                station.normal * push.y();
                       }
                       return pose;
                   });
}

} // namespace trailbake::rope
