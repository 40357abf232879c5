#pragma once

#include "trailbake/rope/options.h"

namespace trailbake::rope {

/// A sphere is a capsule whose ends meet.
struct Capsule {
    Vec3 from;
    Vec3 to;
    double radius = 0; ///< The rope's own is included.
};

/// All that holds a rope or stands in its way, at one time.
struct Surroundings {
    Vec3 from;
    std::optional<Vec3> to;
    std::optional<Vec3> direction; ///< Of unit length.
    std::optional<double> ground;  ///< The lowest that the centre line may go.
    std::vector<Capsule> capsules;
    double length = 0;     ///< Of the rope at rest.
    double friction = 0.5; ///< With the ground. This is about that of rope on wood.
};

/// Particles joined by links of one length.
struct Body {
    std::vector<Vec3> positions;
    std::vector<Vec3> velocities;
    double link = 0; ///< More than at rest while the rope is too short for its way.
};

// A difference in the last bit grows in a simulation, so the solvers use only arithmetic and
// square roots, which are the same on every machine.

/// The rope hanging still, ready for steps of that many seconds.
Body settle_physics(const HangOptions& options, const Surroundings& surroundings, double seconds);
void step_physics(Body& body, const HangOptions& options, const Surroundings& surroundings,
                  double seconds);

/// The longest step, in seconds, in which a wave on the hanging rope crosses only part of a link.
double longest_physics_step(const HangOptions& options, double length);

Body settle_ik(const HangOptions& options, const Surroundings& surroundings);
/// Between two ends the chain is a circular arc. A free end is dragged along.
void step_ik(Body& body, const HangOptions& options, const Surroundings& surroundings);

/// Of gravity, or -Y where there is none.
Vec3 downward(const HangOptions& options);

/// Lays the body straight if its ends are too far apart for it to sag, and says whether it did.
bool pull_straight(Body& body, const Surroundings& surroundings);

} // namespace trailbake::rope
