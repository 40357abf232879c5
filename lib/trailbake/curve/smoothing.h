#pragma once

#include "trailbake/curve/fit.h"
#include "trailbake/curve/options.h"

#include <array>

namespace trailbake {

/// One cubic for each pair of points, as its four Bezier control points. The parameter runs from
/// 0 to the number of spans, and is i at the start of span i.
struct Spline {
    std::vector<std::array<Vec3, 4>> spans;
};

/// Needs two points or more; neighbours may coincide. An open spline of any kind starts on the
/// first point and ends on the last. A closed one has one more span, back to the first.
/// `tension` shortens the tangents: 0 leaves them, and 1 gives straight lines.
Spline make_spline(std::span<const Vec3> points, SplineKind kind, double tension = 0,
                   bool closed = false);

Vec3 point_at(const Spline& spline, double parameter);

/// The derivative by the parameter. It can be zero.
Vec3 slope_at(const Spline& spline, double parameter);

/// On a clip, a spline without a rate joins samples taken at this one.
constexpr double default_spline_rate = 30;

inline SplineKind spline_kind(const SmoothOptions& options) {
    return options.spline.value_or(SplineKind::centripetal);
}

/// The rate at which a clip is sampled; empty when sampling adapts.
std::optional<double> sample_rate(const SmoothOptions& options);

/// A number given for each point of a spline, such as its time, at any parameter.
double value_at_parameter(std::span<const double> values, double parameter);

namespace detail {

void check_piece_count(double count);

/// `lengths` holds the distance along a span at even steps of its parameter. Appends the
/// parameters that cut it into even pieces no longer than `longest`, its end included.
void divide_by_length(std::vector<double>& parameters, std::span<const double> lengths,
                      double longest);

} // namespace detail

/// The parameters at which to cut a spline of `spans` spans, as `options` asks: rising, and
/// including every whole number. `at(parameter)` gives a type with `mix` and `distance`.
template <class At>
std::vector<double> divide_spline(std::size_t spans, const At& at, const SmoothOptions& options) {
    const bool straight = spline_kind(options) == SplineKind::none;
    detail::check_piece_count(static_cast<double>(spans) * options.subdivisions.value_or(1));
    std::vector<double> parameters{0};
    for (std::size_t index = 0; index < spans; ++index) {
        const auto start = static_cast<double>(index);
        if (options.segment_length) {
            // Chords at this many steps give a cubic's length to about a thousandth.
            constexpr std::size_t steps = 32;
            std::array<double, steps + 1> lengths{};
            auto previous = at(start);
            for (std::size_t step = 1; step <= steps; ++step) {
                const auto next = at(start + static_cast<double>(step) / steps);
                lengths[step] = lengths[step - 1] + distance(previous, next);
                previous = next;
            }
            detail::divide_by_length(parameters, lengths, *options.segment_length);
        } else if (options.subdivisions || straight) {
            const int pieces = options.subdivisions.value_or(1);
            for (int piece = 1; piece <= pieces; ++piece) {
                parameters.push_back(start + static_cast<double>(piece) / pieces);
            }
        } else {
            const std::array<Break, 2> ends{{{0, Mark::required}, {1, Mark::required}}};
            const auto within_span = [&](double fraction) { return at(start + fraction); };
            const auto keys = fit_keys(ends, within_span, options.tolerance, LinearError{}, 1);
            for (std::size_t key = 1; key < keys.size(); ++key) {
                parameters.push_back(start + keys[key].time);
            }
            detail::check_piece_count(static_cast<double>(parameters.size()));
        }
    }
    return parameters;
}

} // namespace trailbake
