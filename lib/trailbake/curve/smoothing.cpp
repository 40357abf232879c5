#include "trailbake/curve/smoothing.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// Points nearer than this many metres count as one.
constexpr double same_point = 1e-9;

/// The slope at a point, from the chords `span` and `other` on its two sides, by `span`'s
/// parameter. Knots lie the chord's length apart, or its square root: see Yuksel, Schaefer and
/// Keyser, "Parameterization and Applications of Catmull-Rom Curves".
Vec3 non_uniform_slope(const Vec3& span, const Vec3& other, bool centripetal) {
    if (span.norm() < same_point || other.norm() < same_point) {
        return Vec3::Zero();
    }
    const double own_gap = centripetal ? std::sqrt(span.norm()) : span.norm();
    const double other_gap = centripetal ? std::sqrt(other.norm()) : other.norm();
    return (other / other_gap - (other + span) / (other_gap + own_gap) + span / own_gap) * own_gap;
}

/// Flat at each axis's extremes and at most three times either chord, which keeps a span inside
/// the box of its ends: Fritsch and Carlson, "Monotone Piecewise Cubic Interpolation".
Vec3 monotone_slope(const Vec3& span, const Vec3& other) {
    Vec3 slope = (span + other) / 2;
    for (int axis = 0; axis < 3; ++axis) {
        const double limit = span[axis] * other[axis] > 0
                                 ? 3 * std::min(std::abs(span[axis]), std::abs(other[axis]))
                                 : 0;
        slope[axis] = std::clamp(slope[axis], -limit, limit);
    }
    return slope;
}

Vec3 end_slope(const Vec3& span, const Vec3& other, SplineKind kind) {
    switch (kind) {
    case SplineKind::none:
        return span;
    case SplineKind::centripetal:
    case SplineKind::chordal:
        return non_uniform_slope(span, other, kind == SplineKind::centripetal);
    case SplineKind::bezier:
        return monotone_slope(span, other);
    case SplineKind::catmull_rom:
    case SplineKind::bspline:
        break;
    }
    return (span + other) / 2;
}

std::pair<const std::array<Vec3, 4>*, double> find_span(const Spline& spline, double parameter) {
    const auto last = static_cast<double>(spline.spans.size() - 1);
    const double index = std::clamp(std::floor(parameter), 0.0, last);
    return {&spline.spans[static_cast<std::size_t>(index)], saturate(parameter - index)};
}

} // namespace

Spline make_spline(std::span<const Vec3> points, SplineKind kind, double tension, bool closed) {
    const std::size_t count = closed ? points.size() : points.size() - 1;
    // Reflecting the points about an open end repeats the chord there.
    const auto chord = [&](std::size_t index) -> Vec3 {
        return points[(index + 1) % points.size()] - points[index];
    };
    Spline spline;
    spline.spans.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        const Vec3 span = chord(index);
        const Vec3 before = closed || index > 0 ? chord((index + count - 1) % count) : span;
        const Vec3 after = closed || index + 1 < count ? chord((index + 1) % count) : span;
        Vec3 from = points[index];
        Vec3 to = points[(index + 1) % points.size()];
        if (kind == SplineKind::bspline) {
            from += (span - before) / 6;
            to += (after - span) / 6;
        }
        const double reach = (1 - tension) / 3;
        spline.spans.push_back({from, from + end_slope(span, before, kind) * reach,
                                to - end_slope(span, after, kind) * reach, to});
    }
    return spline;
}

Vec3 point_at(const Spline& spline, double parameter) {
    const auto [span, fraction] = find_span(spline, parameter);
    const double rest = 1 - fraction;
    return (*span)[0] * (rest * rest * rest) + (*span)[1] * (3 * rest * rest * fraction) +
           (*span)[2] * (3 * rest * fraction * fraction) +
           (*span)[3] * (fraction * fraction * fraction);
}

Vec3 slope_at(const Spline& spline, double parameter) {
    const auto [span, fraction] = find_span(spline, parameter);
    const double rest = 1 - fraction;
    return ((*span)[1] - (*span)[0]) * (3 * rest * rest) +
           ((*span)[2] - (*span)[1]) * (6 * rest * fraction) +
           ((*span)[3] - (*span)[2]) * (3 * fraction * fraction);
}

std::optional<double> sample_rate(const SmoothOptions& options) {
    return options.rate || !options.spline ? options.rate : default_spline_rate;
}

double value_at_parameter(std::span<const double> values, double parameter) {
    const auto index = static_cast<std::size_t>(parameter);
    if (index + 1 >= values.size()) {
        return values.back();
    }
    return mix(values[index], values[index + 1], parameter - static_cast<double>(index));
}

void detail::check_piece_count(double count) {
    if (!(count <= limits::samples)) {
        fail("{:.0f} pieces is past the limit of {}. Use fewer --subdivisions, a longer "
             "--segment-length or a larger --tolerance",
             count, limits::samples);
    }
}

void detail::divide_by_length(std::vector<double>& parameters, std::span<const double> lengths,
                              double longest) {
    const double start = parameters.back();
    // A span of exactly two pieces must not become three by rounding.
    const double pieces = std::max(1.0, std::ceil(lengths.back() / longest - 1e-6));
    check_piece_count(static_cast<double>(parameters.size()) + pieces);
    for (int piece = 1; piece < pieces; ++piece) {
        const KeyPosition position = locate(lengths, lengths.back() * piece / pieces);
        parameters.push_back(start + (static_cast<double>(position.index) + position.fraction) /
                                         static_cast<double>(lengths.size() - 1));
    }
    parameters.push_back(start + 1);
}

} // namespace trailbake
