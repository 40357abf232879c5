#include "trailbake/rope/mesh/sweep.h"

namespace trailbake::rope {
namespace {

/// Radians. A spline's tangent stands for the pieces beside it only if it is this near to both.
constexpr double smooth_angle = 0.4;

/// Unit vectors this near differ only by rounding.
constexpr double same_direction = 1e-7;

/// Radians: the turn whose miter is miter_limit long, and a little for rounding.
constexpr double sharpest_miter = 2 * std::numbers::pi / 3 + 1e-6;

/// The stations of a rope that does not move: one at each point, and a fan of them at a corner.
struct Course {
    std::vector<Station> stations;
    std::vector<Vec3> miters; ///< As sweep_profile takes them. Zero for most stations.
};

/// What meets at one point of the path.
struct Corner {
    Vec3 in;
    Vec3 out;
    double before = 0; ///< The length of the piece that arrives.
    double after = 0;
    double turn = 0;
    double radius = 0;
    RopeJoin join = RopeJoin::miter;
};

Corner corner_at(const Polyline& path, std::size_t index, const RopeOptions& options) {
    const std::size_t last = path.points.size() - 1;
    const std::size_t arriving = index > 0 ? index - 1 : options.closed ? last - 1 : 0;
    const std::size_t leaving = index < last ? index : options.closed ? 0 : last - 1;
    const Vec3 in = path.points[arriving + 1] - path.points[arriving];
    const Vec3 out = path.points[leaving + 1] - path.points[leaving];
    return {in.normalized(),
            out.normalized(),
            in.norm(),
            out.norm(),
            angle_between(in, out),
            radius_at(options, path.alongs[index] / path.alongs.back()),
            options.join};
}

/// The spline's tangent at a point of the path, unless it has a corner there.
std::optional<Vec3> smooth_tangent(const Spline& spline, double parameter, bool closed) {
    const auto [in, out] = tangents_at(spline, parameter, closed);
    return !out.isZero() && distance(in, out) < same_direction ? std::optional(out) : std::nullopt;
}

/// Whether either leg curves more tightly than the half-width, within that distance of a corner.
/// Such a curve loses its inner side, and a bevel would leave a notch where that was.
bool beside_tight_curve(const Spline& spline, const Polyline& path, std::size_t index,
                        const RopeOptions& options) {
    const std::size_t pieces = path.points.size() - 1;
    const double radius = corner_at(path, index, options).radius;
    for (const bool forward : {false, true}) {
        std::size_t next = index;
        for (double walked = 0; walked < radius;) {
            next = (next + (forward ? 1 : pieces - 1)) % pieces;
            if (next == index || (next == 0 && !options.closed) ||
                !smooth_tangent(spline, path.parameters[next], options.closed)) {
                break;
            }
            const Corner bend = corner_at(path, next, options);
            if (bend.turn * bend.radius > (bend.before + bend.after) / 2) {
                return true;
            }
            walked += forward ? bend.before : bend.after;
        }
    }
    return false;
}

/// How far a miter reaches along each leg.
double miter_reach(const Corner& corner) {
    return corner.radius * std::tan(corner.turn / 2);
}

/// The pieces in the fan of a round or bevelled join.
int fan_steps(const Corner& corner, const Shape& shape) {
    if (corner.join == RopeJoin::bevel) {
        return corner.turn > sharpest_miter ? 2 : 1;
    }
    // A thin rope's join still looks round, and a huge one's stays affordable.
    constexpr double smallest_step = 0.02;
    constexpr double largest_step = 0.5;
    const double step =
        std::sqrt(8 * shape.smooth.tolerance / std::max(corner.radius, shape.smooth.tolerance));
    return static_cast<int>(std::ceil(corner.turn / std::clamp(step, smallest_step, largest_step)));
}

void add_corner(Course& course, const Station& at, const Corner& corner, const Shape& shape) {
    // A reversal turns about the normal, which keeps a flat rope in its plane.
    const Vec3 axis = perpendicular(corner.in, unit_or(corner.in.cross(corner.out), at.normal));
    const double excess = 1 / std::cos(corner.turn / 2) - 1; // Of a miter, in radii.
    const auto add = [&](double share, double shift, bool mitered) {
        const Vec3 tangent = Eigen::AngleAxisd(corner.turn * share, axis) * corner.in;
        course.stations.push_back({at.position, tangent, at.normal, at.along + shift});
        course.miters.push_back(mitered ? Vec3(axis.cross(tangent) * excess) : Vec3::Zero());
    };
    // A miter that stands out by less than this share of the radius looks like any other join.
    constexpr double unseen_miter = 0.002;
    const bool mitered =
        corner.turn <= sharpest_miter && (corner.join == RopeJoin::miter || excess < unseen_miter);
    if (mitered && miter_reach(corner) < 0.499 * std::min(corner.before, corner.after)) {
        add(0.5, 0, true);
        return;
    }
    // The fan takes a little of the texture from each leg, or it would show one smeared line.
    const double spread = corner.radius * corner.turn / 4;
    const int steps = mitered ? 2 : fan_steps(corner, shape);
    for (int step = 0; step <= steps; ++step) {
        const double share = static_cast<double>(step) / steps;
        const double room = std::min(spread, (share < 0.5 ? corner.before : corner.after) / 3);
        add(share, room * (2 * share - 1), mitered && step == 1);
    }
}

/// A closed course has the whole of its first corner at both ends. Keeps the later half of it at
/// the start and the earlier half at the end, with one station that both share.
void split_first_corner(Course& course, std::size_t count, double length) {
    const auto middle = static_cast<std::ptrdiff_t>(count / 2);
    const auto after = static_cast<std::ptrdiff_t>(count) - 1 - middle;
    const auto keep_between = [&](auto& items) {
        items.erase(items.end() - after, items.end());
        items.erase(items.begin(), items.begin() + middle);
    };
    keep_between(course.stations);
    keep_between(course.miters);
    course.stations.front().along = 0;
    course.stations.back().along = length;
}

Course join_path(const Spline& spline, const Polyline& path, const Pose& pose, const Shape& shape) {
    Course course;
    std::size_t first_count = 0;
    const bool closed = shape.options.closed;
    for (std::size_t index = 0; index < path.points.size(); ++index) {
        // Both ends of a closed rope are one corner, and must be built alike.
        const std::size_t source = closed && index + 1 == path.points.size() ? 0 : index;
        Corner corner = corner_at(path, source, shape.options);
        const std::optional<Vec3> smooth = smooth_tangent(spline, path.parameters[source], closed);
        const Vec3 out = smooth.value_or(corner.out);
        const Station station{path.points[index], out, pose.normal, path.alongs[index]};
        if (smooth && std::max(angle_between(out, corner.in), angle_between(out, corner.out)) <
                          smooth_angle) {
            course.stations.push_back(station);
            course.miters.emplace_back(Vec3::Zero());
        } else {
            // Any corner of a smooth spline stands for a very tight curve.
            if ((smooth && shape.divides_by_tolerance()) ||
                (corner.join == RopeJoin::bevel &&
                 beside_tight_curve(spline, path, source, shape.options))) {
                corner.join = RopeJoin::round;
            }
            add_corner(course, station, corner, shape);
        }
        first_count = index == 0 ? course.stations.size() : first_count;
    }
    if (closed) {
        split_first_corner(course, first_count, path.alongs.back());
    }
    orient(course.stations, pose, shape);
    return course;
}

/// Points a little before and after each sharp corner. A miter is skewed, and without a square
/// ring near it the texture and the shading are skewed along the whole of both legs.
std::vector<double> corner_cuts(const Polyline& path, const Shape& shape) {
    std::vector<double> cuts;
    for (std::size_t index = 0; shape.divides_by_tolerance() && index < path.points.size();
         ++index) {
        const Corner corner = corner_at(path, index, shape.options);
        if (corner.turn < smooth_angle) {
            continue;
        }
        // Past twice its reach, the miter fits in half of the piece that the cut leaves.
        const double inset = 2.1 * std::max(miter_reach(corner), corner.radius / 2);
        if (corner.before > 2.1 * inset) {
            cuts.push_back(path.alongs[index] - inset);
        }
        if (corner.after > 2.1 * inset) {
            cuts.push_back(path.alongs[index] + inset);
        }
    }
    return cuts;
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
        return from.isApprox(to) ? HUGE_VAL : distance_to_segment(actual, from, to);
    };
    return make_polyline(spline, mapped(choose_keys(probes, tolerance, error), &Probe<Vec3>::time));
}

/// Of a sweep that still has one ring for each station, moved by `origin`.
Edges outline_of(const Sweep& sweep, std::span<const Station> stations, const Vec3& origin,
                 const RopeOptions& options) {
    const bool tube = options.profile == RopeProfile::tube;
    Edges outline;
    for (std::size_t index = 0; index < stations.size(); ++index) {
        const std::vector<Vec3>& points = sweep.rings[index].points;
        const Vec3& centre = stations[index].position;
        outline.centre.emplace_back(centre + origin);
        outline.right.emplace_back(points[0] + origin);
        // A tube with an odd number of sides has no column opposite its first.
        const std::size_t opposite = tube ? options.sides / 2 : 1;
        const Vec3 left =
            tube && options.sides % 2 == 1 ? Vec3(centre * 2 - points[0]) : points[opposite];
        outline.left.emplace_back(left + origin);
    }
    return outline;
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
    rope.outline = outline_of(sweep, course.stations, origin, shape.options);
    finish_sweep(sweep, course.stations, shape.options);
    rope.mesh = front_facing_mesh(sweep, origin, shape.options.profile == RopeProfile::tube);

    Transform end = to_transform(course.stations.back());
    const Vec3 tangent = course.stations.back().tangent;
    end.rotation = rotation_between(tangent, unit_or(pose.heading, tangent)) * end.rotation;
    end.translation += origin;
    append_mesh(rope.mesh, transformed(to_matrix(end), shape.pieces.end));
    return rope;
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
        // Links take the place of the swept mesh. Each is a chord of the spline.
        const Ruler ruler = make_ruler(shape, pose, 0);
        rope.mesh =
            posed_mesh(make_rows(shape, ruler, pose, 1, {}), ring_frames(pose, ruler, shape));
        const Spline placed = spline_through(pose, shape);
        rope.error = distance_from_spline(make_polyline(placed, ruler.parameters), placed, shape);
    }
    constexpr double loosening = 1.15;
    Shape looser = shape;
    looser.smooth.subdivisions = 1; // One ring at each point that is kept, and none beside it.
    while (max_triangles && std::cmp_greater(rope.mesh.indices.size() / 3, *max_triangles)) {
        double& tolerance = looser.smooth.tolerance;
        if (linked || !shape.divides_by_tolerance() || tolerance > path.alongs.back()) {
            fail_for_triangles(*max_triangles, rope.mesh.indices.size() / 3);
        }
        tolerance *= loosening;
        rope = swept_rope(local, spline, thinned(path, spline, tolerance), origin, looser);
    }
    return rope;
}

} // namespace trailbake::rope
