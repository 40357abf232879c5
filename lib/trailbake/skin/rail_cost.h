#pragma once

#include "trailbake/skin/keying.h"

// What the fit minimises at one moment: how far the rails that some deformers draw are from the
// truth. A row that is early or late along a rail costs little, since that does not show, and the
// fit spends this freedom on the shape. A joint that falls behind its neighbour folds the strip,
// and costs much.
//
// A rod has one rail, its axis. Its length costs too, and so do the turns of its rows.

namespace trailbake {

/// The places at which rails are compared.
struct RailSamples {
    std::vector<double> places;
    std::vector<RowWeights> rows;         ///< One for each place.
    std::vector<std::size_t> of_deformer; ///< The index of the place nearest to each.
    std::size_t rails = 0;
    std::vector<Vec2> offsets; ///< For each place, each rail.
    bool has_sides = false;    ///< Whether any is off the Y axis.
    double pile_stiffness = 1; ///< Multiplies a fold among rows that should be in one place.

    // Of a rod:
    std::vector<Vec4> leads; ///< For each place, how far each deformer carries it along its Y.
    double arm = 0;          ///< Metres. A row's turn costs as the miss that it makes this far off.
    double tip_arm = 0;
};

RailSamples sample_rails(const FitRequest& request);

/// The truth at each sample.
struct RailTargets {
    // For each place, each rail:
    std::vector<Vec3> points;
    std::vector<Vec3> tangents; ///< Shorter at a corner or an end, where a row cannot slide unseen.

    std::vector<Vec3> ways; ///< Of the first rail, from each deformer to the next.

    std::vector<Frame> frames; ///< Of a rod.
    double length = 0;
};

RailTargets rail_targets(const RailSamples& samples, std::span<const Frame> frames);

struct RailCost {
    double sum = 0;
    double worst = 0; ///< The largest squared miss.
};

/// Adds the cost's slope by each axis of each deformer to `slopes`. A squared miss as large as
/// `severe` costs double, so that a fit leans on its worst places.
RailCost rail_cost(const RailSamples& samples, const RailTargets& targets,
                   std::span<const Frame> deformers, double severe, std::span<Frame> slopes);

} // namespace trailbake
