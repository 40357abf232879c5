#include "trailbake/core/banded.h"
#include "trailbake/rope/physics/equations.h"
#include "trailbake/rope/physics/simulate.h"

// An elastic rod, stepped by the implicit Euler method. Stretch, bending, contact and friction are
// all in one banded system, so none undoes another. Each link's tension comes from the last solve,
// and not from its length, which keeps a whip's crack and a heavy weight stable (Tournier and
// others, "Stable Constrained Dynamics").

namespace trailbake::rope {
namespace {

constexpr double standard_gravity = 9.81;

/// Friction between the fibres of a slack rope, in lengths to the fourth a second. It stills a
/// ripple, and leaves the swing of the whole rope alone. A load presses the fibres together, and
/// each weight of the rope adds as much again, up to `most_load`.
constexpr double bending_viscosity = 1e-3;
constexpr double most_load = 100;

/// Metres a second at which the air slows a rope at twice the rate, as it does one 2 cm thick.
constexpr double doubling_speed = 20;

/// About that of rope on wood.
constexpr double ground_friction = 0.5;

/// One step, with the material's constants for it.
struct Step {
    const Cord& cord;
    const Surroundings& surroundings;
    double seconds = 1 / step_rate;
    /// In 1/s, on every particle. With any, the rope is being settled, and has hardly any other
    /// friction.
    double drag = 0;
    std::vector<Vec3> before = {};

    bool settles() const { return drag > 0; }

    double mass_of(std::size_t particle) const {
        const bool is_end = std::cmp_greater_equal(particle, cord.options.links);
        return cord.masses[particle] +
               (is_end ? cord.options.end_mass / (cord.head > 0 ? 2 : 1) : 0);
    }

