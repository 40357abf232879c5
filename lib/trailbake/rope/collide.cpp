#include "trailbake/rope/collide.h"

#include "trailbake/curve/frames.h"

namespace trailbake::rope {
namespace {

/// A rope that lands exactly on end would stand. Each push leans this much, so that it falls.
constexpr double lean = 1e-3;

double nearest_fraction(const Vec3& point, const Vec3& from, const Vec3& to) {
    const double squared_length = (to - from).squaredNorm();
    return squared_length > 0 ? saturate((point - from).dot(to - from) / squared_length) : 0;
}

/// Of a link's length: how fast a rope climbs out of what its end is held in. At half of the most
/// that it could, it has room to sway, and the lengths and the contacts never contradict.
constexpr double climb = 0.5;

/// Whole links collide, so that a thin capsule cannot slip between two particles.
double leave_capsule(Body& body, const Capsule& capsule, const Surroundings& surroundings) {
    std::vector<Vec3>& points = body.positions;
    const std::size_t links = points.size() - 1;
    const auto clearance = [&](const Vec3& end) {
        return distance_to_segment(end, capsule.from, capsule.to);
    };
    const double at_start = clearance(surroundings.from);
    const double at_end = surroundings.to ? clearance(*surroundings.to) : capsule.radius;
    double deepest = 0;
    for (std::size_t index = 0; index < links; ++index) {
        const double radius =
            std::min({capsule.radius, at_start + climb * body.link * static_cast<double>(index),
                      at_end + climb * body.link * static_cast<double>(links - 1 - index)});
        Vec3& first = points[index];
        Vec3& second = points[index + 1];
        const auto axis_near = [&](double fraction) {
            const Vec3 point = mix(first, second, fraction);
            return mix(capsule.from, capsule.to, nearest_fraction(point, capsule.from, capsule.to));
        };
        const double fraction = nearest_fraction(axis_near(0.5), first, second);
        const Vec3 outward = mix(first, second, fraction) - axis_near(fraction);
        const double depth = radius - outward.norm();
        if (depth <= 0) {
            continue;
        }
        const double first_share = index == 0 ? 0 : 1 - fraction;
        const double second_share = surroundings.to && index + 1 == links ? 0 : fraction;
        // A free link's shares have squares that sum to a half or more.
        const double give = std::max(first_share * first_share + second_share * second_share, 0.5);
        const Vec3 along = unit_or(second - first, Vec3::UnitY());
        const Vec3 push = perpendicular(along, outward) * (depth / give);
        first += push * first_share;
        second += push * second_share;
        deepest = std::max(deepest, depth);
    }
    return deepest;
}

double leave_ground(Body& body, const std::vector<Vec3>& before, const Surroundings& surroundings) {
    const std::size_t end = body.positions.size() - (surroundings.to ? 1 : 0);
    double deepest = 0;
    for (std::size_t index = 1; index < end; ++index) {
        Vec3& point = body.positions[index];
        double floor =
            std::min(*surroundings.ground,
                     surroundings.from.y() + climb * body.link * static_cast<double>(index));
        if (surroundings.to) {
            floor = std::min(floor, surroundings.to->y() +
                                        climb * body.link * static_cast<double>(end - index));
        }
        const double depth = floor - point.y();
        if (depth <= 0) {
            continue;
        }
        const Vec3 slide = (point - before[index]).cwiseProduct(Vec3(1, 0, 1));
        point -=
            unit_or(slide, Vec3::Zero()) * std::min(slide.norm(), surroundings.friction * depth);
        const double steepness = std::abs(point.y() - body.positions[index - 1].y()) / body.link;
        point += Vec3(lean * steepness, 1, lean * steepness) * depth;
        deepest = std::max(deepest, depth);
    }
    return deepest;
}

} // namespace

double collide(Body& body, const std::vector<Vec3>& before, const Surroundings& surroundings) {
    double deepest = 0;
    for (const Capsule& capsule : surroundings.capsules) {
        deepest = std::max(deepest, leave_capsule(body, capsule, surroundings));
    }
    if (surroundings.ground) {
        deepest = std::max(deepest, leave_ground(body, before, surroundings));
    }
    return deepest;
}

} // namespace trailbake::rope
