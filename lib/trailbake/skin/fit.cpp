#include "trailbake/core/banded.h"
#include "trailbake/skin/minimise.h"
#include "trailbake/skin/rail_cost.h"

// Poses that are right on each key are wrong between the keys, where a joint can only move straight
// and turn evenly. So all the keys of a strip are moved together, until its rails are nearest to
// the truth on the keys and between them.

namespace trailbake {
namespace {

/// It turns about the middle of the rails, and not about its pivot, so that a turn and a move do
/// different things.
struct FittedKey {
    Vec3 centre;
    Quat rotation;
    double scale = 0;
};

/// A step has a move, a turn and a growth for each key.
constexpr Eigen::Index freedoms = 7;

/// For each key, each deformer.
using Poses = std::vector<FittedKey>;

template <class Vector>
auto part_for(Vector& step, std::size_t pose) {
    return step.template segment<freedoms>(freedoms * static_cast<Eigen::Index>(pose));
}

// In a chain, each deformer from the third on hangs from the one before, up to its `end`. The head
// is left out, since its direction is the least steady, and so is a tail that has its own parent.
//
// The fit moves keys in the body's space, where each has little to do with the others. An engine
// blends them in their parents' spaces. These functions go from one to the other, and take the
// cost's slopes back.

Mat3 unit_axes(const Frame& frame) {
    const Vec3 side = frame.side.normalized();
    const Vec3 up = frame.up.normalized();
    return (Mat3() << side, up, side.cross(up)).finished();
}

/// Takes keys, `count` for each time, into their parents' spaces.
std::vector<FittedKey> to_chain(std::span<const FittedKey> keys, std::size_t count,
                                std::size_t end) {
    std::vector<FittedKey> local(keys.begin(), keys.end());
    for (std::size_t first = 0; first < keys.size(); first += count) {
        for (std::size_t index = first + first_chained; index < first + end; ++index) {
            const Quat back = keys[index - 1].rotation.conjugate();
            local[index].centre = back * (keys[index].centre - keys[index - 1].centre);
            local[index].rotation = back * keys[index].rotation;
        }
    }
    return local;
}

/// Makes slopes by those keys into slopes by `keys`.
void slopes_from_chain(std::span<const FittedKey> keys, std::size_t count, std::size_t end,
                       Eigen::VectorXd& slopes) {
    for (std::size_t first = 0; first < keys.size(); first += count) {
        for (std::size_t index = first + first_chained; index < first + end; ++index) {
            const FittedKey& parent = keys[index - 1];
            const Eigen::Index own = freedoms * static_cast<Eigen::Index>(index);
            const Vec3 force = parent.rotation * slopes.segment<3>(own);
            const Vec3 torque = parent.rotation * slopes.segment<3>(own + 3);
            slopes.segment<6>(own) << force, torque;
            // When only the parent moves, its child's key takes that move out again.
            slopes.segment<3>(own - freedoms) -= force;
            slopes.segment<3>(own - freedoms + 3) -=
                torque + (keys[index].centre - parent.centre).cross(force);
        }
    }
}

/// Takes frames from their parents' spaces to the body's.
void pose_chain(std::span<Frame> frames) {
    for (std::size_t index = first_chained; index < frames.size(); ++index) {
        const Mat3 axes = unit_axes(frames[index - 1]);
        Frame& frame = frames[index];
        frame = {frames[index - 1].origin + axes * frame.origin, axes * frame.up,
                 axes * frame.side};
    }
}

/// Takes the slopes by those frames to their parents' spaces. Each gains the force of all that hang
/// from it, and `torques` gets their moment.
void chain_slopes(std::span<const Frame> frames, std::span<Frame> slopes, std::span<Vec3> torques) {
    Vec3 torque = Vec3::Zero();
    for (std::size_t index = frames.size(); index-- > first_chained;) {
        const Frame& frame = frames[index];
        const Mat3 back = unit_axes(frames[index - 1]).transpose();
        Frame& slope = slopes[index];
        torques[index] = back * torque;
        torque += frame.up.cross(slope.up) + frame.side.cross(slope.side) +
                  (frame.origin - frames[index - 1].origin).cross(slope.origin);
        slopes[index - 1].origin += slope.origin;
        slope = {back * slope.origin, back * slope.up, back * slope.side};
    }
    torques[first_chained - 1] = torque;
}

/// The truth at one time, in the space of the body's keys.
struct Instant {
    std::size_t key = 0;
    double fraction = 0; ///< Of the way to the next key.
    Affine head_parent;
    std::optional<Affine> tail_parent;
    RailTargets targets;
};

/// What is the same all through a strip.
struct StripFit {
    const FitRequest& request;
    const Skin& skin = request.skin;
    RailSamples samples = sample_rails(request);
    double centre = 0;                         ///< Of the rails, on Y.
    double inertia = 0;                        ///< Their mean squared distance from it.
    double goal = request.goal * request.goal; ///< A squared miss that is not worth mending.
    int moments_in_interval = 3; ///< It looks at each key, and evenly between it and the next.
    std::size_t chain_end = 0;   ///< 0 if there is no chain.
    /// The normal equations of a least-squares spline through the rows, for solve_banded.
    std::vector<std::array<double, 4>> equations{skin.deformers};

