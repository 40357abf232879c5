#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/curve/fit.h"

namespace trailbake::rope {

/// The points that a rope's spline joins, at one time.
struct Pose {
    std::vector<Vec3> points;
    Vec3 normal = Vec3::UnitZ(); ///< The way the rope faces at its start, roughly.

    friend Pose mix(const Pose& from, const Pose& to, double fraction) {
        Pose pose{from.points, trailbake::mix(from.normal, to.normal, fraction)};
        for (std::size_t index = 0; index < pose.points.size(); ++index) {
            pose.points[index] += (to.points[index] - from.points[index]) * fraction;
        }
        return pose;
    }

    friend double distance(const Pose& from, const Pose& to) {
        double worst = 0;
        for (std::size_t index = 0; index < from.points.size(); ++index) {
            worst = std::max(worst, (to.points[index] - from.points[index]).squaredNorm());
        }
        return std::sqrt(worst);
    }
};

using PoseKeys = std::vector<Probe<Pose>>;

/// A centre line through one clip. Points, bones, physics and IK all look the same from here.
/// Every pose has as many points, and each point is always the same bit of rope.
struct Strand {
    std::string name;
    double duration = 0;         ///< 0 for a rope that does not move.
    std::vector<double> corners; ///< As in a Motion.
    std::vector<double> steps;
    /// For a seamless loop: takes the first pose to the last, which differ by the root's travel.
    std::optional<Affine> cycle;
    std::function<Pose(double time)> at;
    /// From the space of the poses to that of the output. They differ in an embedded rope.
    std::function<Affine(double time)> placement = [](double) { return Affine::Identity(); };
};

Pose transformed(const Affine& matrix, Pose pose);

/// The strand with `change` applied to each of its poses.
Strand changed(Strand strand, std::function<Pose(Pose pose, double time)> change);

/// Gives the poses the normals with which the rope as a whole rolls least from moment to moment.
Strand steadied(Strand strand);

/// The strand in the space of the one bone of `space`, multiplied by `scale`.
Strand seen_from(Strand strand, const Motion& space, const Vec3& scale);

/// Both ends of the strand's time, its corners, and a grid of `rate` Hz.
std::vector<double> sample_times(const Strand& strand, double rate);

/// Where keys are due, cut into stretches of about a second that share their ends. Fitting one
/// at a time keeps the memory for probes small. A `rate` adds a key at each of its frames.
std::vector<std::vector<Break>> key_windows(const Strand& strand, std::optional<double> rate);

} // namespace trailbake::rope
