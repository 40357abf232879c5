#pragma once

#include "trailbake/skin/strip.h"

// In a chain, each deformer from the third on hangs from the one before, up to its `end`. The head
// is left out, since its direction is the least steady, and so is a tail that has its own parent.
//
// The fit moves keys in the body's space, where each has little to do with the others. An engine
// blends them in their parents' spaces. These functions go from one to the other, and take the
// cost's slopes back.

namespace trailbake {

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
