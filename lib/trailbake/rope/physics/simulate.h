#pragma once

#include "trailbake/curve/frames.h"
#include "trailbake/import/scene.h"
#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/rigging.h"

namespace trailbake::rope {

/// Hz. A multiple of 24, 30, 60 and 120, so that a clip's keys fall on steps.
constexpr double step_rate = 960;

/// A sphere is a capsule whose ends meet.
struct Capsule {
    Vec3 from;
    Vec3 to;
    double radius = 0;
    bool is_on_bone = false;
};

/// All that holds a rope or stands in its way, at one time.
struct Surroundings {
    Vec3 from;
    std::optional<Vec3> to;
    std::optional<Vec3> direction; ///< Of unit length.
    std::optional<double> ground;
    std::vector<Capsule> capsules;
    /// Level and of unit length: the side of a character on which the rope comes to rest.
    std::optional<Vec3> aside;
    double length = 0;         ///< That is paid out.
    bool flies = false;        ///< Whether `to` is still on its way to its tie.
    Vec4 gusts = Vec4::Ones(); ///< Factors on the wind, at even places along the rope.
};

/// What a rope is made of. It has a particle at both ends of each link, and a head is one link
/// more, whose weight is at its two ends.
struct Cord {
    HangOptions options;
    std::optional<RopePlane> plane;
    double length = 0;          ///< When it is all out.
    double head = 0;            ///< The length of that link, or 0.
    double head_radius = 0;     ///< Of a sphere in its middle.
    std::vector<double> masses; ///< Of the rope alone, with a sum of 1.
    std::vector<double> radii;
    std::vector<double> widths; ///< As shares of the largest.
};

/// A place on the rope that is inside something.
struct Contact {
    std::size_t link = 0;
    double fraction = 0; ///< Along that link.
    Vec3 normal;         ///< The way out.
    double depth = 0;
    double hardest = HUGE_VAL; ///< The most force that it has.
    bool is_ground = false;
};

/// A rope at one moment.
struct Particles {
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;
    std::vector<double> tensions;        ///< For each link.
    double length = 0;                   ///< At rest, without its head.
    std::vector<Contact> on_ground = {}; ///< With the depths that the last solve left.
};

// A difference in the last bit grows in a simulation, so the solvers use only arithmetic and
// square roots, which are the same on every machine.

/// The rope hanging still.
Particles settle_physics(const Cord& cord, const Surroundings& surroundings);
void step_physics(Particles& rope, const Cord& cord, const Surroundings& surroundings);

/// Between two ends, a circular arc that bulges `toward`. Otherwise a straight line that way.
Particles lay_out(const Cord& cord, const Surroundings& surroundings, const Vec3& toward);
/// The arc keeps its side, and a free end is dragged along.
void step_ik(Particles& rope, const Cord& cord, const Surroundings& surroundings);

/// Gives a rope with a free end this length, by sliding that end along it.
void reel(Particles& rope, const Cord& cord, double length);

/// Of gravity, or -Y where there is none.
Vec3 downward(const HangOptions& options);

/// A rope and what it hangs from, through one clip.
struct Stage {
    Cord cord;
    double duration = 0;
    Ending ending;
    std::vector<Span> jumps; ///< Of its ends.
    std::function<Surroundings(double time)> at;
    std::array<Surroundings, 2> rests = {}; ///< In which it is settled, first and last.
    Vec3 origin = Vec3::Zero();             ///< Where it starts at time 0.
};

/// Settles the rope and plays the clip at a fixed step, which no output option changes.
/// The ends of the result are exactly where the stage has them, at any time.
std::function<Pose(double time)> simulate(const Stage& stage);

/// What the simulated rope was asked and could not do, with the cause: it is stretched, or an end
/// is held under the ground or inside a collider.
std::map<std::string, Strain> find_strains(const Strand& strand, const Stage& stage,
                                           const Rigging& rigging);

/// Capsules that stand for a character's body, one for each large bone. The hands that hold the
/// rope have none, and nor has what a skinned character carries.
std::vector<Collider> fit_body(const Scene& scene, const std::vector<int>& holders);

} // namespace trailbake::rope