    /// From the centre to a deformer's pivot, in its frame.
    Vec3 to_pivot(std::size_t deformer) const {
        return pivot_of(skin.set, deformer) - Vec3::UnitY() * centre;
    }
};

StripFit make_fit(const FitRequest& request) {
    StripFit fit{request};
    const std::size_t count = fit.skin.deformers;
    for (const RowWeights& row : fit.samples.rows) {
        for (int point = 0; point < 4; ++point) {
            for (int other = point; other < 4; ++other) {
                fit.equations[row.first + point][other - point] +=
                    row.weights[point] * row.weights[other];
            }
        }
    }
    if (const std::optional<Rod>& rod = fit.skin.set.rod) {
        const Vec2 arms(fit.samples.arm / request.size, 0.7 / static_cast<double>(count));
        fit.inertia = 2 * arms.squaredNorm();
        fit.moments_in_interval *= request.is_thorough ? 2 : 1;
        if (rod->is_chained) {
            fit.chain_end = rod->tail_bone ? count - 1 : count;
        }
        return fit;
    }
    const std::span rails = std::span(fit.samples.offsets).first(fit.samples.rails);
    for (const Vec2& rail : rails) {
        fit.centre += rail.y() / static_cast<double>(rails.size());
    }
    // Between keys a turn also acts a little through the pivot.
    fit.inertia = 0.03 + 0.01 * fit.to_pivot(1).squaredNorm();
    for (const Vec2& rail : rails) {
        fit.inertia +=
            (rail - Vec2(0, fit.centre)).squaredNorm() / static_cast<double>(rails.size());
    }
    return fit;
}

TRAILBAKE_HOT Instant make_instant(const StripFit& fit, std::size_t key, double fraction) {
    const FitRequest& request = fit.request;
    const double time =
        mix(request.times[key], request.times[fraction > 0 ? key + 1 : key], fraction);
    const Parents parents = request.parents(time);
    const Affine to_body = parents.body.inverse();
    std::vector<Frame> frames = request.strip.frames(time, fit.samples.places);
    for (Frame& frame : frames) {
        frame = transformed(to_body, frame);
    }
    return {key, fraction, to_body * parents.head,
            parents.tail ? std::optional(to_body * *parents.tail) : std::nullopt,
            rail_targets(fit.samples, frames)};
}

/// Where a pose's joint stands.
Vec3 pivot_point(const StripFit& fit, const FittedKey& pose, std::size_t deformer) {
    return pose.centre + pose.rotation * fit.to_pivot(deformer) * pose.scale;
}

/// A deformer between two keys.
struct Blend {
    Vec2 weights; ///< Of the keys' rotations.
    Quat rotation;
    double scale = 0;
    Frame axes; ///< At a scale of 1, from the pivot.
};

Blend blend(const FittedKey& early, const FittedKey& late, double fraction, const Vec3& pivot) {
    // The first terms of the series that `slerp` sums.
    const double cosine = dot(early.rotation, late.rotation);
    const auto weight = [gap = std::abs(cosine) - 1](double part) {
        return part *
               (1 + (part * part - 1) * (1.0 / 3) * gap * (1 + (part * part - 4) * 0.1 * gap));
    };
    const Vec2 weights(weight(1 - fraction), std::copysign(weight(fraction), cosine));
    const Quat rotation(early.rotation.coeffs() * weights[0] + late.rotation.coeffs() * weights[1]);
    const Mat3 axes = rotation.toRotationMatrix();
    return {weights,
            rotation,
            mix(early.scale, late.scale, fraction),
            {axes * -pivot, axes.col(1), axes.col(0)}};
}

/// The keys from `first` to `last`, with the moments between them, as `minimise` takes a problem.
/// Its two ends are held, unless they are one key.
struct KeyRun {
    const StripFit& fit;
    std::span<const Instant> moments;
    std::size_t first = 0;
    std::size_t last = 0;
    double severe = HUGE_VAL; ///< As for rail_cost.

