#include "trailbake/core/hot.h"
#include "trailbake/curve/frames.h"
#include "trailbake/rope/physics/solver.h"

namespace trailbake::rope {
namespace {

/// How far out a particle can be, where the ends are held only so far out. A rope climbs out of
/// what its end is held in at half of the steepest slope, so its lengths and contacts never
/// contradict.
double within_reach(double particle, const Particles& rope, const Cord& cord, double at_start,
                    double at_end) {
    constexpr double climb = 0.5;
    const double links = cord.options.links;
    const double along =
        rope.length * std::min(particle / links, 1.0) + cord.head * saturate(particle - links);
    return std::min(at_start + climb * along, at_end + climb * (rope.length - along));
}

/// Whole links collide, so that a thin capsule cannot slip between two particles.
void add_contacts(std::vector<Contact>& contacts, const Capsule& capsule, const Particles& rope,
                  const Cord& cord, const Surroundings& surroundings, double thickest) {
    const std::vector<Vec3>& points = rope.positions;
    const auto on_axis = [&](const Vec3& point) {
        return mix(capsule.from, capsule.to, nearest_fraction(point, capsule.from, capsule.to));
    };
    // Flesh gives: a rope that is caught between two limbs slips through, and is not shot out.
    const double hardest = capsule.is_on_bone ? 300 * (1 + cord.options.end_mass) : HUGE_VAL;
    const auto touch = [&](std::size_t link, double fraction, double own_radius) {
        const Vec3 point = mix(points[link], points[link + 1], fraction);
        const Vec3 outward = point - on_axis(point);
        double radius = capsule.radius + own_radius;
        if (outward.squaredNorm() < radius * radius) {
            radius = std::min(
                radius,
                within_reach(static_cast<double>(link) + fraction, rope, cord,
                             distance(surroundings.from, on_axis(surroundings.from)),
                             surroundings.to ? distance(*surroundings.to, on_axis(*surroundings.to))
                                             : HUGE_VAL));
            if (const double depth = radius - outward.norm(); depth > 0) {
                contacts.push_back(
                    {link, fraction, unit_or(outward, Vec3::UnitY()), depth, hardest});
            }
        }
    };
    const auto links = static_cast<std::size_t>(cord.options.links);
    const double longest = 1.5 * rope.length / cord.options.links; // With room for any stretch.
    for (std::size_t link = 0; link < links; ++link) {
        const Vec3 middle = mix(points[link], points[link + 1], 0.5);
        const Vec3 nearest = on_axis(middle);
        // So many links cannot reach the capsule from here.
        if (const double clear = (distance(middle, nearest) - capsule.radius - thickest) / longest;
            clear > 1) {
            link += static_cast<std::size_t>(std::min<double>(clear - 1, cord.options.links));
        } else {
            touch(link, nearest_fraction(nearest, points[link], points[link + 1]),
                  std::max(cord.radii[link], cord.radii[link + 1]));
        }
    }
    if (cord.head > 0) {
        touch(links, 0.5, cord.head_radius);
    }
}

} // namespace

double floor_of(double place, double radius, const Particles& rope, const Cord& cord,
                const Surroundings& surroundings) {
    return std::min(*surroundings.ground + radius,
                    within_reach(place, rope, cord, surroundings.from.y(),
                                 surroundings.to ? surroundings.to->y() : HUGE_VAL));
}

TRAILBAKE_HOT std::vector<Contact> find_contacts(const Particles& rope, const Cord& cord,
                                                 const Surroundings& surroundings) {
    std::vector<Contact> contacts;
    const auto touch = [&](std::size_t link, double fraction, double radius) {
        const double height = mix(rope.positions[link].y(), rope.positions[link + 1].y(), fraction);
        if (surroundings.ground && height < *surroundings.ground + radius) {
            if (const double depth = floor_of(static_cast<double>(link) + fraction, radius, rope,
                                              cord, surroundings) -
                                     height;
                depth > 0) {
                contacts.push_back({link, fraction, Vec3::UnitY(), depth, HUGE_VAL, true});
            }
        }
    };
    for (std::size_t link = 0; link + 1 < rope.positions.size(); ++link) {
        touch(link, 1, cord.radii[link + 1]);
    }
    if (cord.head > 0) {
        touch(rope.positions.size() - 2, 0.5, cord.head_radius);
    }
    const double thickest = std::ranges::max(cord.radii);
    for (const Capsule& capsule : surroundings.capsules) {
        add_contacts(contacts, capsule, rope, cord, surroundings, thickest);
    }
    return contacts;
}

} // namespace trailbake::rope
