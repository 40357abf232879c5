#include "trailbake/rope/physics/simulate.h"

#include "trailbake/core/fail.h"

namespace trailbake::rope {
namespace {

/// A loop first plays for this many seconds unseen, to find the rhythm that it will keep.
constexpr double warm_up_seconds = 3;
constexpr double most_warm_up_cycles = 64;

/// Over a loop's last seconds, the rope is drawn toward the motion that led to its first frame.
constexpr double closing_seconds = 1;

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
    for (std::optional<Vec3>* way : {&input.direction, &input.aside}) {
        *way = *way ? std::optional(on_grid(**way)) : std::nullopt;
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

/// At the start of the clip for 0, and at its end for 1.
Particles at_rest(const Stage& stage, std::size_t end) {
    const Cord& cord = stage.cord;
    const Surroundings rest = solver_input(stage.rests[end], stage.rests[end].from);
    Particles rope = cord.options.solver == RopeSolver::ik
                         ? lay_out(cord, rest, downward(cord.options))
                         : settle_physics(cord, rest);
    carry(rope.positions, solver_input(stage.at(end == 0 ? 0 : stage.duration), stage.origin));
    return rope;
}

/// A motion for the rope to end on.
using Closing = std::function<Pose(double time, const Surroundings&)>;

/// Draws the rope toward the motion from `early` to `late`, ever harder as the clip ends. The
/// solver runs after this, so links keep their length and stay out of colliders, as they would not
/// in a cross-fade.
void draw_toward(Particles& rope, const Pose& early, const Pose& late, double left, double window) {
    constexpr double order = 5;     // The difference falls as this power of the time left,
    constexpr double fastest = 100; // until it does so at this rate, in 1/s.
    const double gain =
        smoothstep(2 * (1 - left / window)) * order / std::max(left, order / fastest) / step_rate;
    for (std::size_t index = 1; index < rope.positions.size(); ++index) {
        rope.positions[index] = mix(rope.positions[index], early.points[index], gain);
        rope.velocities[index] = mix(rope.velocities[index],
                                     (late.points[index] - early.points[index]) * step_rate, gain);
    }
}

/// Plays the clip once, and returns the record of it. Its last `seconds` lead into `closing`.
PoseKeys play(Particles& rope, const Stage& stage, double seconds, const Closing& closing) {
    // A float's rounding of the duration must not add a step.
    const auto steps = static_cast<std::size_t>(std::ceil(stage.duration * step_rate * (1 - 1e-6)));
    // The record has 240 poses a second, or fewer if it would then pass the limit of samples.
    const std::size_t stride =
        std::max<std::size_t>(4, steps * rope.positions.size() / (2 * limits::samples));
    const auto advance = stage.cord.options.solver == RopeSolver::ik ? step_ik : step_physics;
    PoseKeys record{{0, {rope.positions}}};
    std::optional<Pose> wanted;
    for (std::size_t step = 1; step <= steps; ++step) {
        const double time = step == steps ? stage.duration : static_cast<double>(step) / step_rate;
        const Surroundings next = solver_input(stage.at(time), stage.origin);
        const auto jump = std::ranges::upper_bound(stage.jumps, time - 1 / step_rate - step_margin,
                                                   {}, &Span::to);
        if (jump != stage.jumps.end() && jump->from < time + step_margin) {
            carry(rope.positions, next); // An end that jumps takes the rope with it.
            wanted.reset();
        }
        if (const double left = stage.duration - time; left < seconds) {
            Pose late = closing(time, next);
            if (wanted) {
                draw_toward(rope, *wanted, late, left, seconds);
            }
            wanted = std::move(late);
        }
        advance(rope, stage.cord, next);
        if (step == steps || step % stride == 0) {
            record.push_back({time, {rope.positions}});
        }
    }
    // Little is left to make up, unless the rope has snagged.
    const Pose last = record.back().value;
    for (Probe<Pose>& key : record) {
        const double share = wanted ? smoothstep(1 - 2 * (stage.duration - key.time) / seconds) : 0;
        for (std::size_t point = 0; share > 0 && point < last.points.size(); ++point) {
            key.value.points[point] += (wanted->points[point] - last.points[point]) * share;
        }
    }
    return record;
}

PoseKeys play_loop(Particles& rope, const Stage& stage, double warm_ups) {
    // Each pass plays the same cycle. Between passes the rope is taken back by the root's travel.
    const Eigen::Translation3d shift(stage.origin);
    Affine back = shift.inverse() * stage.ending.cycle->inverse() * shift;
    back.matrix() = back.matrix().unaryExpr([](double value) { return on_grid(value); });
    PoseKeys lead_in;
    for (int cycle = 0; cycle < warm_ups; ++cycle) {
        lead_in = play(rope, stage, 0, nullptr);
        for (std::size_t index = 0; index < rope.positions.size(); ++index) {
            rope.positions[index] = back * rope.positions[index];
            rope.velocities[index] = back.linear() * rope.velocities[index];
        }
        carry(rope.positions, solver_input(stage.at(0), stage.origin));
    }
    return play(rope, stage, std::min(closing_seconds, stage.duration),
                [&](double time, const Surroundings&) { return value_at(lead_in, time); });
}

PoseKeys play_once(Particles& rope, const Stage& stage) {
    const double seconds = std::min(stage.ending.settle, stage.duration);
    const Pose rest{seconds > 0 ? at_rest(stage, 1).positions : rope.positions};
    return play(rope, stage, seconds, [&](double, const Surroundings& now) {
        Pose pose = rest;
        carry(pose.points, now);
        return pose;
    });
}

/// A share of the length. Less stretch than this cannot be seen.
constexpr double noticeable_stretch = 0.02;

/// Metres. An end that is no deeper in something only touches it.
constexpr double noticeable_depth = 0.005;

/// The collider that the most of the rope lies against, or else the ground.
std::string obstacle_of(const Pose& pose, const Surroundings& now, const Rigging& rigging) {
    constexpr double touching = 1.2; // Of the radius.
    std::string name = "--ground";
    std::ptrdiff_t most = 0;
    for (std::size_t index = 0; index < now.capsules.size(); ++index) {
        const Capsule& capsule = now.capsules[index];
        const auto count = std::ranges::count_if(pose.points, [&](const Vec3& point) {
            return distance_to_segment(point, capsule.from, capsule.to) < capsule.radius * touching;
        });
        if (count > most || (index == 0 && !now.ground)) {
            most = count;
            name = rigging.colliders[index].name;
        }
    }
    return name;
}

std::string stretch_text(const Pose& pose, const Surroundings& now, const Rigging& rigging,
                         double stretch) {
    const double by_ends = distance(now.from, *now.to) / now.length - 1;
    if (by_ends > stretch / 2) {
        return fmt::format(
            "the ends are farther apart than --length {:g}, and stretch the rope by {:.1f}%",
            now.length, 100 * stretch);
    }
    return fmt::format("the way round {} stretches the rope by {:.1f}%. Move or shrink that, or "
                       "lengthen the rope",
                       obstacle_of(pose, now, rigging), 100 * stretch);
}

} // namespace

std::function<Pose(double time)> simulate(const Stage& stage) {
    const Cord& cord = stage.cord;
    const double warm_ups =
        stage.ending.cycle
            ? std::min(std::ceil(warm_up_seconds / stage.duration), most_warm_up_cycles)
            : 0;
    if (stage.duration * (1 + warm_ups) * step_rate * cord.options.links > limits::link_steps) {
        fail("{:g} s of {} links at {:g} Hz is past the limit of {:g} link steps. Use --range, "
             "fewer --cycles or fewer --links",
             stage.duration, cord.options.links, step_rate, limits::link_steps);
    }
    Particles rope = at_rest(stage, 0);
    const auto record = std::make_shared<const PoseKeys>(
        stage.ending.cycle ? play_loop(rope, stage, warm_ups) : play_once(rope, stage));
    return [record, at = stage.at, has_head = cord.head > 0](double time) {
        Pose pose = value_at(*record, time);
        if (has_head) {
            pose.heading = pose.points.back() - pose.points[pose.points.size() - 2];
            pose.points.pop_back();
        }
        carry(pose.points, at(time));
        return pose;
    };
}

std::map<std::string, Strain> find_strains(const Strand& strand, const Stage& stage,
                                           const Rigging& rigging) {
    constexpr double rate = 30;
    std::map<std::string, Strain> worst;
    for (const double time : sample_times(strand, rate)) {
        const auto has_time = [&](const Span& window) { return window.contains(time); };
        if (!rigging.windows.empty() && std::ranges::none_of(rigging.windows, has_time)) {
            continue;
        }
        const Surroundings now = stage.at(time);
        const auto keep = [&](const std::string& kind, double amount, const std::string& text) {
            if (Strain& strain = worst[kind]; amount > strain.amount) {
                strain = {amount, strand.duration > 0
                                      ? fmt::format("{} at {:.2f} s: {}", strand.name, time, text)
                                      : text};
            }
        };
        const auto check_end = [&](const char* end, const Vec3& point) {
            const auto bury = [&](const char* where, const std::string& name, double depth) {
                if (depth > noticeable_depth) {
                    keep(std::string(end) + where, depth,
                         fmt::format("the {} end is {:.0f} mm {} {}, so the rope passes through it",
                                     end, depth * 1000, where, name));
                }
            };
            bury("under", "the floor of --ground", now.ground ? *now.ground - point.y() : 0);
            for (std::size_t index = 0; index < now.capsules.size(); ++index) {
                const Capsule& capsule = now.capsules[index];
                bury("inside", rigging.colliders[index].name,
                     capsule.radius - distance_to_segment(point, capsule.from, capsule.to));
            }
        };
        check_end("--from", now.from);
        if (now.to) {
            check_end("--to", *now.to);
            const Pose pose = strand.at(time);
            if (const double stretch = arc_lengths(pose.points).back() / now.length - 1;
                stretch > noticeable_stretch) {
                keep("stretch", stretch, stretch_text(pose, now, rigging, stretch));
            }
        }
    }
    return worst;
}

} // namespace trailbake::rope
