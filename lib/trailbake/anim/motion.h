#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/core/time.h"

namespace trailbake {

/// Where some bones are at any time. One clip, a blend and a sequence all look the same from here.
struct Motion {
    double duration = 0;
    double frame_rate = 30;
    /// Whether `at` continues before 0 and after `duration`. Otherwise the end poses hold.
    bool loop = false;
    std::vector<double> corners; ///< Of all the bones' ancestors: sorted, from 0 to `duration`.
    std::vector<double> steps;   ///< The same. A step of an ancestor may not move a bone.
    /// One matrix for each bone asked for, into metres. Throws if one is not finite.
    std::function<std::vector<Affine>(double time)> at;
};

/// Throws past limits::seconds. Call it before any work that grows with a clip's length.
void check_clip_length(const Clip& clip);

/// With a `space`, matrices are relative to that node: along its axes, in true metres at rest.
Motion make_motion(const Rig& rig, const Clip& clip, const std::vector<int>& bones,
                   int space = no_node);

/// The corners or steps of `motion` within `span`, which in a loop may reach other cycles.
std::vector<double> motion_times(const Motion& motion, const std::vector<double>& times, Span span);

/// The rest of a node or of a Property. Any other track rests at identity.
Transform rest_of(const Rig& rig, int node);

/// The track of a node, at rest if the clip does not key it.
Track track_or_rest(const Rig& rig, const Clip& clip, int node);

/// The same for each node of a skeleton, and the world matrices that those tracks give.
std::vector<Track> tracks_of(const Rig& rig, const Clip& clip, const Skeleton& skeleton);
std::vector<Affine> pose_at(const Skeleton& skeleton, const std::vector<Track>& tracks,
                            double time);

} // namespace trailbake
