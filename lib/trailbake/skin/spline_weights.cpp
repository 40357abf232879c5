#include "trailbake/skin/spline_weights.h"

namespace trailbake {
namespace {

double knot_place(std::ptrdiff_t knot, std::size_t deformers) {
    return saturate(static_cast<double>(knot - 3) / static_cast<double>(deformers - 3));
}

} // namespace

// By de Boor's recurrence.
RowWeights row_weights(double place, std::size_t deformers, bool is_linear) {
    if (is_linear) {
        const double at = place * static_cast<double>(deformers - 1);
        const std::size_t first = std::min(static_cast<std::size_t>(at), deformers - 4);
        const Vec4 aside = Vec4(0, 1, 2, 3).array() + (static_cast<double>(first) - at);
        return {first, (1 - aside.array().abs()).max(0)};
    }
    const auto spans = static_cast<double>(deformers - 3);
    RowWeights row{static_cast<std::size_t>(std::min(place * spans, spans - 1))};
    const auto knot = static_cast<std::ptrdiff_t>(row.first) + 3;
    for (int order = 1; order <= 3; ++order) {
        double carried = 0;
        for (int point = 0; point < order; ++point) {
            const double from = knot_place(knot + 1 + point - order, deformers);
            const double to = knot_place(knot + 1 + point, deformers);
            const double passed = row.weights[point] * (place - from) / (to - from);
            row.weights[point] += carried - passed;
            carried = passed;
        }
        row.weights[order] = carried;
    }
    return row;
}

double deformer_place(std::size_t deformer, std::size_t deformers, bool is_linear) {
    if (is_linear) {
        return static_cast<double>(deformer) / static_cast<double>(deformers - 1);
    }
    const auto knot = static_cast<std::ptrdiff_t>(deformer);
    return (knot_place(knot + 1, deformers) + knot_place(knot + 2, deformers) +
            knot_place(knot + 3, deformers)) /
           3;
}

// Eigen has no banded Cholesky, and its dense one sums in blocks that depend on the cache.
NormalEquations factor_rows(std::span<const RowWeights> rows, std::size_t first, std::size_t end) {
    std::vector<Vec4> band(end, Vec4::Zero());
    for (const RowWeights& row : rows) {
        for (int point = 0; point < 4 && row.first + point < end; ++point) {
            for (int back = 0; back <= point; ++back) {
                band[row.first + point][back] += row.weights[point] * row.weights[point - back];
            }
        }
    }
    for (std::size_t row = first; row < end; ++row) {
        const auto reach = static_cast<int>(std::min<std::size_t>(row - first, 3));
        for (int back = reach; back >= 0; --back) {
            double& entry = band[row][back];
            for (int further = back + 1; further <= reach; ++further) {
                entry -= band[row][further] * band[row - back][further - back];
            }
            entry = back > 0 ? entry / band[row - back][0] : std::sqrt(entry);
        }
    }
    return {static_cast<Eigen::Index>(first), std::move(band)};
}

} // namespace trailbake
