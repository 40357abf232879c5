#include "trailbake/trail/frame_fit.h"

#include "trailbake/core/hot.h"
#include "trailbake/curve/frames.h"

#include <Eigen/Cholesky>

namespace trailbake {
namespace {

// Gauss-Newton on a move and a turn of every key. A frame ties only its two keys together, so the
// normal equations are block tridiagonal, and a step takes time in proportion to the keys.

using Vec6 = Eigen::Matrix<double, 6, 1>;
using Mat6 = Eigen::Matrix<double, 6, 6>;

/// Each frame is compared with the path at the ends of this many even pieces, its "marks". It is a
/// multiple of the joints that one frame usually has, so that the path's corners are among them.
constexpr int marks_per_frame = 8;
constexpr int fit_steps = 4;

/// The eye follows the tip. This is the weight of a squared error elsewhere.
constexpr double base_weight = 0.6;

/// Being off along the path shows only where it could change the order of the joints. Where marks
/// are this many metres apart, it counts half as much as being off across it.
constexpr double slow_step = 0.02;

/// Where one point of the joint should be, part of the way through a frame.
struct Aim {
    Vec3 local;
    double fraction = 0;
    Vec3 place;
    Mat3 weight; ///< Of the squared miss, by its direction.
};

using FrameAims = std::vector<Aim>;

using FramePath = std::array<Vec3, marks_per_frame + 1>;

/// 0 for a path that runs on through the frame, rising toward 1 for one that turns back in it. A
/// joint that is late there does not reach the turn.
double turning_back(const FramePath& places) {
    constexpr double gentle_cosine = 0.7; // 45 degrees.
    constexpr double sharp_cosine = -0.1;
    const auto heading = [&](int step) {
        const int from = std::clamp(step, 0, marks_per_frame - 1);
        return unit_or(places[from + 1] - places[from], Vec3::Zero());
    };
    double cosine = 1;
    for (int mark = 1; mark < marks_per_frame; ++mark) {
        cosine = std::min(cosine, heading(mark - 2).dot(heading(mark + 1)));
    }
    return 0.85 * smoothstep((gentle_cosine - cosine) / (gentle_cosine - sharp_cosine));
}

/// A joint cannot change its pace within a frame. So unless it is timed, it is aimed at each place
/// when it has covered that share of the way.
TRAILBAKE_HOT void add_aims(FrameAims& aims, const std::array<Blade, marks_per_frame + 1>& blades,
                            const Vec2& point, bool is_timed) {
    FramePath places;
    std::ranges::transform(blades, places.begin(),
                           [&](const Blade& blade) { return point_in_plane(blade, point); });
    const std::vector<double> lengths = arc_lengths(places);
    const bool by_length = !is_timed && lengths.back() > slow_step;
    const double slack = is_timed ? 0 : 1 - turning_back(places);
    for (int mark = 0; mark <= marks_per_frame; ++mark) {
        Mat3 weight = Mat3::Identity();
        for (const int side : {std::max(mark - 1, 0), std::min(mark, marks_per_frame - 1)}) {
            const Vec3 step = places[side + 1] - places[side];
            const double shows = slow_step / (slow_step + step.norm());
            const Vec3 along = unit_or(step, Vec3::Zero());
            weight -= along * along.transpose() * (slack * (1 - shows * shows) / 2);
        }
        const bool is_shared = mark % marks_per_frame == 0; // With the next frame.
        aims.push_back({Vec3(point.x(), joint_lever + point.y(), 0),
                        by_length ? lengths[mark] / lengths.back()
                                  : static_cast<double>(mark) / marks_per_frame,
                        places[mark],
                        weight * (point.y() == 1 ? 1 : base_weight) * (is_shared ? 0.5 : 1)});
    }
}

FrameAims aims_within(Span frame, const JointPath& path) {
    std::array<Blade, marks_per_frame + 1> blades;
    for (int mark = 0; mark <= marks_per_frame; ++mark) {
        blades[mark] =
            path.at(mix(frame.from, frame.to, static_cast<double>(mark) / marks_per_frame));
    }
    FrameAims aims;
    add_aims(aims, blades, {0, 1}, path.is_timed);
    add_aims(aims, blades, {0, 0}, path.is_timed);
    if (path.has_sides) {
        add_aims(aims, blades, {0.5, 0.5}, path.is_timed);
    }
    return aims;
}

/// From the joint to the aim's point, and from the aim to that point.
std::array<Vec3, 2> arm_and_miss(const Transform& from, const Transform& to, const Aim& aim) {
    const Transform pose = mix(from, to, aim.fraction);
    const Vec3 arm = pose.rotation * aim.local.cwiseProduct(pose.scale);
    return {arm, pose.translation + arm - aim.place};
}

Mat3 cross_matrix(const Vec3& vector) {
    Mat3 matrix;
    matrix << 0, -vector.z(), vector.y(), vector.z(), 0, -vector.x(), -vector.y(), vector.x(), 0;
    return matrix;
}

/// How a small turn of the later key turns the slerp at `fraction`, where `change` leads from the
/// earlier key to the later. A turn of the earlier key has the rest of the identity.
Mat3 slerp_response(const Quat& change, double fraction) {
    const double sine = change.vec().norm();
    if (sine < 1e-6) {
        return Mat3::Identity() * fraction;
    }
    const Mat3 axial = change.vec() * change.vec().transpose() / (sine * sine);
    const double gain = slerp_as_given(Quat::Identity(), change, fraction).vec().norm() / sine;
    const Quat lag = slerp_as_given(Quat::Identity(), change.conjugate(), (1 - fraction) / 2);
    return axial * fraction + lag.toRotationMatrix() * (Mat3::Identity() - axial) * gain;
}

/// One key's rows of the normal equations.
struct KeyEquations {
    Mat6 own = Mat6::Zero();
    Mat6 with_next = Mat6::Zero();
    Vec6 pull = Vec6::Zero();
};

/// `usual` is the root of the mean squared miss. Larger misses weigh more, since the worst shows.
TRAILBAKE_HOT void add_frame_equations(std::span<KeyEquations, 2> keys, const Transform& from,
                                       const Transform& to, const FrameAims& aims, double usual) {
    const Quat change = on_side_of(from.rotation, to.rotation) * from.rotation.conjugate();
    for (const Aim& aim : aims) {
        const auto [arm, miss] = arm_and_miss(from, to, aim);
        const Mat3 weight = aim.weight * (0.5 + std::sqrt(miss.dot(aim.weight * miss)) / usual);
        const Mat3 turning = -cross_matrix(arm);
        Eigen::Matrix<double, 3, 6> late;
        late << Mat3::Identity() * aim.fraction, turning * slerp_response(change, aim.fraction);
        Eigen::Matrix<double, 3, 6> early;
        early << Mat3::Identity(), turning;
        early -= late;
        const Eigen::Matrix<double, 6, 3> weighted_early = early.transpose() * weight;
        const Eigen::Matrix<double, 6, 3> weighted_late = late.transpose() * weight;
        keys[0].own += weighted_early * early;
        keys[0].with_next += weighted_early * late;
        keys[0].pull -= weighted_early * miss;
        keys[1].own += weighted_late * late;
        keys[1].pull -= weighted_late * miss;
    }
}

/// A run of frames that is fitted as one.
struct Stretch {
    std::vector<FrameAims> frames;
    std::vector<bool> pinned; ///< For each key. It can still roll.
};

TRAILBAKE_HOT double mean_square_miss(std::span<const Probe<Transform>> keys,
                                      std::span<const FrameAims> frames) {
    double sum = 0;
    double count = 0;
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        for (const Aim& aim : frames[frame]) {
            const Vec3 miss = arm_and_miss(keys[frame].value, keys[frame + 1].value, aim)[1];
            sum += miss.dot(aim.weight * miss);
            ++count;
        }
    }
    return sum / count;
}

/// The keys after one damped Gauss-Newton step.
TRAILBAKE_HOT JointKeys stepped(JointKeys keys, const Stretch& stretch, double usual,
                                double damping) {
    std::vector<KeyEquations> equations(keys.size());
    for (std::size_t frame = 0; frame < stretch.frames.size(); ++frame) {
        add_frame_equations(std::span(equations).subspan(frame).first<2>(), keys[frame].value,
                            keys[frame + 1].value, stretch.frames[frame], usual);
    }
    std::vector<Mat6> freedoms(keys.size(), Mat6::Identity());
    for (std::size_t key = 0; key < keys.size(); ++key) {
        if (stretch.pinned[key]) {
            Vec6 roll = Vec6::Zero();
            if (key > 0 && key + 1 < keys.size()) {
                roll.tail<3>() = keys[key].value.rotation * Vec3::UnitY();
            }
            freedoms[key] = roll * roll.transpose();
        }
    }
    // Elimination leaves each key's step as `pull` less `with_next` times the next key's.
    for (std::size_t key = 0; key < keys.size(); ++key) {
        KeyEquations& rows = equations[key];
        const Mat6& free = freedoms[key];
        const Eigen::LLT<Mat6> solver(free * rows.own * free + Mat6::Identity() * damping);
        const Mat6 coupling = free * rows.with_next;
        rows.with_next = solver.solve(coupling);
        rows.pull = solver.solve(free * rows.pull);
        if (key + 1 < keys.size()) {
            equations[key + 1].own -= coupling.transpose() * rows.with_next;
            equations[key + 1].pull -= coupling.transpose() * rows.pull;
        }
    }
    Vec6 step = Vec6::Zero();
    for (std::size_t key = keys.size(); key-- > 0;) {
        step = freedoms[key] * (equations[key].pull - equations[key].with_next * step);
        Transform& pose = keys[key].value;
        pose.translation += step.head<3>();
        pose.rotation =
            (Quat(1, step[3] / 2, step[4] / 2, step[5] / 2) * pose.rotation).normalized();
    }
    return keys;
}

void fit_stretch(std::span<Probe<Transform>> keys, const Stretch& stretch) {
    double damping = 1e-3; // Keeps the roll near the bone's own, where it is free.
    // A step favours the larger misses, so it may raise the mean a little and still be kept.
    constexpr double allowed_rise = 1.1;
    constexpr double damping_after_failure = 30;
    double cost = mean_square_miss(keys, stretch.frames);
    for (int step = 0; step < fit_steps; ++step) {
        const JointKeys trial =
            stepped({keys.begin(), keys.end()}, stretch, std::sqrt(cost), damping);
        if (const double trial_cost = mean_square_miss(trial, stretch.frames);
            trial_cost < cost * allowed_rise) {
            std::ranges::copy(trial, keys.begin());
            cost = trial_cost;
        } else {
            damping *= damping_after_failure;
        }
    }
}

} // namespace

