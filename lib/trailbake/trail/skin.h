#pragma once

#include "trailbake/playback/carrier.h"
#include "trailbake/trail/emission.h"

namespace trailbake {

// The skin of a moving trail. Its rows have the weights of a cubic B-spline over age, so an
// engine's own skinning draws many smooth rows from few joints. The head is the spline's first
// point, and the body joints, in world space, are the others. Only embedding adds the brackets:
//
//   [weapon bone] - root - [hider - undoing chain] -+- carrier chain - head
//                                                   +- body - width
//                                                   +- body - width ...
//
// All that shows is thus below the weapon: a cross-fade shrinks it onto the blade.

/// What the clips of one effect share.
struct TrailSkin {
    std::vector<int> carrier; ///< The rig's nodes that it copies.
    double spans = 0;         ///< Intervals between joints in one lifetime. The last may be a part.
    bool embedded = false;
    /// Whether each body joint has a child that narrows its row. A joint that shrank itself would
    /// lose its lever, and cut across the arcs.
    bool has_widths = false;
    bool has_tapered_mesh = true; ///< Whether the mesh, and not those children, holds the taper.
    double pivot = 1; ///< Where on the blade those children rest, so that only their scale moves.
    Vec3 unit = Vec3::Ones(); ///< Of the hider: takes the weapon bone's own units to metres.

    std::size_t first_link() const {
        return embedded ? 1 + (carrier.empty() ? 0 : carrier.size() + 1) : 0;
    }
    std::size_t head() const { return first_link() + carrier.size(); }
    /// The point beside the head is a third of a span from it, and bends a third as much.
    double joint_age(std::size_t body) const {
        return (body == 0 ? 1.0 / 3 : static_cast<double>(body)) / spans;
    }

    /// One for each span, and one near each end so that the spline bends all the way.
    std::size_t body_joints() const {
        return static_cast<std::size_t>(std::ceil(spans - 1e-6)) + 2;
    }
};

/// A clip that draws anything, and how.
struct Drawing {
    const Clip* clip = nullptr;
    TrailSetup setup;
    BladeMotion blade;
    std::vector<Stroke> strokes;
};

/// The most joints of a skin whose user sets no number: Unreal's limit on mobile, and for a trail
/// that needs more, Bevy's.
constexpr int usual_joints = 75;
constexpr int portable_joints = 256;

/// Shares `playback.joints` among the parts of a skin; or as many as are useful, up to `most`.
TrailSkin plan_skin(const Rig& rig, int space, std::span<const Drawing> drawings,
                    const PlaybackOptions& playback, int most);

/// The mesh and the joints. They rest, hidden, on the blade in the middle of the first stroke.
Baked skinned_strip(const TrailSkin& skin, const Emission& first, const Motion& carrier,
                    std::optional<int> max_triangles);

/// `carrier` is the motion of the skin's carrier nodes.
Animation animate_skinned_strip(const TrailSkin& skin, const Emission& emission,
                                const Motion& carrier, double tolerance);

/// Metres from the weapon's bone to the farther end of its blade.
double reach_of(const BladeMotion& blade);

} // namespace trailbake
