#include "trailbake/anim/edits.h"

#include "trailbake/anim/motion.h"

#include <future>
#include <numeric>

namespace trailbake {
namespace {

/// Spread over this many frames, a gap of one frame's motion adds only a third to the speed.
constexpr double closing_frames = 3;

/// The frame that a cycle lacks may be a little faster than those beside it.
constexpr double seam_allowance = 1.25;

/// Metres from a joint. A turn counts for what it moves at this distance, even with no bone there.
constexpr double joint_reach = 0.1;

Transform seam_target(const Track& track, const Roots& roots, int node) {
    return carried(to_move(roots.contains(node) ? roots.at(node) : Travel{}), track.at(0));
}

/// The furthest that any joint is from its place in another pose.
double pose_distance(const std::vector<Affine>& from, const std::vector<Affine>& to) {
    double furthest = 0;
    for (std::size_t node = 0; node < from.size(); ++node) {
        const double size = std::max(from[node].linear().norm(), to[node].linear().norm());
        const double turned =
            size > 0 ? (to[node].linear() - from[node].linear()).norm() / size : 0;
        furthest = std::max(furthest, distance(from[node].translation(), to[node].translation()) +
                                          turned * joint_reach);
    }
    return furthest;
}

/// Whether the gap between the last pose and the next cycle's first is about one frame's motion:
/// that of the first frame, the last or the median, so that one fast blow does not set the measure.
/// The whole rig is judged at once, since a slow spine alone may end well off in a true cycle.
bool seam_is_small(const Rig& rig, const Clip& clip, const Roots& roots) {
    std::vector<int> nodes(rig.nodes.size());
    std::iota(nodes.begin(), nodes.end(), 0);
    const Skeleton skeleton = make_skeleton(rig, nodes);
    std::vector<Track> tracks(nodes.size());
    std::vector<Transform> locals(nodes.size());
    for (const int node : nodes) {
        tracks[node] = track_or_rest(rig, clip, node);
        locals[node] = seam_target(tracks[node], roots, node);
    }
    const std::vector<Affine> next_start = to_world_pose(skeleton, locals);
    const auto pose = [&](double time) {
        std::transform(tracks.begin(), tracks.end(), locals.begin(),
                       [&](const Track& track) { return track.at(time); });
        return to_world_pose(skeleton, locals);
    };

    constexpr std::size_t samples = 17;
    const double frame = std::min(1 / clip.frame_rate, clip.duration);
    std::vector<double> moves(samples);
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const double time = (clip.duration - frame) * static_cast<double>(sample) / (samples - 1);
        moves[sample] = pose_distance(pose(time), pose(time + frame));
    }
    const double beside = std::max(moves.front(), moves.back());
    std::sort(moves.begin(), moves.end());
    return pose_distance(pose(clip.duration), next_start) <=
           seam_allowance * std::max(beside, moves[samples / 2]);
}

Track closed_track(Track track, const Transform& target, Span closing) {
    track.corners.insert(track.corners.end(), {closing.from, closing.to});
    sort_times(track.corners);
    const Transform last = track.at(closing.to);
    track.at = [at = std::move(track.at), last, target, closing](double time) {
        const Transform pose = at(time);
        const double share = saturate((time - closing.from) / closing.length());
        const Quat turn =
            slerp(Quat::Identity(), target.rotation * last.rotation.conjugate(), share);
        return Transform{pose.translation + (target.translation - last.translation) * share,
                         turn * pose.rotation, pose.scale + (target.scale - last.scale) * share};
    };
    return track;
}

} // namespace

Clip close_seam(const Rig& rig, const Clip& clip, const Roots& roots) {
    // A clip this short is all seam.
    if (clip.duration * clip.frame_rate < closing_frames) {
        return clip;
    }
    // Most cycles are closed already, and then no other track need be decoded.
    const std::shared_future<bool> is_small =
        std::async(std::launch::deferred, seam_is_small, rig, clip, roots);
    const Span closing{clip.duration - closing_frames / clip.frame_rate, clip.duration};
    Clip closed = clip;
    closed.track = [clip, roots, is_small, closing](int node) {
        std::optional<Track> track = clip.track(node);
        // For a track that is keyed in steps, the seam is one more.
        if (track && track->steps.empty()) {
            const Transform target = seam_target(*track, roots, node);
            if (!same_pose(track->at(clip.duration), target) && is_small.get()) {
                track = closed_track(std::move(*track), target, closing);
            }
        }
        return track;
    };
    return closed;
}

} // namespace trailbake
