#include "trailbake/curve/frames.h"
#include "trailbake/rope/collide.h"
#include "trailbake/rope/solver.h"

#include <numeric>

// Position-based dynamics in small steps (Macklin and others, "Small Steps in Physics Simulation").
// The links of a chain make a tridiagonal system, so they are solved together and not one by one
// (Goldenthal and others, "Efficient Simulation of Inextensible Cloth"). A heavy weight or a hard
// jerk then stretches nothing.

namespace trailbake::rope {
namespace {

constexpr double standard_gravity = 9.81;

/// Metres a second squared on the rope, for each metre a second of wind.
constexpr double wind_drag = 1;

/// Friction between the fibres, in lengths to the fourth a second. It stills a ripple at once, and
/// leaves the swing of the whole rope alone.
constexpr double bending_viscosity = 8e-3;

/// The same while the rope settles. It rests in the same shape, and gets there sooner.
constexpr double settling_viscosity = 4e-4;

// A jab at a rope throws a small loop down it within one frame, and no keys on frames can follow
// that. These limits make it answer as a whip does, with a wide one.

/// Radians a second, summed along a rope with a free end. Past this its friction rises steeply.
constexpr double fastest_bending = 30;

/// The least radius of a bend: a share of the length, and at most this many metres.
constexpr double tightest_share = 0.06;
constexpr double tightest_radius = 0.12;

/// Stands for the mass of a particle that is held.
constexpr double held_mass = 1e18;

/// Of a link's length: the stretch and the depth of contact at which a step is done.
constexpr double link_precision = 1e-4;
constexpr int most_iterations = 24;

/// A row of a symmetric matrix: its diagonal, and the two entries to the right of that.
using Band = std::array<double, 3>;

/// Solves a positive definite system in place, by Gaussian elimination.
template <class Value>
void solve_banded(std::vector<Band>& rows, std::vector<Value>& values) {
    const std::size_t count = rows.size();
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t below = 1; below <= 2 && row + below < count; ++below) {
            const double factor = rows[row][below] / rows[row][0];
            for (std::size_t column = below; column <= 2; ++column) {
                rows[row + below][column - below] -= factor * rows[row][column];
            }
            values[row + below] -= values[row] * factor;
        }
    }
    for (std::size_t row = count; row-- > 0;) {
        for (std::size_t below = 1; below <= 2 && row + below < count; ++below) {
            values[row] -= values[row + below] * rows[row][below];
        }
        values[row] /= rows[row][0];
    }
}

/// With no stiffness at all, slack on the ground would fold up link by link like an accordion.
double stiffness_of(const HangOptions& options) {
    constexpr double stiff_links = 2;
    return std::max(options.stiffness, options.ground ? stiff_links / options.links : 0);
}

/// In units of one link's mass.
std::vector<double> particle_masses(const HangOptions& options, const Surroundings& surroundings) {
    std::vector<double> masses(static_cast<std::size_t>(options.links) + 1, 1);
    masses.front() = held_mass;
    masses.back() = surroundings.to ? held_mass : 0.5 + options.end_mass * options.links;
    return masses;
}

/// Changes the velocities by a `viscosity` that resists bending, and a `spring` that undoes it.
/// Both are in units of the rope's length. The step is implicit, so neither can be too great.
void resist_bending(Body& body, const std::vector<double>& masses, const Surroundings& surroundings,
                    double viscosity, double spring, double seconds) {
    const auto links = static_cast<double>(masses.size() - 1);
    const double per_link = links * links * links * links;
    spring *= per_link;
    const double weight = seconds * (viscosity * per_link + seconds * spring);

    const std::vector<Vec3>& points = body.positions;
    std::vector<Vec3>& momenta = body.velocities;
    std::vector<Band> rows(points.size());
    for (std::size_t index = 0; index < points.size(); ++index) {
        rows[index][0] = masses[index];
        momenta[index] *= masses[index];
    }
    constexpr Band stencil{1, -2, 1};
    for (std::size_t first = 0; first + 2 < points.size(); ++first) {
        const Vec3 bend = points[first] - points[first + 1] * 2 + points[first + 2];
        for (std::size_t row = 0; row < 3; ++row) {
            momenta[first + row] -= bend * (seconds * spring * stencil[row]);
            for (std::size_t column = row; column < 3; ++column) {
                rows[first + row][column - row] += weight * stencil[row] * stencil[column];
            }
        }
    }
    if (surroundings.direction) {
        // The grip bends half a link, so it is twice as stiff as the rest.
        const Vec3 bend = points[1] - surroundings.from - *surroundings.direction * body.link;
        momenta[1] -= bend * (2 * seconds * spring);
        rows[1][0] += 2 * seconds * seconds * spring;
    }
    solve_banded(rows, momenta);
}