    std::span<FittedKey> part_of(Poses& all) const {
        const std::size_t count = fit.skin.deformers;
        return std::span(all).subspan(first * count, (last + 1 - first) * count);
    }
};

struct RunCost {
    double cost = 0;
    Eigen::VectorXd gradient;
    bool is_good_enough = false;
    std::vector<double> worst; ///< The largest squared miss of each moment.
};

TRAILBAKE_HOT RunCost evaluate(const KeyRun& run, const Poses& given) {
    const StripFit& fit = run.fit;
    const std::size_t count = fit.skin.deformers;
    const Poses chained = fit.chain_end > 0 ? to_chain(given, count, fit.chain_end) : Poses();
    const Poses& poses = fit.chain_end > 0 ? chained : given;
    RunCost value{.gradient = Eigen::VectorXd::Zero(freedoms * std::ssize(poses))};
    value.worst.reserve(run.moments.size());
    const auto pivots = tabulate(poses.size(), [&](std::size_t index) {
        return pivot_point(fit, poses[index], index % count);
    });
    std::vector<Blend> blends(count);
    std::vector<Frame> frames(count);
    std::vector<Frame> slopes(count);
    std::vector<Vec3> torques(count, Vec3::Zero()); // From the rest of a chain.
    for (const Instant& moment : run.moments) {
        const std::size_t early = (moment.key - run.first) * count;
        const std::size_t late = moment.fraction > 0 ? early + count : early;
        for (std::size_t joint = 0; joint < count; ++joint) {
            const Blend& now = blends[joint] =
                blend(poses[early + joint], poses[late + joint], moment.fraction,
                      pivot_of(fit.skin.set, joint));
            const Vec3 pivot = mix(pivots[early + joint], pivots[late + joint], moment.fraction);
            frames[joint] = {pivot + now.axes.origin * now.scale, now.axes.up * now.scale,
                             now.axes.side * now.scale};
            slopes[joint] = {};
        }
        frames[0] = transformed(moment.head_parent, frames[0]);
        if (moment.tail_parent) {
            frames.back() = transformed(*moment.tail_parent, frames.back());
        }
        pose_chain(std::span(frames).first(fit.chain_end));
        const RailCost cost = rail_cost(fit.samples, moment.targets, frames, run.severe, slopes);
        value.cost += cost.sum;
        value.worst.push_back(cost.worst);
        slopes[0] = transformed(Affine(moment.head_parent.linear().transpose()), slopes[0]);
        if (moment.tail_parent) {
            slopes.back() =
                transformed(Affine(moment.tail_parent->linear().transpose()), slopes.back());
        }
        chain_slopes(std::span(frames).first(fit.chain_end), slopes, torques);

        // Back through the blend to both keys, as slopes by their pivots, turns and scales.
        for (std::size_t joint = 0; joint < count; ++joint) {
            const Blend& now = blends[joint];
            const Frame& slope = slopes[joint];
            const Frame& axes = now.axes;
            const Vec3 torque = (axes.origin.cross(slope.origin) + axes.up.cross(slope.up) +
                                 axes.side.cross(slope.side)) *
                                    now.scale +
                                torques[joint];
            const double growth = dot(axes.origin, slope.origin) + dot(axes.up, slope.up) +
                                  dot(axes.side, slope.side);
            const auto add = [&](std::size_t index, double share, double weight) {
                const Quat away = poses[index].rotation * now.rotation.conjugate();
                auto sum = part_for(value.gradient, index);
                sum.head<3>() += slope.origin * share;
                sum.segment<3>(3) += (torque * away.w() + away.vec().cross(torque)) * weight;
                sum[6] += growth * share;
            };
            add(early + joint, 1 - moment.fraction, now.weights[0]);
            if (late != early) {
                add(late + joint, moment.fraction, now.weights[1]);
            }
        }
    }
    // A pose that turns or grows about its centre also moves its pivot.
    for (std::size_t index = 0; index < poses.size(); ++index) {
        auto sum = part_for(value.gradient, index);
        const Vec3 to_pivot = poses[index].rotation * fit.to_pivot(index % count);
        sum.segment<3>(3) += to_pivot.cross(sum.head<3>()) * poses[index].scale;
        sum[6] += dot(to_pivot, sum.head<3>());
    }
    slopes_from_chain(given, count, fit.chain_end, value.gradient);
    value.is_good_enough = std::ranges::max(value.worst) <= fit.goal;
    return value;
}

TRAILBAKE_HOT Poses moved(const KeyRun& run, Poses poses, const Eigen::VectorXd& step) {
    const double first_rail = run.fit.samples.offsets.front().y() - run.fit.centre;
    for (std::size_t index = 0; index < poses.size(); ++index) {
        const auto part = part_for(step, index);
        FittedKey& pose = poses[index];
        pose.centre += part.head<3>();
        pose.rotation =
            (Quat(1, part[3] / 2, part[4] / 2, part[5] / 2) * pose.rotation).normalized();
        const double wanted = pose.scale + part[6];
        // A joint cannot shrink past nothing. Then the other rails give way, and not the first.
        pose.scale = std::max(wanted, std::min(pose.scale, hidden_scale));
        if (pose.scale > wanted) {
            pose.centre -= pose.rotation * Vec3::UnitY() * ((pose.scale - wanted) * first_rail);
        }
    }
    return poses;
}

// Solves as if no row could slide and nothing lay between the keys. Each key is then a plain
// least-squares spline.
TRAILBAKE_HOT Eigen::VectorXd precondition(const KeyRun& run, Eigen::VectorXd slope) {
    const StripFit& fit = run.fit;
    const FitRequest& request = fit.request;
    const auto count = static_cast<Eigen::Index>(fit.skin.deformers);
    const double weight = 2.0 * fit.moments_in_interval * static_cast<double>(fit.samples.rails);
    std::vector<std::array<double, 4>> rows;
    for (std::size_t key = run.first; key <= run.last; ++key) {
        double* const own = part_for(slope, (key - run.first) * fit.skin.deformers).data();
        Eigen::Map<Eigen::Matrix<double, freedoms, Eigen::Dynamic>> columns(own, freedoms, count);
        if (run.first < run.last && (key == run.first || key == run.last)) {
            columns.setZero();
            continue;
        }
        // An end that is tied is held.
        const bool holds_tail = request.times[key] <= request.strip.tail_tied_until;
        const int first = holds_tail || request.times[key] <= request.strip.tied_until ? 1 : 0;
        const Eigen::Index end = holds_tail ? count - 1 : count;
        columns.leftCols(first).setZero();
        columns.rightCols(count - end).setZero();
        rows.assign(fit.equations.begin() + first, fit.equations.begin() + end);
        solve_banded(std::span(rows),
                     [&](std::size_t row) { return columns.col(first + static_cast<int>(row)); });
        columns.topRows<3>() *= 1 / weight;
        columns.middleRows<3>(3) *= 1 / (weight * fit.inertia * request.size * request.size);
        columns.row(6) *= fit.skin.set.rod ? 0 : 1 / (weight * fit.inertia);
    }
    return slope;
}

/// Least squares first, and then with the worst misses counting more.
void fit_run(Poses& all, KeyRun run) {
    const FitRequest& request = run.fit.request;
    const int steps = request.skin.set.rod && request.is_thorough ? 30 : 12;
    const std::span<FittedKey> part = run.part_of(all);
    Poses poses(part.begin(), part.end());
    RunCost value = minimise(run, poses, steps);
    // One round more is enough, unless the miss is still plain to see.
    constexpr int most_rounds = 5;
    const double plain = request.size / 50;
    for (int round = 0; round < most_rounds && !value.is_good_enough; ++round) {
        const double worst = std::ranges::max(value.worst);
        if (round > 0 && worst < plain * plain) {
            break;
        }
        run.severe = worst / (round > 0 ? 20 : 6);
        value = minimise(run, poses, steps);
    }
    std::ranges::copy(poses, part.begin());
}

/// Fits each run of the keys from `first` to `last` that is not near enough already.
void fit_runs(Poses& all, const StripFit& fit, std::size_t first, std::size_t last) {
    const std::span<const double> times = fit.request.times;
    std::vector<Instant> moments;
    for (std::size_t key = first; key < last; ++key) {
        const bool is_step = times[key + 1] - times[key] < 2 * step_margin;
        // A rod is fitted at its full size, which is wasted where it is too small to see.
        const bool is_hidden = fit.skin.set.rod && fit.request.strip.state(times[key]).size < 0.1;
        for (int part = 0; !is_hidden && part < (is_step ? 1 : fit.moments_in_interval); ++part) {
            moments.push_back(make_instant(fit, key, 1.0 * part / fit.moments_in_interval));
        }
    }
    if (moments.empty()) {
        return;
    }
    const KeyRun whole{fit, moments, first, last};
    const std::span<FittedKey> part = whole.part_of(all);
    const std::vector<double> worst = evaluate(whole, {part.begin(), part.end()}).worst;
    std::vector<KeyRun> runs;
    for (std::size_t index = 0; index < moments.size(); ++index) {
        if (const std::size_t key = moments[index].key; worst[index] > fit.goal) {
            // Both keys of the interval must be free.
            const std::size_t from = std::max(key, first + 1) - 1;
            if (runs.empty() || runs.back().last <= from) {
                runs.push_back({.fit = fit, .first = from});
            }
            runs.back().last = std::min(key + 2, last);
        }
    }
    for (KeyRun& run : runs) {
        run.moments = {std::ranges::lower_bound(moments, run.first, {}, &Instant::key),
                       std::ranges::lower_bound(moments, run.last, {}, &Instant::key)};
        fit_run(all, run);
    }
}

} // namespace

std::vector<std::vector<Transform>> fit_deformers(const FitRequest& request) {
    const StripFit fit = make_fit(request);
    const std::size_t count = fit.skin.deformers;
    const auto places =
        tabulate(count, [&](std::size_t joint) { return deformer_place(fit.skin, joint); });
    // The first guess is each deformer on the truth. That rounds corners, but cannot fold.
    Poses poses;
    std::vector<double> girths;
    for (const double time : request.times) {
        const Parents parents = request.parents(time);
        std::vector to_parent(count, parents.body.inverse());
        to_parent.front() = parents.head.inverse();
        to_parent.back() = parents.tail.value_or(parents.body).inverse();
        for (const Frame& frame : request.strip.frames(time, places)) {
            const Transform joint =
                to_joint(transformed(to_parent[poses.size() % count], frame), fit.centre);
            poses.push_back({joint.translation, joint.rotation, joint.scale.y()});
            girths.push_back(frame.girth);
        }
        // A flat head shows no roll, and with none its Y turns by the shortest way.
        if (const std::size_t head = poses.size() - count;
            head > 0 && time <= request.strip.tied_until && !fit.samples.has_sides &&
            girths[head] == 1) {
            const Quat& before = poses[head - count].rotation;
            poses[head].rotation =
                (rotation_between(before * Vec3::UnitY(), poses[head].rotation * Vec3::UnitY()) *
                 before)
                    .normalized();
        }
    }
    const std::size_t last = request.times.size() - 1;
    for (const std::size_t end : {std::size_t{0}, last}) {
        fit_run(poses, {fit, std::array{make_instant(fit, end, 0)}, end, end});
    }
    // A long strip is taken in parts that overlap, so that memory does not grow with it.
    constexpr std::size_t part = 48;
    constexpr std::size_t overlap = 3;
    for (std::size_t first = 0; first + (first > 0 ? overlap : 0) < last; first += part - overlap) {
        fit_runs(poses, fit, first, std::min(first + part, last));
    }
    std::vector<std::vector<Transform>> keys(count);
    for (std::size_t index = 0; index < poses.size(); ++index) {
        const FittedKey& pose = poses[index];
        keys[index % count].push_back({pivot_point(fit, pose, index % count), pose.rotation,
                                       Vec3(girths[index], 1, girths[index]) * pose.scale});
    }
    for (std::size_t deformer = fit.chain_end; deformer-- > first_chained;) {
        for (std::size_t key = 0; key <= last; ++key) {
            Transform& own = keys[deformer][key];
            own = to_transform(to_matrix(keys[deformer - 1][key]).inverse() * to_matrix(own));
        }
    }
    return keys;
}

} // namespace trailbake
