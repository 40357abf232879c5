#include "trailbake/anim/mixing/layers.h"

#include <memory>

namespace trailbake {
namespace {

// A rotation has two quaternions, q and -q: its "sides". Which ones are mixed decides which way
// round the mix turns, so each track's side is chosen once, at knots, from the start to the end.

/// Hz. With a knot this often, and one between any two keys, no track turns far between knots.
constexpr double side_rate = 30;

/// Radians. A track that jumps by more has started anew, and its old side means nothing.
constexpr double fresh_start = 1.5;

/// The dot product of two quaternions that are 270 degrees apart.
constexpr double far_apart = -0.7071;

/// From each time on, the quaternion whose side a track's rotation takes.
struct Hemispheres {
    std::vector<double> times;
    std::vector<Quat> rotations;
};

/// A time over which the mix goes over to the other side of some tracks.
struct Crossing {
    Span span;
    std::vector<bool> flipped; ///< For each track.
};

struct TrackMixer {
    std::vector<Track> tracks;
    Weights weights;
    RotationBlend rotation_blend = RotationBlend::nlerp;
    std::vector<Hemispheres> sides;  ///< One for each track.
    std::vector<Crossing> crossings; ///< In order, and apart.
    double last_near = 0; ///< The latest knot with all rotations within 180 degrees of each other.
};

std::vector<double> side_knots(const Track& mixed, double duration) {
    std::vector<double> knots = time_grid({0, duration}, side_rate);
    for (std::size_t index = 1; index < mixed.corners.size(); ++index) {
        const double corner = mixed.corners[index];
        append(knots, {mix(mixed.corners[index - 1], corner, 0.5), corner});
    }
    for (const double step : mixed.steps) {
        append(knots, {std::max(step - step_margin, 0.0), step + step_margin});
    }
    // The last pose has a piece of its own, since a step may fall on it.
    knots.push_back(duration + step_margin);
    sort_times(knots);
    return knots;
}

/// If the `weighted` tracks are over 270 degrees apart at the knot `time`, adds a crossing.
void cross_if_far(TrackMixer& mixer, const std::vector<std::size_t>& weighted, double time) {
    const auto latest = [&](std::size_t track) -> Quat& {
        return mixer.sides[track].rotations.back();
    };
    // Three tracks can cancel with no two of them far apart, so each is set against all the others.
    Vec4 sum = Vec4::Zero();
    for (const std::size_t track : weighted) {
        sum += latest(track).coeffs();
    }
    double least = 1;
    for (const std::size_t track : weighted) {
        const Vec4 own = latest(track).coeffs();
        least = std::min(least, weighted.size() > 1 ? dot(own, (sum - own).normalized()) : 1);
    }
    if (least < far_apart) {
        // Half way through, the flipped tracks count for nothing, so the heaviest must stay.
        Crossing crossing{{mixer.last_near, time}, std::vector<bool>(mixer.tracks.size())};
        const Shares shares = mixer.weights.at(mix(mixer.last_near, time, 0.5));
        const Quat leader = latest(*std::ranges::max_element(
            weighted, {}, [&](std::size_t track) { return shares[track]; }));
        for (const std::size_t track : weighted) {
            crossing.flipped[track] = dot(leader, latest(track)) < 0;
            latest(track) = on_side_of(leader, latest(track));
        }
        mixer.crossings.push_back(std::move(crossing));
    }
    if (least < far_apart || least >= 0) {
        mixer.last_near = time;
    }
}

/// Adds the sides that hold over `piece`. `previous` is where the piece before it began.
void follow_sides(TrackMixer& mixer, Span piece, double previous) {
    const double inset = std::min(step_margin, piece.length() / 2);
    const double time = piece.from + inset;
    const Shares early = mixer.weights.at(time);
    const Shares late = mixer.weights.at(piece.to - inset);
    std::vector<std::size_t> weighted;
    std::vector<std::size_t> joining;
    std::optional<std::size_t> heaviest;
    for (std::size_t index = early.first; index < late.end(); ++index) {
        if (early[index] == 0 && late[index] == 0) {
            continue;
        }
        weighted.push_back(index);
        Hemispheres& sides = mixer.sides[index];
        Quat rotation = mixer.tracks[index].at(time).rotation;
        const bool had_weight = !sides.times.empty() && sides.times.back() == previous;
        const bool stepped =
            !times_within(mixer.tracks[index].steps, {previous - step_margin, time + step_margin})
                 .empty();
        if (!had_weight ||
            (stepped && sides.rotations.back().angularDistance(rotation) > fresh_start)) {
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
    cross_if_far(mixer, weighted, piece.from);
}

/// `flipped` is empty, or tells which tracks take the other side.
Transform mixed_pose(const TrackMixer& mixer, double time, const std::vector<bool>& flipped) {
    const Shares shares = mixer.weights.at(time);
    Transform pose;
    Vec4 sum = Vec4::Zero();
    double total = 0;
    for (std::size_t index = shares.first; index < shares.end(); ++index) {
        const double share = shares[index];
        const Hemispheres& sides = mixer.sides[index];
        if (share == 0) {
            continue;
        }
        Transform next = mixer.tracks[index].at(time);
        if (!sides.times.empty()) {
            const Quat& side = sides.rotations[locate(sides.times, time).index];
            next.rotation = on_side_of(side, next.rotation);
        }
        if (!flipped.empty() && flipped[index]) {
            next.rotation.coeffs() *= -1;
        }
        sum += next.rotation.coeffs() * share;
        if (total == 0) {
            pose = next;
        } else {
            const double fraction = share / (total + share);
            pose.translation = mix(pose.translation, next.translation, fraction);
            pose.scale = mix(pose.scale, next.scale, fraction);
            if (mixer.rotation_blend == RotationBlend::slerp) {
                pose.rotation = slerp_as_given(pose.rotation, next.rotation, fraction);
            }
        }
        total += share;
    }
    if (mixer.rotation_blend == RotationBlend::nlerp && !sum.isZero()) {
        pose.rotation = Quat(sum.normalized());
    }
    return pose;
}

Transform pose_at(const TrackMixer& mixer, double time) {
    Transform pose = mixed_pose(mixer, time, {});
    const auto crossing = std::ranges::upper_bound(
        mixer.crossings, time, {}, [](const Crossing& each) { return each.span.to; });
    if (crossing != mixer.crossings.end() && crossing->span.from < time) {
        pose.rotation =
            slerp_as_given(pose.rotation, mixed_pose(mixer, time, crossing->flipped).rotation,
                           (time - crossing->span.from) / crossing->span.length());
    }
    return pose;
}

/// Each track's change since the start of `reference`. No change is the identity.
Clip difference_clip(const Clip& clip, const Clip& reference) {
    Clip difference = clip;
    difference.track = [clip, reference](int node) -> std::optional<Track> {
        std::optional<Track> track = clip.track(node);
        const std::optional<Track> start = reference.track(node);
        if (!track || !start || track->corners.empty()) {
            return std::nullopt;
        }
        return with_poses(std::move(*track), [first = start->at(0)](const Transform& pose, double) {
            return Transform{pose.translation - first.translation,
                             first.rotation.conjugate() * pose.rotation,
                             Vec3::Ones() + pose.scale - first.scale};
        });
    };
    return difference;
}

Track added_track(Track base, const Track& change) {
    merge_times(base.corners, change.corners);
    merge_times(base.steps, change.steps);
    return with_poses(std::move(base), [over = change.at](const Transform& pose, double time) {
        const Transform added = over(time);
        return Transform{pose.translation + added.translation, pose.rotation * added.rotation,
                         pose.scale + added.scale - Vec3::Ones()};
    });
}

} // namespace

Track mix_tracks(std::vector<Track> tracks, const Weights& weights, double duration,
                 RotationBlend rotation_blend) {
    const Transform first = tracks.front().at(0);
    if (std::ranges::all_of(tracks, [&](const Track& track) {
            return track.corners.empty() && same_pose(track.at(0), first);
        })) {
        return tracks.front();
    }

    // Those of the weights' corners or steps, and of each track's at which it has any weight.
    const auto gathered = [&](const std::vector<double>& common, std::vector<double> Track::*own) {
        std::vector<double> times;
        append(times, times_within(common, {0, duration}));
        for (std::size_t index = 0; index < tracks.size(); ++index) {
            std::ranges::copy_if(times_within(tracks[index].*own, {0, duration}),
                                 std::back_inserter(times),
                                 [&](double time) { return has_weight_at(weights, index, time); });
        }
        return times;
    };
    Track mixed{
        {}, gathered(weights.corners, &Track::corners), gathered(weights.steps, &Track::steps)};
    merge_times(mixed.corners, std::array{duration});
    sort_times(mixed.steps);

    const auto mixer =
        std::make_shared<TrackMixer>(TrackMixer{std::move(tracks), weights, rotation_blend});
    mixer->sides.resize(mixer->tracks.size());
    const std::vector<double> knots = side_knots(mixed, duration);
    for (std::size_t knot = 1; knot < knots.size(); ++knot) {
        follow_sides(*mixer, {knots[knot - 1], knots[knot]}, knots[knot > 1 ? knot - 2 : 0]);
    }
    for (const Crossing& crossing : mixer->crossings) {
        append(mixed.corners, {crossing.span.from, crossing.span.to});
    }
    sort_times(mixed.corners);
    mixed.at = [mixer, duration](double time) {
        return pose_at(*mixer, std::clamp(time, 0.0, duration));
    };
    return mixed;
}

Clip add_layer(const Rig& rig, const Clip& base, const Layer& layer, const Clip& reference,
               const Weights& weights, double duration) {
    // The weighted difference is a blend from no change at all: the rest pose of an empty rig.
    Layers layers{{{rest_clip()}, layer}, weights, duration};
    layers.layers.back().clip = difference_clip(layer.clip, reference);
    const Clip changes = mix_layers(Rig{}, layers, RotationBlend::slerp);

    const Span played{0, std::min(base.duration, duration)};
    Clip sum{.name = base.name + "+" + layer.clip.name,
             .duration = duration,
             .frame_rate = base.duration > 0 ? base.frame_rate : layer.clip.frame_rate,
             .events = retime_events(base.events, steady_clock(0), played)};
    append(sum.events, changes.events);
    sort_by_time(sum.events);
    sum.track = [rig = std::make_shared<const Rig>(rig), base, changes, played](int node) {
        std::optional<Track> track = base.track(node);
        if (track) {
            track = retime_track(*track, steady_clock(0), played);
        }
        if (const std::optional<Track> change = changes.track(node)) {
            track = added_track(track.value_or(still_track(rest_of(*rig, node))), *change);
        }
        return track;
    };
    return sum;
}

} // namespace trailbake
