#pragma once

#include "trailbake/skin/skin.h"

// Poses that are right on each key are wrong between the keys, where a joint can only move straight
// and turn evenly. So all the keys of a strip are moved together, until its rails are nearest to
// the truth on the keys and between them.

namespace trailbake {

/// The world matrices of the parents of a strip's deformers, as an engine plays them.
struct Parents {
    Affine head = Affine::Identity();
    Affine body = Affine::Identity();
    std::optional<Affine> tail; ///< If it has a parent of its own.
};

struct FitRequest {
    const StripSet& set;
    const StripMesh& mesh;
    const Strip& strip;
    std::span<const double> times; ///< Of the keys.
    std::size_t deformers = 0;
    std::function<Parents(double time)> parents;
    double size = 0; ///< Of a full frame, in metres.
    double goal = 0; ///< Where the rails are within this many metres, the keys stay as they are.
    bool is_thorough = false; ///< Looks at twice the rows, between which a turn's point can slip.
};

/// For each deformer, its keys. The first is the head, which is exact on each key while it is tied,
/// as a tail is. The keys at both ends depend on their own moment alone, so a loop closes. Those of
/// a chain are given in the body's space.
std::vector<std::vector<Transform>> fit_deformers(const FitRequest& request);

// The joints of a rod's skin.
//
//   root - arm - arm ... - grip -+- undo - undo ... -+- head
//                                |                   +- body - body ... - tip
//                                +- back ... - reach ... - tip, if it is tied
//
// The arm copies the limb, and an embedded rod needs none. The grip is on the bone at the rod's
// head, and shrinks to hide it. The undoing joints stay there, and take out the bone's turns, so
// that a fast wrist does not shake the rod between frames. The way to a tied tip goes back up the
// limb and down to the other bone. An engine does to these what it does to the character, so both
// ends stay tied between frames.

/// For a skin of at most so many joints, or for any that is large enough.
std::vector<Mount> choose_mounts(const StripSet& set, std::optional<int> joints);

// As for a trail, in skin.h.
Animation fit_rod(const Skin& skin, const StripClip& clip, double tolerance, bool is_thorough);
Baked bind_rod(const Skin& skin);
void set_rod_rest_pose(Baked& baked, const Skin& skin);

// In a chain, each deformer from the third on hangs from the one before, up to its `end`. The head
// is left out, since its direction is the least steady, and so is a tail that has its own parent.
//
// The fit moves keys in the body's space, where each has little to do with the others. An engine
// blends them in their parents' spaces. These functions go from one to the other, and take the
// cost's slopes back.

/// It turns about the middle of the rails, and not about its pivot, so that a turn and a move do
/// different things.
struct FittedKey {
    Vec3 centre;
    Quat rotation;
    double scale = 0;
};

/// A step has a move, a turn and a growth for each key.
constexpr Eigen::Index freedoms = 7;

constexpr std::size_t first_chained = 2;

/// 0 if there is no chain.
inline std::size_t chain_end(const Rod& rod, std::size_t deformers) {
    return rod.is_chained ? deformers - (rod.tail_bone ? 1 : 0) : 0;
}

/// Takes keys, `count` for each time, into their parents' spaces.
std::vector<FittedKey> to_chain(std::span<const FittedKey> keys, std::size_t count,
                                std::size_t end);

/// Makes slopes by those keys into slopes by `keys`.
void slopes_from_chain(std::span<const FittedKey> keys, std::size_t count, std::size_t end,
                       Eigen::VectorXd& slopes);

/// Takes frames from their parents' spaces to the body's.
void pose_chain(std::span<Frame> frames);

/// Takes the slopes by those frames to their parents' spaces. Each gains the force of all that hang
/// from it, and `torques` gets their moment.
void chain_slopes(std::span<const Frame> frames, std::span<Frame> slopes, std::span<Vec3> torques);

} // namespace trailbake
