#include "trailbake/rope/mesh/still.h"

#include "trailbake/rope/mesh/rows.h"

#include <limits>

namespace trailbake::rope {
namespace {

/// A chord and the curve that it spans have the same ends, so this bounds the distance both ways.
double distance_from_spline(const Polyline& path, const Spline& spline, const Shape& shape) {
    double worst = 0;
    for (std::size_t index = 1; index < path.points.size(); ++index) {
        worst = std::max(
            worst, sag_between(spline, path.parameters[index - 1], path.parameters[index], shape));
    }
    return worst;
}

/// How far an edge is, between two rings, from where the width curve has it.
double width_error(const Polyline& path, const RopeOptions& options) {
    double worst = 0;
    for (std::size_t index = 1; index < path.points.size(); ++index) {
        const auto radius = [&](double fraction) {
            return radius_at(options, mix(path.alongs[index - 1], path.alongs[index], fraction) /
                                          path.alongs.back());
        };
        for (const double fraction : {0.25, 0.5, 0.75}) {
            worst =
                std::max(worst, std::abs(radius(fraction) - mix(radius(0), radius(1), fraction)));
        }
    }
    return worst;
}

/// Leaves out the points, even the user's own, that straight lines pass within `tolerance`.
Polyline thinned(const Polyline& path, const Spline& spline, double tolerance) {
    const auto probes = tabulate(path.points.size(), [&](std::size_t index) {
        return Probe<Vec3>{path.parameters[index], path.points[index]};
    });
    const auto error = [](const Vec3& from, const Vec3& to, double, const Vec3& actual) {
        // The two ends of a closed rope are no chord.
        return from.isApprox(to) ? std::numeric_limits<double>::infinity()
                                 : distance_to_segment(actual, from, to);
    };
    return make_polyline(spline, mapped(choose_keys(probes, tolerance, error), &Probe<Vec3>::time));
}

/// `pose` and `spline` are relative to `origin`.
StillRope swept_rope(const Pose& pose, const Spline& spline, Polyline path, const Vec3& origin,
                     const Shape& shape) {
    StillRope rope{.length = path.alongs.back(),
                   .error = distance_from_spline(path, spline, shape)};
    path = cut_at(path, corner_cuts(path, shape));
    path = cut_at(path, style_cuts(shape.options, rope.length));
    rope.error += width_error(path, shape.options);

    const Course course = join_path(spline, path, pose, shape);
    Sweep sweep = sweep_profile(course.stations, course.miters, shape);
    trim_loops(sweep, course.stations, shape.options.closed);
    rope.outline = outline_of(sweep, course.stations, shape.options);
    finish_sweep(sweep, course.stations.front(), course.stations.back(), shape);
    rope.mesh = front_facing_mesh(sweep, origin, shape.options.profile == RopeProfile::tube);

    Transform end = to_transform(course.stations.back());
    const Vec3 tangent = course.stations.back().tangent;
    end.rotation = rotation_between(tangent, unit_or(pose.heading, tangent)) * end.rotation;
    end.translation += origin;
    append_mesh(rope.mesh, transformed(to_matrix(end), shape.pieces.end));
    for (std::vector<Vec3>* line :
         {&rope.outline.centre, &rope.outline.left, &rope.outline.right}) {
        for (Vec3& point : *line) {
            point += origin;
        }
    }
    return rope;
}

/// Puts links in place of the swept mesh. Each is a chord of the spline.
void link_rope(StillRope& rope, const Pose& pose, const Shape& shape) {
    const Ruler ruler = make_ruler(shape, pose, 0);
    rope.mesh = posed_mesh(make_rows(shape, ruler, pose, 1, {}), ring_frames(pose, ruler, shape));
    const Spline spline = spline_through(pose, shape);
    rope.error = distance_from_spline(make_polyline(spline, ruler.parameters), spline, shape);
}

} // namespace

StillRope still_rope(const Pose& pose, const Shape& shape, std::optional<int> max_triangles) {
    // Built around its first point, a rope is the same wherever it stands.
    const Vec3 origin = pose.points.front();
    const Pose local = transformed(to_matrix({-origin}), pose);
    const Spline spline = spline_through(local, shape);
    const Polyline path = divide_path(spline, shape);
    StillRope rope = swept_rope(local, spline, path, origin, shape);
    const bool linked = !shape.options.link.empty();
    if (linked) {
        link_rope(rope, pose, shape);
    }
    constexpr double loosening = 1.15;
    Shape looser = shape;
    looser.smooth.subdivisions = 1; // One ring at each point that is kept, and none beside it.
    while (max_triangles &&
           rope.mesh.indices.size() / 3 > static_cast<std::size_t>(*max_triangles)) {
        double& tolerance = looser.smooth.tolerance;
        if (linked || !divides_by_tolerance(shape.smooth) || tolerance > path.alongs.back()) {
            fail_for_triangles(*max_triangles, rope.mesh.indices.size() / 3);
        }
        tolerance *= loosening;
        rope = swept_rope(local, spline, thinned(path, spline, tolerance), origin, looser);
    }
    return rope;
}

} // namespace trailbake::rope