Transform to_lever_joint(const Blade& blade) {
    Transform joint = to_joint(blade);
    joint.translation -= (blade.tip - blade.base) * joint_lever;
    return joint;
}

JointKeys fit_on_frames(std::span<const double> times, const JointPath& path, double tolerance) {
    JointKeys keys;
    keys.reserve(times.size());
    for (const double time : times) {
        keys.push_back({time, to_lever_joint(path.at(time))});
    }
    const auto pinned = [&](std::size_t key) {
        return key == 0 || key + 1 == keys.size() || path.is_pinned(times[key]);
    };
    std::vector<FrameAims> aims(keys.size() - 1);
    std::vector<bool> fitted(keys.size() + 1); // For each frame, from the one before the first.
    for (std::size_t frame = 0; frame < aims.size(); ++frame) {
        if (path.is_pinned(times[frame]) && path.is_pinned(times[frame + 1])) {
            continue;
        }
        aims[frame] = aims_within({times[frame], times[frame + 1]}, path);
        if (mean_square_miss(std::span(keys).subspan(frame), {&aims[frame], 1}) >
            tolerance * tolerance) {
            // This frame and both its neighbours, so that both its keys are free to move.
            std::fill_n(fitted.begin() + static_cast<std::ptrdiff_t>(frame), 3, true);
        }
    }
    for (std::size_t first = 0; first < aims.size(); ++first) {
        Stretch stretch{{}, {true}};
        for (std::size_t frame = first; frame < aims.size() && fitted[frame + 1]; ++frame) {
            stretch.frames.push_back(std::move(aims[frame]));
            stretch.pinned.push_back(pinned(frame + 1) || !fitted[frame + 2]);
        }
        if (!stretch.frames.empty()) {
            fit_stretch(std::span(keys).subspan(first, stretch.pinned.size()), stretch);
            first += stretch.frames.size();
        }
    }
    return keys;
}

} // namespace trailbake
