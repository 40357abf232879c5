#pragma once

#include "trailbake/playback/keys.h"
#include "trailbake/skin/skin.h"

namespace trailbake {

// What the skins of trails and of rods have in common.

// The joints that hold a strip's rows, its deformers, are the control points of a cubic B-spline
// over place. Its weights are positive, sum to 1 and touch four points, which is what glTF skinning
// allows. So an engine's own skinning draws many smooth rows from few joints.
//
// The knots are even, and clamped: place 0 follows the first deformer alone, and place 1 the last.

/// The weights of four deformers in a row.
struct RowWeights {
    std::size_t first = 0;
    Vec4 weights = Vec4::UnitX();
};

/// If the set `is_linear`, the spline has the degree 1, and passes through its deformers.
RowWeights row_weights(const Skin& skin, double place);

/// The place that a deformer stands for: its Greville abscissa.
double deformer_place(const Skin& skin, std::size_t deformer);

/// In a rod's chain, the deformers from this one on hang each from the one before.
constexpr std::size_t first_chained = 2;

/// One clip's keys while they are made.
struct Keying {
    const Skin& skin;
    const StripClip& clip;
    Motion limb;
    std::vector<JointKeys> tracks;
};

/// Local transforms of a chain of joints, from the top.
using Chain = std::vector<Transform>;

/// Keys a chain of joints from `first_joint` on. It holds still over the frame before, so that the
/// rows which open there stay on one line.
void key_chain(Keying& keying, std::size_t first_joint, std::size_t first_key, std::size_t last_key,
               const std::function<Chain(double time)>& at);

/// Adds one lane's deformers, with no parents yet, and weights that lane's mesh to them.
std::span<Joint> add_deformers(Baked& baked, const Skin& skin, const std::string& prefix = "");

/// Godot's importer drops a key when the speed is the same on both sides of it, even where the path
/// turns there. This makes the step after each key that matters unlike the step before it, by about
/// a hundredth. The keys are evenly spaced in time, and the first and last stay.
void make_steps_uneven(std::span<Transform> keys);

/// The world matrices of the parents of a strip's deformers, as an engine plays them.
struct Parents {
    Affine head = Affine::Identity();
    Affine body = Affine::Identity();
    std::optional<Affine> tail; ///< If it has a parent of its own.
};

struct FitRequest {
    const Skin& skin;
    const Strip& strip;
    std::span<const double> times; ///< Of the keys.
    std::function<Parents(double time)> parents;
    double size = 0; ///< Of a full frame, in metres.
    double goal = 0; ///< Where the rails are within this many metres, the keys stay as they are.
    bool is_thorough = false; ///< Looks at twice the rows, between which a turn's point can slip.
};

/// For each deformer, its keys in its parent's space. The first is the head, which is exact on each
/// key while it is tied, as a tail is. The keys at both ends depend on their own moment alone, so a
/// loop closes.
std::vector<std::vector<Transform>> fit_deformers(const FitRequest& request);

} // namespace trailbake
