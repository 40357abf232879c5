#include "trailbake/curve/frames.h"
#include "trailbake/rope/solver.h"

namespace trailbake::rope {
namespace {

/// The product of two complex numbers, which adds their angles.
Vec2 turned(const Vec2& first, const Vec2& second) {
    return {first.x() * second.x() - first.y() * second.y(),
            first.x() * second.y() + first.y() * second.x()};
}

Vec2 turned_times(Vec2 turn, std::size_t count) {
    Vec2 whole = Vec2::UnitX();
    for (; count > 0; count /= 2) {
        whole = count % 2 == 1 ? turned(whole, turn) : whole;
        turn = turned(turn, turn);
    }
    return whole;
}

/// The cosine and sine of half the angle a between the links of an arc. Its n links span
/// sin(n a / 2) / sin(a / 2) of their own length, which is to be `reach`.
Vec2 half_bend(std::size_t links, double reach) {
    constexpr int halvings = 52;
    // The unknown is tan(a / 4). At the upper bound the arc is already more than a whole circle.
    double low = 0;
    double high = 2.1 / static_cast<double>(links);
    Vec2 turn;
    for (int halving = 0; halving < halvings; ++halving) {
        const double middle = (low + high) / 2;
        turn = Vec2(1 - middle * middle, 2 * middle) / (1 + middle * middle);
        (turned_times(turn, links).y() > reach * turn.y() ? low : high) = middle;
    }
    return turn;
}

/// The arc keeps to the side it was on, so it does not flip when its ends pass over each other.
void lay_arc(Body& body, const Vec3& from, const Vec3& to, const Vec3& down) {
    std::vector<Vec3>& points = body.positions;
    const std::size_t links = points.size() - 1;
    const Vec3 bulge =
        unit_or(points[links / 2] + points[(links + 1) / 2] - points.front() - points.back(), down);
    const Vec3 forward = unit_or(to - from, perpendicular(bulge, Vec3::UnitX()));
    const Vec3 side = perpendicular(forward, bulge);

    const Vec2 half = half_bend(links, distance(from, to) / body.link);
    const Vec2 bend = turned(half, half).cwiseProduct(Vec2(1, -1));
    Vec2 heading = turned_times(half, links - 1);
    points.front() = from;
    for (std::size_t index = 1; index < links; ++index) {
        points[index] =
            points[index - 1] + (forward * heading.x() + side * heading.y()) * body.link;
        heading = turned(heading, bend);
    }
    points.back() = to;
}

} // namespace

Vec3 downward(const HangOptions& options) {
    return unit_or(options.gravity, -Vec3::UnitY());
}

bool pull_straight(Body& body, const Surroundings& surroundings) {
    const auto links = static_cast<double>(body.positions.size() - 1);
    // With less slack the sag is under a thousandth of the length, or the slack is only rounding.
    const double least_slack = std::max(1e-6 * surroundings.length, 2e-7);
    if (!surroundings.to ||
        distance(surroundings.from, *surroundings.to) < surroundings.length - least_slack) {
        return false;
    }
    for (std::size_t index = 0; index < body.positions.size(); ++index) {
        body.positions[index] =
            mix(surroundings.from, *surroundings.to, static_cast<double>(index) / links);
    }
    return true;
}

Body settle_ik(const HangOptions& options, const Surroundings& surroundings) {
    const auto count = static_cast<std::size_t>(options.links) + 1;
    Body body{std::vector(count, surroundings.from), std::vector<Vec3>(count, Vec3::Zero()),
              surroundings.length / options.links};
    for (std::size_t index = 1; index < count; ++index) {
        body.positions[index] = body.positions[index - 1] + downward(options) * body.link;
    }
    step_ik(body, options, surroundings);
    return body;
}

void step_ik(Body& body, const HangOptions& options, const Surroundings& surroundings) {
    body.link = surroundings.length / options.links;
    if (pull_straight(body, surroundings)) {
        return;
    }
    if (surroundings.to) {
        lay_arc(body, surroundings.from, *surroundings.to, downward(options));
        return;
    }
    // A dragged chain that is pushed folds up sharply. Each link leans a little toward the one
    // before it, by the distance moved and not by time, which rounds such folds.
    constexpr double straightening = 0.5;
    std::vector<Vec3>& points = body.positions;
    double moved = distance(points[0], surroundings.from);
    points[0] = surroundings.from;
    Vec3 heading = unit_or(points[1] - points[0], downward(options));
    for (std::size_t index = 1; index < points.size(); ++index) {
        const Vec3 dragged = unit_or(points[index] - points[index - 1], heading);
        heading = unit_or(dragged + heading * (straightening * moved / body.link), dragged);
        const Vec3 next = points[index - 1] + heading * body.link;
        moved = std::min(moved, distance(points[index], next));
        points[index] = next;
    }
}

} // namespace trailbake::rope
