#pragma once

#include "trailbake/skin/strip.h"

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

} // namespace trailbake
