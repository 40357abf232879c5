#include "trailbake/rope/bend.h"

#include "trailbake/rope/joins.h"

namespace trailbake::rope {
namespace {

/// The share of its length that the inner side of a step may lose. At 1 its rings would touch.
constexpr double inner_loss = 0.7;

/// Radians. Half way between two frames that lean this far apart, a skin is a tenth too thin.
constexpr double most_blended_lean = 0.45;

/// Radians: the lean of the longest miter.
constexpr double most_lean = 1.05;

/// A turn is eased to this share of its limit, so that a few passes bring all within theirs.
constexpr double eased_share = 0.99;

/// A line as straight steps, from each ring to the next.
struct Steps {
    std::vector<Vec3> headings; ///< Of unit length.
    std::vector<double> lengths;
    /// Radians: how far from square a ring at either end may stand. Within this, the two rings of
    /// a step cannot cross, so a turn between steps may be as sharp as their two leans together.
    std::vector<double> leans;
};

bool has_corners(const Shape& shape) {
    return spline_kind(shape.smooth) == SplineKind::none;
}

Steps steps_of(const std::vector<Vec3>& points, const Shape& shape, bool blended) {
    const double radius = largest_radius(shape.options);
    Steps steps;
    for (std::size_t index = 1; index < points.size(); ++index) {
        steps.headings.push_back(unit_or(points[index] - points[index - 1], Vec3::UnitY()));
        steps.lengths.push_back(distance(points[index - 1], points[index]));
        steps.leans.push_back(std::min(std::atan(inner_loss * steps.lengths.back() / 2 / radius),
                                       blended ? most_blended_lean : most_lean));
    }
    return steps;
}

/// For each step and the next, the most that their headings may differ, as a chord of the unit
/// circle. On a closed rope the first step follows the last.
std::vector<double> turn_limits(const Steps& steps, const Shape& shape) {
    std::vector<double> limits(steps.leans.size() - (shape.options.closed ? 0 : 1));
    for (std::size_t index = 0; index < limits.size(); ++index) {
        const double before = steps.leans[index];
        const double after = steps.leans[(index + 1) % steps.leans.size()];
        // A miter leans alike on both sides.
        limits[index] =
            2 * std::sin(has_corners(shape) ? std::min(before, after) : (before + after) / 2);
    }
    return limits;
}

/// Turns neighbours toward each other until they are just within their limit. Returns the largest
/// share of its limit that any of those had, or 0 if none had to turn.
double spread_turns(std::vector<Vec3>& headings, const std::vector<double>& limits,
                    const Vec3& normal) {
    double worst = 0;
    for (std::size_t index = 0; index < limits.size(); ++index) {
        Vec3& before = headings[index];
        Vec3& after = headings[(index + 1) % headings.size()];
        const double limit = limits[index] * eased_share;
        if ((after - before).squaredNorm() > limit * limit) {
            worst = std::max(worst, distance(before, after) / limits[index]);
            // A reversal opens about the normal, which keeps a flat rope in its plane.
            const Vec3 apart = (after - before).normalized();
            const Vec3 middle = unit_or(before + after, perpendicular(apart, normal).cross(apart)) *
                                std::sqrt(1 - limit * limit / 4);
            before = middle - apart * (limit / 2);
            after = middle + apart * (limit / 2);
        }
    }
    return worst;
}

/// One Newton step toward the least turning that makes the steps add up to `span`. Returns by how
/// much they missed it before, as a share of their length.
double aim_steps(Steps& steps, const Vec3& span) {
    // No turn moves the end of a straight line along it, so the step is damped.
    constexpr double damping = 0.05;
    Vec3 miss = span;
    Mat3 give = Mat3::Zero();
    double length = 0;
    for (std::size_t index = 0; index < steps.lengths.size(); ++index) {
        const Vec3& heading = steps.headings[index];
        miss -= heading * steps.lengths[index];
        give -= heading * heading.transpose() * steps.lengths[index];
        length += steps.lengths[index];
    }
    const Vec3 pull = (give + Mat3::Identity() * (length * (1 + damping))).inverse() * miss;
    for (Vec3& heading : steps.headings) {
        heading = (heading + pull - heading * heading.dot(pull)).normalized();
    }
    return miss.norm() / length;
}

/// Only the steps' headings change, so the rope keeps its length.
void ease_bends(std::vector<Vec3>& points, Steps& steps, const Pose& pose, const Shape& shape,
                bool pinned) {
    constexpr int most_passes = 2000;
    constexpr double near_end = 1e-4; // Of the length.
    const std::vector<double> limits = turn_limits(steps, shape);
    const std::vector<double> alongs = arc_lengths(points);
    if (alongs.back() == 0 || spread_turns(steps.headings, limits, pose.normal) == 0) {
        return;
    }
    const Vec3 end = points.back();
    for (int pass = 0; pass < most_passes; ++pass) {
        const double miss = pinned ? aim_steps(steps, end - points.front()) : 0;
        if (spread_turns(steps.headings, limits, pose.normal) <= 1 && miss < near_end) {
            break;
        }
    }
    for (std::size_t index = 1; index < points.size(); ++index) {
        points[index] = points[index - 1] + steps.headings[index - 1] * steps.lengths[index - 1];
    }
    // A rope that is too thick to bend to its end has to be sheared the rest of the way.
    const Vec3 miss = end - points.back();
    for (std::size_t index = 1; pinned && index < points.size(); ++index) {
        points[index] += miss * (alongs[index] / alongs.back());
    }
}

/// Along the circle through a point and its neighbours, as far as the leans allow. At a corner it
/// is half way through the turn.
Vec3 tangent_between(const Steps& steps, std::size_t before, std::size_t after,
                     const Shape& shape) {
    const Vec3& in = steps.headings[before];
    const double turn = angle_between(in, steps.headings[after]);
    const double both = steps.lengths[before] + steps.lengths[after];
    const double share = has_corners(shape) || both == 0 ? 0.5 : steps.lengths[before] / both;
    const double lean =
        std::min(std::max(turn * share, turn - steps.leans[after]), steps.leans[before]);
    return in * std::cos(lean) + perpendicular(in, steps.headings[after] - in) * std::sin(lean);
}

std::vector<Vec3> ring_tangents(const Steps& steps, const Shape& shape) {
    const std::size_t last = steps.headings.size();
    std::vector<Vec3> tangents = steps.headings;
    tangents.push_back(steps.headings.back());
    if (!shape.options.link.empty()) {
        return tangents; // A link aims at the next.
    }
    for (std::size_t index = 1; index < last; ++index) {
        tangents[index] = tangent_between(steps, index - 1, index, shape);
    }
    if (shape.options.closed) {
        tangents.front() = tangents.back() = tangent_between(steps, last - 1, 0, shape);
    }
    return tangents;
}

} // namespace

std::vector<Transform> bent_frames(const Pose& pose, std::span<const double> parameters,
                                   const Shape& shape, bool blended, bool pinned) {
    const Spline spline = spline_through(pose, shape);
    // Rings that are in one place share a frame.
    constexpr double same_place = 1e-6;
    std::vector<Vec3> points;
    std::vector<std::size_t> places;
    places.reserve(parameters.size());
    for (const double parameter : parameters) {
        const Vec3 point = point_at(spline, parameter);
        if (points.empty() || distance(points.back(), point) > same_place) {
            points.push_back(point);
        }
        places.push_back(points.size() - 1);
    }
    if (points.size() == 1) {
        points.push_back(Vec3(points.front()));
    }
    Steps steps = steps_of(points, shape, blended);
    if (shape.options.link.empty()) {
        ease_bends(points, steps, pose, shape, pinned);
    }
    const std::vector<Vec3> tangents = ring_tangents(steps, shape);
    const std::vector<double> alongs = arc_lengths(points);
    std::vector<Station> stations(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        stations[index] = {points[index], tangents[index], Vec3::UnitZ(), alongs[index]};
    }
    orient(stations, pose, shape);
    std::vector<Transform> frames;
    frames.reserve(places.size());
    for (const std::size_t place : places) {
        const Vec3& leg = steps.headings[std::min(place, steps.headings.size() - 1)];
        frames.push_back(to_transform(stations[place]));
        frames.back().scale *= miter_scale(leg, tangents[place], shape);
    }
    return frames;
}

void shrink_frames(std::span<Transform> frames, double size) {
    const Vec3 start = frames.front().translation;
    for (Transform& frame : frames) {
        frame.translation = mix(start, frame.translation, size);
        frame.scale *= size;
    }
}

double miter_scale(const Vec3& leg, const Vec3& tangent, const Shape& shape) {
    const bool mitered = shape.faces && has_corners(shape) && shape.options.link.empty() &&
                         shape.options.profile == RopeProfile::ribbon && !leg.isZero();
    return mitered ? 1 / std::max(leg.dot(tangent), 1 / miter_limit) : 1;
}

} // namespace trailbake::rope
