#include "trailbake/rope/simulate.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

#include <memory>

namespace trailbake::rope {
namespace {

/// Hz. A multiple of 24, 30, 60 and 120, so that a clip's keys fall on steps.
constexpr double step_rate = 1920;

/// A short rope or a heavy weight divides each step further, up to this many times.
constexpr double most_substeps = 16;

/// The record drops a step that its neighbours give to within this many metres.
constexpr double record_tolerance = 5e-5;
constexpr std::size_t steps_per_batch = 64;

/// A clip so long that its record could pass this many points offers it only some of its steps.
constexpr std::size_t most_recorded_points = 8 * limits::samples;

/// A loop first plays for this many seconds unseen, to find the rhythm that it will keep.
constexpr double warm_up_seconds = 4;
constexpr double most_warm_up_cycles = 64;

/// Over a loop's last seconds, the rope is drawn toward the motion that led to its first frame.
constexpr double closing_seconds = 1;

/// No swing is this fast, in metres a second: an end that is has jumped.
constexpr double jump_speed = 500;

/// Rounds to about a float's precision at a metre, which removes the last bits in which libm
/// differs between machines. An even grid adds no tremor to a rope that travels far.
double on_grid(double value) {
    constexpr double cells = 0x1p24;
    return std::round(value * cells) / cells;
}

Vec3 on_grid(const Vec3& point) {
    return {on_grid(point.x()), on_grid(point.y()), on_grid(point.z())};
}

/// The solvers work around the rope's first anchor, so a rope acts the same wherever it is.
Surroundings solver_input(Surroundings input, const Vec3& origin) {
    input.length = on_grid(input.length);
    input.from = on_grid(input.from - origin);
    if (input.to) {
        input.to = on_grid(*input.to - origin);
    }
    if (input.direction) {
        input.direction = on_grid(*input.direction);
    }
    if (input.ground) {
        input.ground = on_grid(*input.ground - origin.y());
    }
    for (Capsule& capsule : input.capsules) {
        capsule.from = on_grid(capsule.from - origin);
        capsule.to = on_grid(capsule.to - origin);
    }
    return input;
}

/// Shifts the whole rope so that its ends are where they are held.
void carry(std::vector<Vec3>& points, const Surroundings& surroundings) {
    const Vec3 start = surroundings.from - points.front();
    const Vec3 end = surroundings.to ? Vec3(*surroundings.to - points.back()) : start;
    const auto links = static_cast<double>(points.size() - 1);
    for (std::size_t index = 0; index < points.size(); ++index) {
        points[index] += mix(start, end, static_cast<double>(index) / links);
    }
}

struct Simulation {
    const HangOptions& options;
    const Stage& stage;
    Vec3 origin;
    Body body;
    std::size_t steps = 0; ///< In one pass through the clip.
    double seconds = 0;    ///< Of one step.
};

void advance(Simulation& simulation, const Surroundings& surroundings) {
    if (simulation.options.solver == RopeSolver::ik) {
        step_ik(simulation.body, simulation.options, surroundings);
    } else {
        step_physics(simulation.body, simulation.options, surroundings, simulation.seconds);
    }
}

/// Steps to `time`. An end that jumps takes the rope with it, and does not crack it.
void advance_to(Simulation& simulation, double time) {
    Body& body = simulation.body;
    const Surroundings next = solver_input(simulation.stage.at(time), simulation.origin);
    const double moved = std::max(distance(next.from, body.positions.front()),
                                  next.to ? distance(*next.to, body.positions.back()) : 0);
    const Span interval{time - simulation.seconds - step_margin, time + step_margin};
    if (moved > jump_speed * simulation.seconds ||
        !times_within(simulation.stage.steps, interval).empty()) {
        const std::vector<Vec3> velocities = body.velocities;
        carry(body.positions, next);
        advance(simulation, next);
        body.velocities = velocities;
    } else {
        advance(simulation, next);
    }
}

/// Draws the rope toward `lead_in` ever harder as the loop ends. The solver runs after this, so
/// links keep their length and stay out of colliders, as they would not in a cross-fade.
void close_loop(Simulation& simulation, const PoseKeys& lead_in, double time) {
    const double left = simulation.stage.duration - time;
    const double window = std::min(closing_seconds, simulation.stage.duration);
    if (left >= window) {
        return;
    }
    constexpr double order = 5; // The difference falls as this power of the time left.
    const double gain =
        smoothstep(2 * (1 - left / window)) * saturate(order * simulation.seconds / left);
    const Pose wanted = value_at(lead_in, time);
    const Pose before = value_at(lead_in, time - simulation.seconds);
    Body& body = simulation.body;
    for (std::size_t index = 1; index < body.positions.size(); ++index) {
        const Vec3 velocity = (wanted.points[index] - before.points[index]) / simulation.seconds;
        body.positions[index] = mix(body.positions[index], wanted.points[index], gain);
        body.velocities[index] = mix(body.velocities[index], velocity, gain);
    }
}

/// Plays the clip once, and returns the record of it.
PoseKeys play(Simulation& simulation, const PoseKeys* lead_in) {
    PoseKeys record{{0, {simulation.body.positions}}};
    PoseKeys batch = record;
    const std::size_t stride =
        1 + simulation.steps * simulation.body.positions.size() / most_recorded_points;
    for (std::size_t step = 1; step <= simulation.steps; ++step) {
        const bool last = step == simulation.steps;
        const double time = static_cast<double>(step) * simulation.seconds;
        if (lead_in) {
            close_loop(simulation, *lead_in, time - simulation.seconds);
        }
        advance_to(simulation, time);
        if (!last && step % stride != 0) {
            continue;
        }
        batch.push_back({time, {simulation.body.positions}});
        if (last && lead_in) {
            batch.back().value = lead_in->back().value;
        }
        if (last || batch.size() > steps_per_batch) {
            const PoseKeys kept = choose_keys(batch, record_tolerance);
            record.insert(record.end(), kept.begin() + 1, kept.end());
            batch = {record.back()};
        }
    }
    return record;
}

PoseKeys play_loop(Simulation& simulation) {
    // Each pass plays the same cycle. Between passes the rope is taken back by the root's travel.
    const Eigen::Translation3d shift(simulation.origin);
    Affine back = shift.inverse() * simulation.stage.cycle->inverse() * shift;
    back.matrix() = back.matrix().unaryExpr([](double value) { return on_grid(value); });
    const double cycles =
        std::min(std::ceil(warm_up_seconds / simulation.stage.duration), most_warm_up_cycles);
    PoseKeys lead_in;
    for (int cycle = 0; cycle < cycles; ++cycle) {
        lead_in = play(simulation, nullptr);
        Body& body = simulation.body;
        for (std::size_t index = 0; index < body.positions.size(); ++index) {
            body.positions[index] = back * body.positions[index];
            body.velocities[index] = back.linear() * body.velocities[index];
        }
        carry(body.positions, solver_input(simulation.stage.at(0), simulation.origin));
    }
    return play(simulation, &lead_in);
}

} // namespace

std::function<Pose(double time)> simulate(const HangOptions& options, const Stage& stage) {
    const Vec3 origin = stage.at(0).from;
    const Surroundings first = solver_input(stage.at(0), origin);
    const bool ik = options.solver == RopeSolver::ik;
    const double substeps =
        ik ? 1 : std::ceil(0.5 / step_rate / longest_physics_step(options, stage.least_length));
    const double rate = step_rate * std::min(substeps, most_substeps);
    if (stage.duration * rate * options.links > limits::link_steps) {
        fail("{:g} s of {} links at {:g} Hz is past the limit of {:g} link steps. Use --range, "
             "fewer --cycles or fewer --links",
             stage.duration, options.links, rate, limits::link_steps);
    }
    Simulation simulation{options, stage, origin,
                          ik ? settle_ik(options, first)
                             : settle_physics(options, first, 1 / rate)};

    // A float's rounding of the duration must not add a step.
    const double steps = std::ceil(stage.duration * rate * (1 - 1e-6));
    simulation.steps = static_cast<std::size_t>(steps);
    simulation.seconds = stage.cycle ? stage.duration / steps : 1 / rate;
    const auto record = std::make_shared<const PoseKeys>(stage.cycle ? play_loop(simulation)
                                                                     : play(simulation, nullptr));
    return [record, at = stage.at](double time) {
        Pose pose = value_at(*record, time);
        carry(pose.points, at(time));
        return pose;
    };
}

} // namespace trailbake::rope
