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

/// How many links from a held end cannot get out of a capsule, because the end is inside it.
std::size_t buried_links(const Vec3& end, const Capsule& capsule, double link) {
    const double depth = capsule.radius - distance_to_segment(end, capsule.from, capsule.to);
    return depth > 0 ? static_cast<std::size_t>(std::min(depth / link, 1e6)) + 2 : 0;
}

/// Whole links collide, so that a thin capsule cannot slip between two particles.
double leave_capsule(Body& body, const Capsule& capsule, const Surroundings& surroundings) {
    std::vector<Vec3>& points = body.positions;
    const std::size_t links = points.size() - 1;
    const std::size_t spared =
        surroundings.to ? buried_links(*surroundings.to, capsule, body.link) : 0;
    double deepest = 0;
    for (std::size_t index = buried_links(surroundings.from, capsule, body.link);
         index + spared < links; ++index) {
        Vec3& first = points[index];
        Vec3& second = points[index + 1];
        const auto axis_near = [&](double fraction) {
            const Vec3 point = mix(first, second, fraction);
            return mix(capsule.from, capsule.to, nearest_fraction(point, capsule.from, capsule.to));
        };
        const double fraction = nearest_fraction(axis_near(0.5), first, second);
        const Vec3 outward = mix(first, second, fraction) - axis_near(fraction);
        const double depth = capsule.radius - outward.norm();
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
        // Near an end that is held below the ground, the rope rises as fast as it can.
        double floor = std::min(*surroundings.ground,
                                surroundings.from.y() + body.link * static_cast<double>(index));
        if (surroundings.to) {
            floor = std::min(floor,
                             surroundings.to->y() + body.link * static_cast<double>(end - index));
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
