#include "trailbake/rope/bend.h"

#include "trailbake/rope/joins.h"

namespace trailbake::rope {
namespace {

/// The share of its length that the inner side of a bend may lose. At 1 the rings would touch.
constexpr double inner_loss = 0.7;

/// Radians. Half way between two frames this far apart, a skin is a tenth too thin.
constexpr double sharpest_blend = 0.9;

/// Radians: the turn of the longest miter.
constexpr double sharpest_corner = 2.1;

/// A line as steps: each has a direction of unit length, and a length.
struct Steps {
    std::vector<Vec3> headings;
    std::vector<double> lengths;
};

Steps steps_of(const std::vector<Vec3>& points) {
    Steps steps;
    Vec3 heading = unit_or(points.back() - points.front(), Vec3::UnitY());
    for (std::size_t index = 1; index < points.size(); ++index) {
        heading = unit_or(points[index] - points[index - 1], heading);
        steps.headings.push_back(heading);
        steps.lengths.push_back(distance(points[index - 1], points[index]));
    }
    return steps;
}

bool has_corners(const Shape& shape) {
    return spline_kind(shape.smooth) == SplineKind::none;
}

/// For each pair of steps, the most that their headings may differ, as a chord of the unit circle.
std::vector<double> turn_limits(const Steps& steps, const Shape& shape, bool blended) {
    const double radius = largest_radius(shape.options);
    const double sharpest = 2 * std::sin((blended ? sharpest_blend : sharpest_corner) / 2);
    std::vector<double> limits(steps.lengths.size() - 1);
    for (std::size_t index = 0; index < limits.size(); ++index) {
        const double before = steps.lengths[index];
        const double after = steps.lengths[index + 1];
        const double room = has_corners(shape) ? std::min(before, after) : (before + after) / 2;
        const double tangent = inner_loss * room / 2 / radius; // Of half the turn.
        limits[index] = std::min(2 * tangent / std::sqrt(1 + tangent * tangent), sharpest);
    }
    return limits;
}

/// Turns neighbours toward each other until all hold their limits. Says whether any had to.
bool spread_turns(std::vector<Vec3>& headings, const std::vector<double>& limits,
                  const Vec3& normal) {
    constexpr int most_passes = 400;
    constexpr double near_enough = 1.01;
    bool turned = false;
    bool unsettled = true;
    for (int pass = 0; pass < most_passes && unsettled; ++pass) {
        unsettled = false;
        for (std::size_t index = 0; index < limits.size(); ++index) {
            Vec3& before = headings[index];
            Vec3& after = headings[index + 1];
            const double limit = limits[index];
            const double squared = (after - before).squaredNorm();
            if (squared <= limit * limit) {
                continue;
            }
            turned = true;
            unsettled = unsettled || squared > limit * limit * near_enough;
            // A reversal opens about the normal, which keeps a flat rope in its plane.
            const Vec3 apart = (after - before).normalized();
            const Vec3 middle = unit_or(before + after, perpendicular(apart, normal).cross(apart)) *
                                std::sqrt(1 - limit * limit / 4);
            before = middle - apart * (limit / 2);
            after = middle + apart * (limit / 2);
        }
    }
    return turned;
}

void ease_bends(std::vector<Vec3>& points, const Pose& pose, const Shape& shape, bool blended,
                bool pinned) {
    // Taking the far end back to its place tightens the bends a little, so they are eased again.
    constexpr int pinned_rounds = 6;
    const Vec3 end = points.back();
    for (int round = 0; round < (pinned ? pinned_rounds : 1); ++round) {
        Steps steps = steps_of(points);
        if (!spread_turns(steps.headings, turn_limits(steps, shape, blended), pose.normal)) {
            return;
        }
        for (std::size_t index = 1; index < points.size(); ++index) {
            points[index] =
                points[index - 1] + steps.headings[index - 1] * steps.lengths[index - 1];
        }
        const std::vector<double> alongs = arc_lengths(points);
        const Vec3 miss = end - points.back();
        for (std::size_t index = 1; pinned && index < points.size(); ++index) {
            points[index] += miss * (alongs[index] / alongs.back());
        }
    }
}

/// Along the circle through a point and its neighbours; at a corner, half way through the turn.
Vec3 tangent_between(const Steps& steps, std::size_t before, std::size_t after,
                     const Shape& shape) {
    const double both = steps.lengths[before] + steps.lengths[after];
    const double share = has_corners(shape) || both == 0 ? 0.5 : steps.lengths[before] / both;
    return unit_or(mix(steps.headings[before], steps.headings[after], share),
                   steps.headings[after]);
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
    std::vector<Vec3> points(parameters.size());
    std::ranges::transform(parameters, points.begin(),
                           [&](double parameter) { return point_at(spline, parameter); });
    if (shape.options.link.empty()) {
        ease_bends(points, pose, shape, blended, pinned);
    }
    const Steps steps = steps_of(points);
    const std::vector<Vec3> tangents = ring_tangents(steps, shape);
    const std::vector<double> alongs = arc_lengths(points);
    std::vector<Station> stations(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        stations[index] = {points[index], tangents[index], Vec3::UnitZ(), alongs[index]};
    }
    orient(stations, pose, shape);
    std::vector<Transform> frames(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        frames[index] = to_transform(stations[index]);
        const std::size_t step = std::min(index, steps.headings.size() - 1);
        frames[index].scale *= miter_scale(steps.headings[step], tangents[index], shape);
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