/// The most that a link may pull in one step, as a share of its length. Past a half, a taut rope
/// overshoots sideways at each step, and crinkles.
constexpr double strongest_pull = 0.1;

/// Lets all links grow, or shrink back toward `rest`, by the one amount that keeps the step's
/// tension within strongest_pull. So a rope too short for its way is a taut elastic string.
/// `spent` sums the pulls of the step so far, and `gives` is what each metre of growth takes off.
void yield_evenly(Body& body, std::vector<double>& pulls, const std::vector<double>& gives,
                  double rest, double& spent) {
    const double pull = std::accumulate(pulls.begin(), pulls.end(), 0.0);
    const double give = std::accumulate(gives.begin(), gives.end(), 0.0);
    const double most = strongest_pull * rest * static_cast<double>(pulls.size());
    const double growth = std::max((spent + pull - most) / give, rest - body.link);
    for (std::size_t link = 0; link < pulls.size(); ++link) {
        pulls[link] -= gives[link] * growth;
    }
    spent += pull - give * growth;
    body.link += growth;
}

/// One Newton step toward links of the right length. Returns the worst error before it.
/// With `spent`, they may stretch from `rest`.
double restore_lengths(Body& body, const std::vector<double>& masses, double rest, double* spent) {
    // Keeps the system regular when a rope held at both ends is nearly straight.
    constexpr double compliance = 1e-7;
    std::vector<Vec3>& points = body.positions;
    const std::size_t links = points.size() - 1;
    std::vector<Vec3> headings(links);
    std::vector<double> pulls(links);
    std::vector<Band> rows(links);
    double worst = 0;
    for (std::size_t link = 0; link < links; ++link) {
        const Vec3 span = points[link + 1] - points[link];
        headings[link] = unit_or(span, Vec3::UnitX());
        pulls[link] = span.dot(headings[link]) - body.link;
        worst = std::max(worst, std::abs(pulls[link]));
        rows[link][0] = 1 / masses[link] + 1 / masses[link + 1] + compliance;
        if (link > 0) {
            rows[link - 1][1] = -headings[link - 1].dot(headings[link]) / masses[link];
        }
    }
    std::vector<Band> same_rows = spent != nullptr ? rows : std::vector<Band>();
    solve_banded(rows, pulls);
    if (spent != nullptr) {
        std::vector<double> gives(links, 1);
        solve_banded(same_rows, gives);
        yield_evenly(body, pulls, gives, rest, *spent);
    }
    for (std::size_t link = 0; link < links; ++link) {
        points[link] += headings[link] * (pulls[link] / masses[link]);
        points[link + 1] -= headings[link] * (pulls[link] / masses[link + 1]);
    }
    return worst;
}

/// Opens each bend that is tighter than a whip can be. Returns the most that one had to open.
double open_kinks(Body& body, const std::vector<double>& masses, bool tied) {
    std::vector<Vec3>& points = body.positions;
    const double length = body.link * static_cast<double>(points.size() - 1);
    // Between near ends a rope hangs in a tighter bend than that, and must be left to.
    constexpr double tightest_between_ends = 1.0 / 12; // Of their distance.
    const double apart = tied ? distance(points.front(), points.back()) : length;
    const double radius = std::min({tightest_share * length, tightest_radius,
                                    std::max(tightest_between_ends * apart, body.link / 2)});
    const double most = body.link * body.link / radius;
    double worst = 0;
    for (std::size_t index = 1; index + 1 < points.size(); ++index) {
        const Vec3 bend = points[index - 1] - points[index] * 2 + points[index + 1];
        if (bend.squaredNorm() > most * most) {
            const double excess = bend.norm() - most;
            const Vec3 push = bend.normalized() * excess /
                              (1 / masses[index - 1] + 4 / masses[index] + 1 / masses[index + 1]);
            points[index - 1] -= push / masses[index - 1];
            points[index] += push * 2 / masses[index];
            points[index + 1] -= push / masses[index + 1];
            worst = std::max(worst, excess);
        }
    }
    return worst;
}

/// Of a wave on the hanging rope, in metres a second.
double wave_speed(const HangOptions& options, double length) {
    const double pull =
        options.gravity.norm() * (1 + options.end_mass) + options.wind.norm() * wind_drag;
    return std::sqrt(std::max(pull, standard_gravity) * length);
}

