#include "trailbake/anim/mixing.h"
#include "trailbake/anim/motion.h"

#include <memory>

namespace trailbake {
namespace {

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

Clip add_layer(const Rig& rig, const Clip& base, const Layer& layer, const Clip& reference,
               const Weights& weights, double duration) {
    // The weighted difference is a blend from no change at all: the rest pose of an empty rig.
    Layers layers{{{rest_clip(), {}, steady_clock(0)}, layer}, weights, duration};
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
