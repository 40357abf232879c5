#pragma once

#include "trailbake/core/math.h"

#include <optional>
#include <string>

namespace trailbake {

/// One node's local transform over a clip. Times are seconds from the clip's start.
struct Track {
    std::function<Transform(double time)> at;
    /// Sorted times at which the slope may change: the keys. Empty if the node holds still.
    std::vector<double> corners;
    /// Sorted times at which the value jumps, to within step_margin.
    std::vector<double> steps;
    /// False if the translation is only the node's rest offset, which another rig may not share.
    bool keys_translation = true;
};

/// A moment that an animator marked, or with an `end` a span. Seconds from the clip's start.
struct Event {
    std::string name;
    double time = 0;
    std::optional<double> end;
};

/// A clip makes its tracks on demand, so only the ancestors of the bones in use are ever decoded.
/// Trimming, repeating and blending wrap clips in new ones, and stay as lazy.
/// A clip owns what it reads, and can be used from several threads.
struct Clip {
    std::string name;                 ///< Unique within its scene.
    std::vector<std::string> aliases; ///< Other names that select it, such as its file's stem.
    double duration = 0;              ///< 0 is a pose.
    double frame_rate = 30;
    /// The number of the animation or take that plays this motion, from `start` on.
    std::optional<int> animation;
    /// Whether engines key this format on its frames when they import it, as they do FBX.
    bool resampled_by_engines = false;
    /// Whether tracks also answer before 0 and after `duration`, with the neighbouring cycles.
    /// Their corners and steps cover only 0 to `duration`.
    bool loop = false;
    /// The track of a node or Property of the rig; empty if the clip leaves it at rest. Throws for
    /// bad keys.
    std::function<std::optional<Track>(int node)> track;
    double start = 0;            ///< Where its time 0 lies on the timeline of its file.
    bool marked_as_loop = false; ///< Whether its author set it to loop, as Unity's Loop Time does.
    bool borrowed = false;       ///< Whether it is a clip of another file than the rig, unedited.
    bool mirrored_on_import = false; ///< By a .meta, so that no take holds this motion.
    std::vector<Event> events;       ///< Sorted by time. They follow every edit.
};

/// The clip, marked as one whose motion no file holds any more.
inline Clip as_edited(Clip clip) {
    clip.animation.reset();
    clip.borrowed = false;
    return clip;
}

/// A pose in which every node is at rest.
Clip rest_clip(std::string name = "");

Track still_track(const Transform& transform);

/// The track with `edit(pose, time)` in place of each pose.
template <class Edit>
Track with_poses(Track track, Edit edit) {
    track.at = [at = std::move(track.at), edit](double time) -> Transform {
        return edit(at(time), time);
    };
    return track;
}

/// The clip with `edit(track, node)` in place of each track that it has.
Clip with_tracks(Clip clip, std::function<Track(Track, int node)> edit);

/// Whether two poses differ by no more than keys stored as floats do.
bool same_pose(const Transform& left, const Transform& right);

enum class Interpolation { step, linear, cubic };

/// Keys of one of translation, rotation and scale, as glTF stores them. Times do not fall.
/// A cubic channel has three values for each key: the slope in, the value, the slope out.
struct Channel {
    std::vector<double> times;
    std::vector<Vec4> values; ///< x, y, z, and w for a rotation.
    Interpolation interpolation = Interpolation::linear;
};

/// A channel with no keys takes its part of `rest`.
Track keyed_track(const Transform& rest, Channel translation, Channel rotation, Channel scale);

/// Keys `at` on each of `times`, which then count from `start`, and joins them by lerp and slerp.
Track sampled_track(const std::vector<double>& times, double start,
                    const std::function<Transform(double)>& at);

/// Sorts by time, and keeps the order of events that share one.
void sort_by_time(std::vector<Event>& events);

/// Names unnamed clips "#3", and adds the same suffix to clips that share a name.
void make_names_unique(std::vector<Clip>& clips);

} // namespace trailbake
