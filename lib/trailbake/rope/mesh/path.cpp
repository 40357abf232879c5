#include "trailbake/core/fail.h"
#include "trailbake/rope/mesh/shape.h"
#include "trailbake/skin/strip.h"

namespace trailbake::rope {
namespace {

/// Metres. A shorter piece has no sound direction, and no area once it is written as floats.
constexpr double shortest_piece = 5e-7;

/// A bend this many times smaller than the tolerance is left to a join.
constexpr double tightest_bend = 16;

double centre_sag(const Spline& spline, double from, double to) {
    const int steps = 12 * static_cast<int>(std::ceil(to - from));
    const Vec3 start = point_at(spline, from);
    const Vec3 end = point_at(spline, to);
    double worst = 0;
    for (int step = 1; step < steps; ++step) {
        const Vec3 point = point_at(spline, mix(from, to, 1.0 * step / steps));
        worst = std::max(worst, distance_to_segment(point, start, end));
    }
    return worst;
}

/// Radians from the chord to the spline at its start, plus those at its end.
double turn_between(const Spline& spline, double from, double to) {
    const Vec3 chord = point_at(spline, to) - point_at(spline, from);
    return angle_between(tangents_at(spline, from)[1], chord) +
           angle_between(chord, tangents_at(spline, to)[0]);
}

/// Appends parameters up to `to`. A turn moves the outer edge farther than the centre line, so a
/// wide rope needs more rings than its centre line does.
void refine_piece(std::vector<double>& parameters, const Spline& spline, double to,
                  const Shape& shape) {
    // Radians. Even on a thread of a rope, a larger turn shows in the shading.
    constexpr double largest_turn = 0.5;
    const double from = parameters.back();
    const double tolerance = shape.smooth.tolerance;
    const Vec3 chord = point_at(spline, to) - point_at(spline, from);
    const double turn = turn_between(spline, from, to);
    const double sag = centre_sag(spline, from, to);
    const double edge_sag = sag + largest_radius(shape.options) * turn * turn / 8;
    const double excess = std::max(std::sqrt(edge_sag / tolerance), turn / largest_turn);
    if (excess <= 1 || std::max(chord.norm(), sag) < tolerance / tightest_bend) {
        parameters.push_back(to);
        detail::check_piece_count(static_cast<double>(parameters.size()));
        return;
    }
    // Three pieces where three will do; otherwise halves, which can each find their own count.
    const int pieces = excess > 2 && excess < 2.9 ? 3 : 2;
    for (int piece = 1; piece <= pieces; ++piece) {
        refine_piece(parameters, spline, piece == pieces ? to : mix(from, to, 1.0 * piece / pieces),
                     shape);
    }
}

} // namespace

Spline spline_through(const Pose& pose, const Shape& shape) {
    return make_spline(pose.points, spline_kind(shape.smooth), shape.smooth.tension,
                       shape.options.closed);
}

double radius_at(const RopeOptions& options, double share) {
    return options.width * value_at(options.width_curve, share) / 2;
}

double largest_radius(const RopeOptions& options) {
    return options.width * largest_value(options.width_curve) / 2;
}

double distance_from_spline(const Polyline& path, const Spline& spline, const Shape& shape) {
    double worst = 0;
    for (std::size_t index = 1; index < path.points.size(); ++index) {
        const double from = path.parameters[index - 1];
        const double to = path.parameters[index];
        double sag = centre_sag(spline, from, to);
        if (distance(point_at(spline, from), point_at(spline, to)) >=
            shape.smooth.tolerance / tightest_bend) {
            // The outer edge is cut by a chord or passed by a miter, which is at most twice as
            // long.
            const double half_turn = turn_between(spline, from, to) / 2;
            sag += largest_radius(shape.options) * (1 / std::max(std::cos(half_turn), 0.5) - 1);
        }
        worst = std::max(worst, sag);
    }
    return worst;
}

Polyline make_polyline(const Spline& spline, std::span<const double> parameters) {
    Polyline path;
    for (const double parameter : parameters) {
        const Vec3 point = point_at(spline, parameter);
        if (path.points.empty() || distance(path.points.back(), point) > shortest_piece) {
            path.parameters.push_back(parameter);
            path.points.push_back(point);
        }
    }
    if (path.points.size() < 2) {
        fail("the rope has no length: all its points are in one place");
    }
    path.parameters.back() = parameters.back();
    path.points.back() = point_at(spline, parameters.back());
    path.alongs = arc_lengths(path.points);
    return path;
}

Polyline divide_path(const Spline& spline, const Shape& shape) {
    if (!shape.divides_by_tolerance()) {
        const auto at = [&](double parameter) { return point_at(spline, parameter); };
        return make_polyline(spline, divide_spline(spline.spans.size(), at, shape.smooth));
    }
    std::vector<double> parameters{0};
    for (std::size_t span = 0; span < spline.spans.size(); ++span) {
        refine_piece(parameters, spline, static_cast<double>(span + 1), shape);
    }
    return make_polyline(spline, parameters);
}

Polyline cut_at(const Polyline& path, std::vector<double> alongs) {
    std::ranges::sort(alongs);
    Polyline result;
    const auto add = [&](std::size_t from, std::size_t to, double fraction) {
        result.parameters.push_back(mix(path.parameters[from], path.parameters[to], fraction));
        result.points.push_back(mix(path.points[from], path.points[to], fraction));
        result.alongs.push_back(mix(path.alongs[from], path.alongs[to], fraction));
    };
    add(0, 0, 0);
    auto cut = alongs.begin();
    for (std::size_t index = 1; index < path.points.size(); ++index) {
        const Span piece{path.alongs[index - 1], path.alongs[index]};
        for (; cut != alongs.end() && *cut < piece.to - shortest_piece; ++cut) {
            if (*cut > result.alongs.back() + shortest_piece) {
                add(index - 1, index, (*cut - piece.from) / piece.length());
            }
        }
        add(index, index, 0);
    }
    return result;
}

std::vector<double> style_cuts(const RopeOptions& options, double length) {
    std::vector<double> shares = options.gradient.keys;
    if (!is_constant(options.width_curve)) {
        append(shares, options.width_curve.keys);
    }
    // Colours mix in sRGB and vertex colours do not, so a gradient needs rings between its keys.
    constexpr int gradient_pieces = 16;
    if (is_graded(options.gradient) || options.width_curve.easing != Easing::linear) {
        append(shares, even_places(gradient_pieces + 1));
    }
    return mapped(shares, [&](double share) { return share * length; });
}

void orient(std::span<Station> stations, const Pose& pose, const Shape& shape) {
    if (faces(shape.options)) {
        face_toward(stations, pose.normal, pose.facing,
                    std::max(shape.twist_length, 2 * largest_radius(shape.options)));
    } else {
        minimise_rotation(stations, pose.normal);
    }
    if (shape.options.closed && stations.back().along > 0) {
        close_twist(stations);
    }
}

} // namespace trailbake::rope
