#pragma once

#include "trailbake/review/diff/motion.h"

namespace trailbake {

struct PartComparison {
    Change move;                 ///< The largest, however small.
    std::vector<Change> changes; ///< Of every kind but position.
};

/// Compares the shapes and vertex attributes of two parts, whatever their triangles and keys.
PartComparison compare_parts(const PlayedPair& pair, double tolerance);

std::vector<Change> compare_looks(const Surface& first, const Surface& second);

} // namespace trailbake