bool is_straight(const Body& body) {
    constexpr double least_share = 1 - 1e-6;
    return distance(body.positions.front(), body.positions.back()) >
           least_share * arc_lengths(body.positions).back();
}

/// Whether the ground or a collider can hold the rope off the straight way between its ends.
bool can_snag(const Body& body, const Surroundings& surroundings) {
    if (!surroundings.to || (!surroundings.ground && surroundings.capsules.empty())) {
        return false;
    }
    Body straight = body;
    return !is_straight(body) || !pull_straight(straight, surroundings) ||
           collide(straight, body.positions, surroundings) > 0;
}

void take_step(Body& body, const HangOptions& options, const Surroundings& surroundings,
               double viscosity, double seconds) {
    const std::vector<double> masses = particle_masses(options, surroundings);
    const std::vector<Vec3> before = body.positions;
    const std::size_t last = before.size() - 1;
    const double rest = surroundings.length / options.links;
    const bool may_snag = can_snag(body, surroundings);
    body.link = may_snag ? std::max(body.link, rest) : rest;
    body.velocities.front() = (surroundings.from - before.front()) / seconds;
    if (surroundings.to) {
        body.velocities.back() = (*surroundings.to - before.back()) / seconds;
    }
    // In one solve the viscosity would mute the spring, though not the push that the spring meets.
    resist_bending(body, masses, surroundings, viscosity, 0, seconds);
    if (const double stiffness = stiffness_of(options); stiffness > 0) {
        const double spring =
            standard_gravity / surroundings.length * stiffness * stiffness * stiffness;
        resist_bending(body, masses, surroundings, 0, spring, seconds);
    }
    for (std::size_t index = 1; index <= last; ++index) {
        // The air acts on the rope, and not on a weight at its end.
        const double exposure = (index == last ? 0.5 : 1) / masses[index];
        const Vec3 velocity = body.velocities[index] / (1 + options.damping * exposure * seconds);
        const Vec3 acceleration = options.gravity + options.wind * (wind_drag * exposure);
        body.positions[index] += (velocity + acceleration * seconds) * seconds;
    }
    body.positions.front() = surroundings.from;
    body.positions.back() = surroundings.to.value_or(body.positions.back());

    if (may_snag || !pull_straight(body, surroundings)) {
        double spent = 0;
        for (int iteration = 0; iteration < most_iterations; ++iteration) {
            const double kink =
                may_snag ? 0 : open_kinks(body, masses, surroundings.to.has_value());
            const double stretch = restore_lengths(body, masses, rest, may_snag ? &spent : nullptr);
            if (std::max({kink, stretch, collide(body, before, surroundings)}) <
                link_precision * body.link) {
                break;
            }
        }
    }
    for (std::size_t index = 0; index <= last; ++index) {
        body.velocities[index] = (body.positions[index] - before[index]) / seconds;
    }
}

/// A nearly straight rope gains slack when it is paid out or its ends come nearer. Pushed along its
/// length, it would buckle into coils that no keys can follow. So the new slack is first laid in as
/// the sag of an arc, which gives the rope no speed.
void lay_in_slack(Body& body, const HangOptions& options, const Surroundings& surroundings) {
    constexpr double nearly_straight = 0.8; // The distance between the ends, over the length.
    const bool grows = body.link < surroundings.length / options.links;
    const double apart = distance(surroundings.from, *surroundings.to);
    const double nearer = distance(body.positions.front(), body.positions.back()) - apart;
    if (apart < nearly_straight * surroundings.length || (!grows && nearer <= 0)) {
        return;
    }
    Surroundings earlier = surroundings;
    earlier.length = body.link * options.links;
    if (grows && is_straight(body)) {
        // In flight it is carried by its ends too, or its speed would pile it up where it lands.
        earlier.from = body.positions.front();
        earlier.to = body.positions.back();
    } else {
        earlier.length -= std::max(nearer, 0.0);
    }
    // The arcs bulge the way that the rope does, or down if it is straight.
    Body before = is_straight(body) ? settle_ik(options, surroundings) : body;
    Body after = before;
    step_ik(before, options, earlier);
    step_ik(after, options, surroundings);
    for (std::size_t index = 0; index < body.positions.size(); ++index) {
        body.positions[index] += after.positions[index] - before.positions[index];
    }
}

