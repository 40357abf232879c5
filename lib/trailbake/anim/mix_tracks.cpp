#include "trailbake/anim/mix_tracks.h"

#include <memory>

namespace trailbake {
namespace {

/// With a knot this often, and one between any two keys, nothing turns far from one to the next.
constexpr double side_rate = 30;

/// Radians. A track that jumps by more has started anew, and its old side means nothing.
constexpr double fresh_start = 1.5;

/// A sum of quaternions that is shorter than this is rounding noise.
constexpr double cancelled = 1e-6;

/// From each time on, the quaternion whose side a track's rotation takes.
struct Sides {
    std::vector<double> times;
    std::vector<Quat> rotations;
};

struct TrackMixer {
    std::vector<Track> tracks;
    Weights weights;
    RotationBlend rotation_blend = RotationBlend::nlerp;
    std::vector<Sides> sides; ///< One for each track.
};

std::vector<double> side_knots(const Track& mixed, double duration) {
    std::vector<double> knots = time_grid({0, duration}, side_rate);
    for (std::size_t index = 1; index < mixed.corners.size(); ++index) {
        const double corner = mixed.corners[index];
        knots.insert(knots.end(), {mix(mixed.corners[index - 1], corner, 0.5), corner});
    }
    for (const double step : mixed.steps) {
        knots.insert(knots.end(), {std::max(step - step_margin, 0.0), step + step_margin});
    }
    // The last pose has a piece of its own, since a step may fall on it.
    knots.push_back(duration + step_margin);
    sort_times(knots);
    return knots;
}

bool starts_anew(const Track& track, const Sides& sides, double time, const Quat& rotation) {
    return !times_within(track.steps, {sides.times.back() - step_margin, time + step_margin})
                .empty() &&
           sides.rotations.back().angularDistance(rotation) > fresh_start;
}

/// Adds the sides that hold over `piece`. `previous` is where the piece before it began.
void follow_sides(TrackMixer& mixer, Span piece, double previous) {
    const double inset = std::min(step_margin, piece.length() / 2);
    const double time = piece.from + inset;
    const std::vector<double> early = mixer.weights.at(time);
    const std::vector<double> late = mixer.weights.at(piece.to - inset);
    std::vector<std::size_t> joining;
    std::optional<std::size_t> heaviest;
    for (std::size_t index = 0; index < early.size(); ++index) {
        if (early[index] == 0 && late[index] == 0) {
            continue;
        }
        Sides& sides = mixer.sides[index];
        Quat rotation = mixer.tracks[index].at(time).rotation;
        if (sides.times.empty() || sides.times.back() != previous ||
            starts_anew(mixer.tracks[index], sides, time, rotation)) {
            joining.push_back(index);
        } else {
            rotation = on_side_of(sides.rotations.back(), rotation);
            heaviest = heaviest && early[*heaviest] >= early[index] ? *heaviest : index;
        }
        sides.times.push_back(piece.from);
        sides.rotations.push_back(rotation);
    }
    for (const std::size_t index : joining) {
        const Quat leader = mixer.sides[heaviest.value_or(joining.front())].rotations.back();
        Quat& rotation = mixer.sides[index].rotations.back();
        rotation = on_side_of(leader, rotation);
    }
}

/// Slerp jumps when its ends pass a whole turn apart, and nlerp does not. So from 300 degrees
/// apart, far past what any engine's slerp sees, one gives way to the other.
Quat unbroken_slerp(const Quat& from, const Quat& to, double fraction) {
    constexpr double far_apart = -0.866; // The cosine of half of that angle.
    const Vec4 along_arc = slerp_as_given(from, to, fraction).coeffs();
    const Vec4 along_chord = (from.coeffs() * (1 - fraction) + to.coeffs() * fraction).normalized();
    const double share = smoothstep((far_apart - from.dot(to)) / (far_apart + 1));
    return Quat((along_arc + (along_chord - along_arc) * share).normalized());
}

/// Empty if the rotations are a whole turn apart and cancel.
std::optional<Transform> mixed_pose(const TrackMixer& mixer, double time) {
    const std::vector<double> shares = mixer.weights.at(time);
    Transform pose;
    Vec4 sum = Vec4::Zero();
    double total = 0;
    for (std::size_t index = 0; index < shares.size(); ++index) {
        const double share = shares[index];
        const Sides& sides = mixer.sides[index];
        if (share == 0) {
            continue;
        }
        Transform next = mixer.tracks[index].at(time);
        if (!sides.times.empty()) {
            const Quat& side = sides.rotations[locate(sides.times, time).index];
            next.rotation = on_side_of(side, next.rotation);
        }
        sum += next.rotation.coeffs() * share;
        if (total == 0) {
            pose = next;
        } else {
            const double fraction = share / (total + share);
            pose.translation = mix(pose.translation, next.translation, fraction);
            pose.scale = mix(pose.scale, next.scale, fraction);
            if (mixer.rotation_blend == RotationBlend::slerp) {
                pose.rotation = unbroken_slerp(pose.rotation, next.rotation, fraction);
            }
        }
        total += share;
    }
    if (sum.norm() < cancelled) {
        return std::nullopt;
    }
    if (mixer.rotation_blend == RotationBlend::nlerp) {
        pose.rotation = Quat(sum.normalized());
    }
    return pose;
}

/// Where rotations cancel, the pose is that of a moment before, when they did not.
Transform pose_at(const TrackMixer& mixer, double time) {
    for (double back = 0; back <= time; back = std::max(back * 2, step_margin)) {
        if (const std::optional<Transform> pose = mixed_pose(mixer, time - back)) {
            return *pose;
        }
    }
    return mixer.tracks.front().at(time);
}

/// Appends those of a track's times at which it has any weight.
void add_weighted_times(std::vector<double>& all, const std::vector<double>& times,
                        const Weights& weights, std::size_t track, double duration) {
    for (const double time : times_within(times, {0, duration})) {
        if (weights.at(time - step_margin)[track] > 0 ||
            weights.at(time + step_margin)[track] > 0) {
            all.push_back(time);
        }
    }
}

} // namespace

Track mix_tracks(std::vector<Track> tracks, const Weights& weights, double duration,
                 RotationBlend rotation_blend) {
    const Transform first = tracks.front().at(0);
    if (std::all_of(tracks.begin(), tracks.end(), [&](const Track& track) {
            return track.corners.empty() && same_pose(track.at(0), first);
        })) {
        return tracks.front();
    }

    const std::span<const double> corners = times_within(weights.corners, {0, duration});
    const std::span<const double> steps = times_within(weights.steps, {0, duration});
    Track mixed{{}, {corners.begin(), corners.end()}, {steps.begin(), steps.end()}};
    mixed.corners.push_back(duration);
    for (std::size_t index = 0; index < tracks.size(); ++index) {
        add_weighted_times(mixed.corners, tracks[index].corners, weights, index, duration);
        add_weighted_times(mixed.steps, tracks[index].steps, weights, index, duration);
    }
    sort_times(mixed.corners);
    sort_times(mixed.steps);

    const auto mixer =
        std::make_shared<TrackMixer>(TrackMixer{std::move(tracks), weights, rotation_blend});
    mixer->sides.resize(mixer->tracks.size());
    const std::vector<double> knots = side_knots(mixed, duration);
    for (std::size_t knot = 1; knot < knots.size(); ++knot) {
        follow_sides(*mixer, {knots[knot - 1], knots[knot]}, knots[knot > 1 ? knot - 2 : 0]);
    }
    mixed.at = [mixer, duration](double time) {
        return pose_at(*mixer, std::clamp(time, 0.0, duration));
    };
    return mixed;
}

} // namespace trailbake