    /// Of a link or a contact: sound crosses the rope in a step, about as it does a real one.
    double stiffness() const {
        return cord.options.links * (1 + cord.options.end_mass) * step_rate * step_rate;
    }
};

double rest_of(const Particles& rope, const Cord& cord, std::size_t link) {
    return std::cmp_less(link, cord.options.links) ? rope.length / cord.options.links : cord.head;
}

/// How far out a particle can be, where the ends are held only `out_at(end)` out. A rope climbs out
/// of what its end is held in at half of the steepest slope, so its lengths and contacts never
/// contradict.
template <class OutAt>
double within_reach(double particle, const Particles& rope, const Step& step, const OutAt& out_at) {
    constexpr double climb = 0.5;
    const double links = step.cord.options.links;
    const double along =
        rope.length * std::min(particle / links, 1.0) + step.cord.head * saturate(particle - links);
    const double at_end = step.surroundings.to ? out_at(*step.surroundings.to) : HUGE_VAL;
    return std::min(out_at(step.surroundings.from) + climb * along,
                    at_end + climb * (rope.length - along));
}

/// Whole links collide, so that a thin capsule cannot slip between two particles.
void add_contacts(std::vector<Contact>& contacts, const Capsule& capsule, const Particles& rope,
                  const Step& step, double thickest) {
    const Cord& cord = step.cord;
    const std::vector<Vec3>& points = rope.positions;
    const auto on_axis = [&](const Vec3& point) {
        return mix(capsule.from, capsule.to, nearest_fraction(point, capsule.from, capsule.to));
    };
    // Flesh gives: a rope that is caught between two limbs slips through, and is not shot out.
    const double hardest = capsule.is_on_bone ? 300 * (1 + cord.options.end_mass) : HUGE_VAL;
    const auto off_axis = [&](const Vec3& point) { return distance(point, on_axis(point)); };
    const auto touch = [&](std::size_t link, double fraction, double own_radius) {
        const Vec3 point = mix(points[link], points[link + 1], fraction);
        const Vec3 outward = point - on_axis(point);
        double radius = capsule.radius + own_radius;
        if (outward.squaredNorm() < radius * radius) {
            const double place = static_cast<double>(link) + fraction;
            radius = std::min(radius, within_reach(place, rope, step, off_axis));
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

/// The lowest that a place of this radius may be. Places count particles.
double floor_of(double place, double radius, const Particles& rope, const Step& step) {
    const auto height = [](const Vec3& point) { return point.y(); };
    return std::min(*step.surroundings.ground + radius, within_reach(place, rope, step, height));
}

/// With the ground and the capsules.
std::vector<Contact> find_contacts(const Particles& rope, const Step& step) {
    const Cord& cord = step.cord;
    const Surroundings& surroundings = step.surroundings;
    std::vector<Contact> contacts;
    const auto touch = [&](std::size_t link, double fraction, double radius) {
        const double height = mix(rope.positions[link].y(), rope.positions[link + 1].y(), fraction);
        if (surroundings.ground && height < *surroundings.ground + radius) {
            const double place = static_cast<double>(link) + fraction;
            if (const double depth = floor_of(place, radius, rope, step) - height; depth > 0) {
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
        add_contacts(contacts, capsule, rope, step, thickest);
    }
    return contacts;
}

/// Inertia, gravity and the air, which acts on the rope and not on a weight at its end.
void add_masses(Equations& system, const Particles& rope, const Step& step) {
    const HangOptions& options = step.cord.options;
    const double rate = 1 / step.seconds;
    for (std::size_t index = 0; index < rope.positions.size(); ++index) {
        const double mass = step.mass_of(index);
        // The air's drag goes as the width and the square of the speed, and mass as the width
        // squared.
        const double haste =
            rope.velocities[index].norm() / (doubling_speed * step.cord.widths[index]);
        const double drag =
            step.cord.masses[index] * options.damping * (1 + haste) + mass * step.drag;
        const Vec3 velocity = (rope.positions[index] - step.before[index]) * rate;
        const double place = 3 * std::min(static_cast<double>(index) / options.links, 0.999);
        const auto cell = static_cast<int>(place);
        const double gust =
            mix(step.surroundings.gusts[cell], step.surroundings.gusts[cell + 1], place - cell);
        system.add(index, 0, (mass * rate + drag) * rate);
        system.value(index) +=
            (options.gravity + (rope.velocities[index] - velocity) * rate) * mass +
            options.wind * (gust * step.cord.masses[index]) - velocity * drag;
    }
}

/// Friction in the eye that it hangs by stops a head from rattling.
void add_eye(Equations& system, const Particles& rope, const Step& step) {
    constexpr double rate = 30; // At which its spin dies, in 1/s.
    const auto eye = static_cast<std::size_t>(step.cord.options.links);
    const double grip = rate * step.mass_of(eye) / 2 / step.seconds;
    const Vec3 turn =
        rope.positions[eye + 1] - rope.positions[eye] - (step.before[eye + 1] - step.before[eye]);
    system.add_spring(eye, {1, -1}, Mat3::Identity() * grip, turn * grip);
}

void add_bends(Equations& system, const Particles& rope, const Step& step) {
    const HangOptions& options = step.cord.options;
    // With no stiffness at all, slack on the ground would fold up link by link like an accordion.
    constexpr double least_on_ground = 0.04;
    const double share = std::max(options.stiffness, options.ground ? least_on_ground : 0);
    // A stub of a long rope is as good as rigid, and more would only cost precision.
    const double length = std::min(step.cord.length, 5 * rope.length);
    const double link = rest_of(rope, step.cord, 0);
    const double scale = length * length * length / (link * link);
    const double spring = standard_gravity * share * share * share * scale;
    const double unloaded =
        bending_viscosity * length * scale / step.seconds / (step.settles() ? 10 : 1);
    for (std::size_t first = 0; first + 2 < rope.positions.size(); ++first) {
        const double next = 1 / rest_of(rope, step.cord, first + 1);
        const std::array weights{1 / link, -1 / link - next, next};
        const auto bend = [&](const std::vector<Vec3>& points) -> Vec3 {
            return points[first] * weights[0] + points[first + 1] * weights[1] +
                   points[first + 2] * weights[2];
        };
        const double mass = step.cord.masses[first + 1];
        const Vec3 now = bend(rope.positions);
        const double load =
            std::abs(rope.tensions[first]) / (standard_gravity * (1 + options.end_mass));
        const double viscosity = unloaded * (1 + std::min(load, most_load));
        // Links jam where they fold, as those of a chain do.
        constexpr double jam_at = 1.2; // The chord of 74 degrees.
        const double jam = now.norm() > jam_at ? step.stiffness() * link * link / 100 : 0;
        const Vec3 moment =
            (now * (spring + viscosity) - bend(step.before) * viscosity) * mass +
            (jam > 0 ? Vec3(now * (jam * (1 - jam_at / now.norm()))) : Vec3::Zero());
        for (std::size_t row = 0; row < 3; ++row) {
            system.value(first + row) -= moment * weights[row];
            for (std::size_t column = row; column < 3; ++column) {
                system.add(first + row, column - row,
                           ((spring + viscosity) * mass + jam) * weights[row] * weights[column]);
            }
        }
    }
    if (const std::optional<Vec3>& direction = step.surroundings.direction) {
        // The grip bends half a link, so it is twice as stiff as the rest.
        const double stiffness = 2 * spring * step.cord.masses[1] / (link * link);
        system.add(1, 0, stiffness);
        system.value(1) += (rope.positions[0] + *direction * link - rope.positions[1]) * stiffness;
    }
}

/// Coulomb's, with the load that the last solve found. Slower than `creep`, it is viscous.
void add_friction(Equations& system, const Particles& rope, const Step& step) {
    constexpr double creep = 1e-3; // Metres a second.
    const Vec3 level(1, 0, 1);
    for (const Contact& contact : rope.on_ground) {
        const auto moved = [&](std::size_t particle) -> Vec3 {
            return rope.positions[particle] - step.before[particle];
        };
        const Vec3 slide =
            mix(moved(contact.link), moved(contact.link + 1), contact.fraction).cwiseProduct(level);
        const double grip = ground_friction * step.stiffness() * contact.depth /
                            std::max(slide.norm(), creep * step.seconds);
        system.add_spring(contact.link, {1 - contact.fraction, contact.fraction},
                          (level * grip).asDiagonal(), slide * -grip);
    }
}

/// One step of Newton's method. Gives the square of the farthest that it moved a particle.
TRAILBAKE_HOT double improve(Particles& rope, const Step& step) {
    std::vector<Vec3>& points = rope.positions;
    const double stiffness = step.stiffness();
    Equations system(points.size());
    add_masses(system, rope, step);
    add_bends(system, rope, step);
    if (!step.settles()) {
        add_friction(system, rope, step);
    }
    if (step.cord.head > 0 && !step.settles()) {
        add_eye(system, rope, step);
    }
    std::vector<Contact> contacts = find_contacts(rope, step);
    for (const Contact& contact : contacts) {
        const Vec3 push = contact.normal * std::min(stiffness, contact.hardest / contact.depth);
        system.add_spring(contact.link, {1 - contact.fraction, contact.fraction},
                          push * contact.normal.transpose(), push * contact.depth);
    }
    std::vector<Vec3> headings(points.size() - 1);
    for (std::size_t link = 0; link < headings.size(); ++link) {
        const Vec3 span = points[link + 1] - points[link];
        const Vec3& heading = headings[link] = unit_or(span, Vec3::UnitY());
        const double rest = rest_of(rope, step.cord, link);
        const double across =
            std::max(rope.tensions[link], 0.0) / std::max(dot(span, heading), rest);
        rope.tensions[link] = stiffness * (dot(span, heading) - rest);
        system.add_spring(link, {1, -1},
                          heading * (stiffness - across) * heading.transpose() +
                              Mat3::Identity() * across,
                          heading * rope.tensions[link]);
    }
    constexpr double held = 1e40;
    system.add(0, 0, held);
    system.add(points.size() - 1, 0, step.surroundings.to ? held : 0);
    solve_banded(std::span(system.rows), [&](auto row) -> double& { return system.values[row]; });
    for (Contact& contact : contacts) {
        contact.depth -= mix(system.value(contact.link).y(), system.value(contact.link + 1).y(),
                             contact.fraction);
    }
    std::erase_if(contacts,
                  [](const Contact& contact) { return !contact.is_ground || contact.depth <= 0; });
    rope.on_ground = std::move(contacts);
    double farthest = 0;
    for (std::size_t link = 0; link < headings.size(); ++link) {
        const Vec3 move = system.value(link + 1);
        rope.tensions[link] += stiffness * dot(headings[link], move - system.value(link));
        points[link + 1] += move;
        farthest = std::max(farthest, move.squaredNorm());
    }
    return farthest;
}

void take_step(Particles& rope, Step step) {
    const Surroundings& surroundings = step.surroundings;
    std::vector<Vec3>& points = rope.positions;
    step.before = points;
    for (std::size_t index = 0; index < points.size(); ++index) {
        points[index] += rope.velocities[index] * step.seconds;
    }
    points.front() = surroundings.from;
    if (surroundings.to) {
        points.back() = *surroundings.to;
        // A reel does not push: it gives what the rope draws out, so slack falls as it comes. Ends
        // that are too far apart stretch the rope for good, and store little in it.
        constexpr double yield = 0.999;
        const double drawn = rope.length < surroundings.length ? arc_lengths(points).back() : 0;
        rope.length = std::max(std::min(std::max(rope.length, drawn), surroundings.length),
                               yield * distance(points.front(), points.back()));
    }
    constexpr int most_iterations = 8;
    const double small_move = 0.05 * rest_of(rope, step.cord, 0);
    for (int iteration = 1;
         improve(rope, step) > small_move * small_move && iteration < most_iterations;) {
        ++iteration;
    }
    for (std::size_t index = 0; index < points.size(); ++index) {
        rope.velocities[index] = (points[index] - step.before[index]) / step.seconds;
    }
}

/// Hanging from its start, and on along the ground where that is in the way.
Particles dangle(const Cord& cord, const Surroundings& surroundings) {
    const HangOptions& options = cord.options;
    const Vec3 down =
        unit_or(options.gravity * (1 + options.end_mass) + options.wind, downward(options));
    const Vec3 way = surroundings.direction.value_or(
        unit_or(down + surroundings.aside.value_or(Vec3::Zero()), down));
    const Vec3 level = unit_or(Vec3(way.x(), 0, way.z()),
                               cord.plane == RopePlane::yz ? Vec3::UnitZ() : Vec3::UnitX());
    Particles rope = lay_out(cord, surroundings, way);
    for (std::size_t index = 1; index < rope.positions.size(); ++index) {
        const Vec3& before = rope.positions[index - 1];
        const double link = rest_of(rope, cord, index - 1);
        Vec3 heading = way;
        if (surroundings.ground) {
            const double radius =
                std::cmp_greater(index, options.links) ? cord.head_radius : cord.radii[index];
            const double floor =
                floor_of(static_cast<double>(index), radius, rope, {cord, surroundings});
            if (const double rise = std::min((floor - before.y()) / link, 1.0); rise > way.y()) {
                heading = level * std::sqrt(std::max(1 - rise * rise, 0.0)) + Vec3::UnitY() * rise;
            }
        }
        rope.positions[index] = before + heading * link;
    }
    return rope;
}

} // namespace

void step_physics(Particles& rope, const Cord& cord, const Surroundings& surroundings) {
    if (surroundings.flies) {
        rope = lay_out(cord, surroundings, downward(cord.options));
        return;
    }
    // One that was stretched before it was let go stays so.
    constexpr double stretched = 1.001;
    if (!surroundings.to && rope.length < stretched * cord.length) {
        reel(rope, cord, surroundings.length);
    }
    take_step(rope, {cord, surroundings});
}

Particles settle_physics(const Cord& cord, const Surroundings& surroundings) {
    const HangOptions& options = cord.options;
    Surroundings now = surroundings;
    // Above an obstacle it starts taut and is let out, so that it drapes. A lean gives slack on the
    // ground a side to go to.
    const bool drapes = now.to && !now.aside && (now.ground || !now.capsules.empty());
    const Vec3 across = now.to.value_or(now.from) - now.from;
    const double taut =
        drapes ? std::min(mix(across.norm(), now.length, 0.02), now.length) : now.length;
    const Vec3 lean = now.ground && !cord.plane
                          ? Vec3(perpendicular(Vec3::UnitY(), across).cross(Vec3::UnitY()) / 4)
                          : Vec3::Zero();
    now.length = taut;
    Particles rope = now.to ? lay_out(cord, now, now.aside.value_or(downward(options) + lean))
                            : dangle(cord, now);

    // Long steps, with the drag that stops its slowest swing soonest.
    const double pace =
        std::sqrt(std::max(options.gravity.norm() + options.wind.norm(), standard_gravity) /
                  surroundings.length);
    const int letting_out = drapes ? 200 : 10;
    const int most_steps = letting_out + 400;
    constexpr int long_enough = 8; // Steps. It is also still where a swing turns.
    for (int step = 1, still = 0; step <= most_steps && still < long_enough && !now.flies; ++step) {
        rope.length = now.length =
            mix(taut, surroundings.length, smoothstep(1.0 * step / letting_out));
        take_step(rope, {cord, now, 1 / (24 * pace), 2.5 * pace});
        const auto is_still = [&](const Vec3& velocity) {
            return velocity.norm() < 3e-5 * pace * now.length;
        };
        still =
            step > letting_out && std::ranges::all_of(rope.velocities, is_still) ? still + 1 : 0;
    }
    std::ranges::fill(rope.velocities, Vec3::Zero());
    return rope;
}

} // namespace trailbake::rope