/// Down from `from`, and on along the ground where that is in the way.
Body dangle(const HangOptions& options, const Surroundings& surroundings) {
    Body body = settle_ik(options, surroundings);
    const Vec3 pull = options.gravity * (1 + options.end_mass) + options.wind * wind_drag;
    const Vec3 down = surroundings.direction.value_or(unit_or(pull, downward(options)));
    const Vec3 level = unit_or(Vec3(down.x(), 0, down.z()), Vec3::UnitX());
    for (std::size_t index = 1; index < body.positions.size(); ++index) {
        const Vec3& before = body.positions[index - 1];
        Vec3 heading = down;
        if (surroundings.ground && before.y() + down.y() * body.link < *surroundings.ground) {
            const double rise = std::min((*surroundings.ground - before.y()) / body.link, 1.0);
            heading = level * std::sqrt(std::max(1 - rise * rise, 0.0)) + Vec3::UnitY() * rise;
        }
        body.positions[index] = before + heading * body.link;
    }
    return body;
}

/// Starts nearly taut and lets the rope out slowly, so that it drapes over what lies below it.
Body pay_out(HangOptions options, Surroundings surroundings, double seconds) {
    constexpr int steps = 1500;
    constexpr double first_share = 0.02; // Of the slack.
    constexpr double damping_per_step = 0.01;
    const double length = surroundings.length;
    const double span = distance(surroundings.from, *surroundings.to);
    surroundings.length = mix(span, length, first_share);
    Body body = settle_ik(options, surroundings);
    options.damping = damping_per_step / seconds;
    for (int step = 1; step <= steps; ++step) {
        const double share = mix(first_share, 1, smoothstep(static_cast<double>(step) / steps));
        surroundings.length = mix(span, length, share);
        take_step(body, options, surroundings, settling_viscosity, seconds);
    }
    return body;
}

/// Dynamic relaxation: stopping the rope each time it moves fastest takes its energy quickly.
void relax(Body& body, const HangOptions& options, const Surroundings& surroundings,
           double seconds) {
    constexpr int most_steps = 20'000;
    constexpr int shortest_swing = 20; // Steps. Fewer would mistake a tremor for a swing.
    const double still_speed = 1e-5 * std::sqrt(standard_gravity * surroundings.length);
    double energy_before = 0;
    for (int step = 0, swing = 0; step < most_steps; ++step, ++swing) {
        take_step(body, options, surroundings, settling_viscosity, seconds);
        double energy = 0;
        for (const Vec3& velocity : body.velocities) {
            energy += velocity.squaredNorm() / options.links;
        }
        if (swing >= shortest_swing && energy <= energy_before) {
            if (energy < still_speed * still_speed) {
                break;
            }
            std::fill(body.velocities.begin(), body.velocities.end(), Vec3::Zero());
            swing = 0;
        }
        energy_before = energy;
    }
    std::fill(body.velocities.begin(), body.velocities.end(), Vec3::Zero());
}

} // namespace

double longest_physics_step(const HangOptions& options, double length) {
    constexpr double share_of_link = 0.25;
    return share_of_link * length / options.links / wave_speed(options, length);
}

void step_physics(Body& body, const HangOptions& options, const Surroundings& surroundings,
                  double seconds) {
    if (surroundings.to && body.link <= surroundings.length / options.links) {
        lay_in_slack(body, options, surroundings);
    }
    const std::vector<Vec3>& velocities = body.velocities;
    double bending = 0;
    for (std::size_t index = 1; index + 1 < velocities.size(); ++index) {
        bending += (velocities[index - 1] - velocities[index] * 2 + velocities[index + 1]).norm();
    }
    const double haste = surroundings.to ? 0 : bending / body.link / fastest_bending;
    take_step(body, options, surroundings, bending_viscosity * (1 + haste * haste), seconds);
}

Body settle_physics(const HangOptions& options, const Surroundings& surroundings, double seconds) {
    // On a ground that grips, slack would stay in the ripples in which it first buckled.
    Surroundings slippery = surroundings;
    slippery.friction = 0;
    const double long_step = longest_physics_step(options, surroundings.length);
    const bool drapes = surroundings.to &&
                        (surroundings.ground || !surroundings.capsules.empty()) &&
                        distance(surroundings.from, *surroundings.to) < surroundings.length;
    Body body = !surroundings.to ? dangle(options, slippery)
                : drapes         ? pay_out(options, slippery, long_step)
                                 : settle_ik(options, slippery);
    relax(body, options, slippery, long_step);
    // Where a stiff or a stretched rope rests depends on the step.
    if (stiffness_of(options) > 0 || body.link > surroundings.length / options.links) {
        relax(body, options, surroundings, seconds);
    }
    return body;
}

} // namespace trailbake::rope
