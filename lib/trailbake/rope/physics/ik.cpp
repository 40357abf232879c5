#include "trailbake/rope/physics/simulate.h"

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

void lay_arc(std::vector<Vec3>& points, const Surroundings& surroundings, const Vec3& bulge) {
    const std::size_t links = points.size() - 1;
    const Vec3& from = surroundings.from;
    const Vec3& to = *surroundings.to;
    const double link = surroundings.length / static_cast<double>(links);
    // With less slack the sag is under a thousandth of the length, or the slack is only rounding.
    if (distance(from, to) > surroundings.length - std::max(1e-6 * surroundings.length, 2e-7)) {
        for (std::size_t index = 0; index <= links; ++index) {
            points[index] = mix(from, to, static_cast<double>(index) / static_cast<double>(links));
        }
        return;
    }
    const Vec3 forward = unit_or(to - from, perpendicular(bulge, Vec3::UnitX()));
    const Vec3 side = perpendicular(forward, bulge);

    const Vec2 half = half_bend(links, distance(from, to) / link);
    const Vec2 bend = turned(half, half).cwiseProduct(Vec2(1, -1));
    Vec2 heading = turned_times(half, links - 1);
    points.front() = from;
    for (std::size_t index = 1; index < links; ++index) {
        points[index] = points[index - 1] + (forward * heading.x() + side * heading.y()) * link;
        heading = turned(heading, bend);
    }
    points.back() = to;
}

} // namespace

Vec3 downward(const HangOptions& options) {
    return unit_or(options.gravity, -Vec3::UnitY());
}

Particles lay_out(const Cord& cord, const Surroundings& surroundings, const Vec3& toward) {
    const std::size_t count = cord.masses.size();
    Particles rope{std::vector(count, surroundings.from), std::vector<Vec3>(count, Vec3::Zero()),
                   std::vector<double>(count - 1), surroundings.length};
    for (std::size_t index = 1; index < count; ++index) {
        rope.positions[index] =
            rope.positions[index - 1] + toward * (rope.length / cord.options.links);
    }
    if (surroundings.to) {
        lay_arc(rope.positions, surroundings, toward.normalized());
    }
    return rope;
}

// The new end has no speed of its own, so a rope that stops paying out is not jerked back.
void reel(Particles& rope, const Cord& cord, double length) {
    if (length == rope.length) {
        return;
    }
    const auto links = static_cast<std::size_t>(cord.options.links);
    const Particles old = rope;
    for (std::size_t index = 1; index <= links; ++index) {
        const double place = static_cast<double>(index) * length / old.length;
        const std::size_t link = std::min(static_cast<std::size_t>(place), links - 1);
        const double fraction = place - static_cast<double>(link);
        const Vec3 span = old.positions[link + 1] - old.positions[link];
        rope.positions[index] = old.positions[link] + span * std::min(fraction, 1.0) +
                                unit_or(span, downward(cord.options)) *
                                    (std::max(fraction - 1, 0.0) * old.length / cord.options.links);
        rope.velocities[index] =
            mix(old.velocities[link], old.velocities[link + 1], std::min(fraction, 1.0));
    }
    if (cord.head > 0) {
        rope.positions.back() += rope.positions[links] - old.positions[links];
    }
    rope.length = length;
}

void step_ik(Particles& rope, const Cord& cord, const Surroundings& surroundings) {
    const HangOptions& options = cord.options;
    std::vector<Vec3>& points = rope.positions;
    if (surroundings.to) {
        const Vec3 bulge = points[(points.size() - 1) / 2] + points[points.size() / 2] -
                           points.front() - points.back();
        rope.length = surroundings.length;
        lay_arc(points, surroundings, unit_or(bulge, downward(options)));
        return;
    }
    reel(rope, cord, surroundings.length);
    const double link = rope.length / options.links;
    // A dragged chain that is pushed folds up sharply. Each link leans a little toward the one
    // before it, by the distance moved and not by time, which rounds such folds.
    constexpr double straightening = 0.5;
    double moved = distance(points[0], surroundings.from);
    points[0] = surroundings.from;
    Vec3 heading = unit_or(points[1] - points[0], downward(options));
    for (std::size_t index = 1; index < points.size(); ++index) {
        const Vec3 dragged = unit_or(points[index] - points[index - 1], heading);
        heading = unit_or(dragged + heading * std::min(straightening * moved / link, 4.0), dragged);
        const Vec3 next = points[index - 1] + heading * link;
        moved = std::min(moved, distance(points[index], next));
        points[index] = next;
    }
}

} // namespace trailbake::rope
