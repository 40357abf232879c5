#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/curve/fit.h"
#include "trailbake/rope/options.h"

#include <map>

namespace trailbake::rope {

/// Moves each point a share of the way to its counterpart in `to`.
template <class Point>
void blend_into(std::vector<Point>& points, const std::vector<Point>& to, double fraction) {
    for (std::size_t index = 0; index < points.size(); ++index) {
        points[index] += (to[index] - points[index]) * fraction;
    }
}

/// The points that a rope's spline joins, at one time.
struct Pose {
    std::vector<Vec3> points;
    Vec3 normal = Vec3::UnitZ(); ///< The way the rope faces at its start, roughly.
    Vec3 facing = Vec3::Zero();  ///< What it turns toward all along, or zero if it is free.
    Vec3 heading = Vec3::Zero(); ///< Of a head that hangs from its end, or zero if that follows it.

    friend Pose mix(const Pose& from, const Pose& to, double fraction) {
        Pose pose = from;
        pose.normal = trailbake::mix(from.normal, to.normal, fraction);
        blend_into(pose.points, to.points, fraction);
        return pose;
    }
};

using PoseKeys = std::vector<Probe<Pose>>;

/// How a rope ends its clip. With neither of these it swings on.
struct Ending {
    /// For a seamless loop: takes the first pose to the last, which differ by the root's travel.
    std::optional<Affine> cycle;
    double settle = 0; ///< Seconds over which it comes to rest.
    /// The rigging's bones in the poses for which it is settled, first and last. Clips that share a
    /// pose share these, since the least difference can make slack fall the other way.
    std::array<std::vector<Affine>, 2> rests = {};
};

/// What a rope was asked and could not do, for the user. Only the worst of each kind is told.
struct Strain {
    double amount = 0;
    std::string text;
};

/// A centre line through one clip. Points, bones, physics and IK all look the same from here.
/// Every pose has as many points, and each point is always the same bit of rope.
struct Strand {
    std::string name;
    double duration = 0;         ///< 0 for a rope that does not move.
    std::vector<double> corners; ///< As in a Motion.
    std::vector<double> steps;
    Ending ending;
    std::function<Pose(double time)> at;

    double frame_rate = 30; ///< Of a skin's keys, if they lie on frames. Otherwise of the clip.
    std::optional<Curve> rest_length = {}; ///< Of a hung rope.
    /// How much of the way to its tie the far end has come, from 0 to 1.
    std::function<double(double time)> flight = [](double) { return 1.0; };
    /// 1 while it shows. It falls to `hidden_scale` as the rope draws back to its start.
    Curve size = constant_curve(1);
    std::map<std::string, Strain> strains = {}; ///< By kind.
};

Pose transformed(const Affine& matrix, Pose pose);

/// From now on, `edit` is applied to each of the strand's poses.
void edit_poses(Strand& strand, std::function<void(Pose& pose, double time)> edit);

/// Whether the rope turns toward one direction all along. Otherwise it is free in 3D.
inline bool faces(const RopeOptions& options) {
    return options.facing || options.plane;
}

/// Presses the strand into its plane, and settles which way it faces at every time.
void set_facing(Strand& strand, const RopeOptions& options);

/// Throws where the matrix has a scale of 0.
Affine inverse_at(const Affine& space, double time);

/// The first frame on which the most of the rope is out and shown.
double fullest_time(const Strand& strand);

/// Both ends of the strand's time, its corners, and a grid of `rate` Hz.
std::vector<double> sample_times(const Strand& strand, double rate);

} // namespace trailbake::rope
