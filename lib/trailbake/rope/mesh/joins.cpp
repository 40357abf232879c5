#include "trailbake/rope/mesh/rows.h"

namespace trailbake::rope {
namespace {

/// Radians. A spline's tangent stands for the pieces beside it only if it is this near to both.
constexpr double smooth_angle = 0.4;

/// Unit vectors this near differ only by rounding.
constexpr double same_direction = 1e-7;

/// Radians: the turn whose miter is miter_limit long, and a little for rounding.
constexpr double sharpest_miter = 2 * std::numbers::pi / 3 + 1e-6;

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

/// The miter of a ring that halves a turn about `axis`.
Vec3 miter_of(const Vec3& tangent, const Vec3& axis, double turn) {
    return axis.cross(tangent) * (1 / std::cos(turn / 2) - 1);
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

void add_corner(Course& course, const Station& at, const Corner& corner, const Vec3& normal,
                const Shape& shape) {
    // A reversal turns about the normal, which keeps a flat rope in its plane.
    const Vec3 axis = perpendicular(corner.in, unit_or(corner.in.cross(corner.out), normal));
    const auto add = [&](double share, double shift, bool mitered) {
        const Vec3 tangent = Eigen::AngleAxisd(corner.turn * share, axis) * corner.in;
        course.stations.push_back({at.position, tangent, normal, at.along + shift});
        course.miters.push_back(mitered ? miter_of(tangent, axis, corner.turn) : Vec3::Zero());
    };
    // A miter that stands out by less than this share of the radius looks like any other join.
    constexpr double unseen_miter = 0.002;
    const bool mitered =
        corner.turn <= sharpest_miter &&
        (corner.join == RopeJoin::miter || 1 / std::cos(corner.turn / 2) - 1 < unseen_miter);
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

} // namespace

Course join_path(const Spline& spline, const Polyline& path, const Pose& pose, const Shape& shape) {
    const Vec3& normal = pose.normal;
    Course course;
    std::size_t first_count = 0;
    const bool closed = shape.options.closed;
    for (std::size_t index = 0; index < path.points.size(); ++index) {
        // Both ends of a closed rope are one corner, and must be built alike.
        const std::size_t source = closed && index + 1 == path.points.size() ? 0 : index;
        Corner corner = corner_at(path, source, shape.options);
        const std::optional<Vec3> smooth = smooth_tangent(spline, path.parameters[source], closed);
        const Vec3 out = smooth.value_or(corner.out);
        const Station station{path.points[index], out, normal, path.alongs[index]};
        if (smooth && divides_by_tolerance(shape.smooth)) {
            corner.join = RopeJoin::round; // Any corner here stands for a very tight curve.
        }
        if (smooth && std::max(angle_between(out, corner.in), angle_between(out, corner.out)) <
                          smooth_angle) {
            course.stations.push_back(station);
            course.miters.emplace_back(Vec3::Zero());
        } else {
            if (corner.join == RopeJoin::bevel &&
                beside_tight_curve(spline, path, source, shape.options)) {
                corner.join = RopeJoin::round;
            }
            add_corner(course, station, corner, normal, shape);
        }
        first_count = index == 0 ? course.stations.size() : first_count;
    }
    if (closed) {
        split_first_corner(course, first_count, path.alongs.back());
    }
    orient(course.stations, pose, shape);
    return course;
}

std::vector<double> corner_cuts(const Polyline& path, const Shape& shape) {
    const RopeOptions& options = shape.options;
    std::vector<double> cuts;
    for (std::size_t index = 0; divides_by_tolerance(shape.smooth) && index < path.points.size();
         ++index) {
        const Corner corner = corner_at(path, index, options);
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

} // namespace trailbake::rope
