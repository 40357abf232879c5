#include "trailbake/skin/rail_cost.h"

#include "trailbake/core/hot.h"

#include <numeric>

namespace trailbake {
namespace {

// The cost of a squared metre, where one across the first rail has 1.
constexpr double other_rail_cost = 0.7;
constexpr double sliding_cost = 0.02;
constexpr double tail_sliding_cost = 0.12; ///< The tail's place is the strip's length.
constexpr double folding_cost = 2;

template <bool Sides>
void add_scaled(Frame& sum, const Frame& part, double weight) {
    sum.origin += part.origin * weight;
    sum.up += part.up * weight;
    if constexpr (Sides) {
        sum.side += part.side * weight;
    }
}

/// The slope by a frame, from the slope by its point at `offset`.
Frame slope_at(const Vec2& offset, const Vec3& slope) {
    return {slope, slope * offset.y(), slope * offset.x()};
}

template <bool Sides>
RailCost cost_of(const RailSamples& samples, const RailTargets& targets,
                 std::span<const Frame> deformers, double leaning, std::span<Frame> slopes) {
    RailCost cost;
    for (std::size_t sample = 0, at = 0; sample < samples.rows.size(); ++sample) {
        const RowWeights& row = samples.rows[sample];
        Frame frame;
        for (int point = 0; point < 4; ++point) {
            add_scaled<Sides>(frame, deformers[row.first + point], row.weights[point]);
        }
        const double free =
            1 - (sample + 1 == samples.rows.size() ? tail_sliding_cost : sliding_cost);
        Frame slope;
        for (std::size_t rail = 0; rail < samples.rails; ++rail, ++at) {
            const Vec2& offset = samples.offsets[at];
            const Vec3 point =
                Sides ? point_in(frame, offset) : Vec3(frame.origin + frame.up * offset.y());
            const Vec3 miss = point - targets.points[at];
            const Vec3& tangent = targets.tangents[at];
            const Vec3 felt =
                (miss - tangent * (free * miss.dot(tangent))) * (rail == 0 ? 1 : other_rail_cost);
            const double squared = felt.dot(miss);
            cost.worst = std::max(cost.worst, squared);
            cost.sum += squared * (1 + squared * leaning);
            add_scaled<Sides>(slope, slope_at(offset, felt), 2 + 4 * squared * leaning);
        }
        for (int point = 0; point < 4; ++point) {
            add_scaled<Sides>(slopes[row.first + point], slope, row.weights[point]);
        }
    }
    // A B-spline turns back no more often than its control points do.
    const Vec2& rail = samples.offsets.front();
    for (std::size_t joint = 1; joint < deformers.size(); ++joint) {
        const Vec3& way = targets.ways[joint - 1];
        if (const double step =
                (point_in(deformers[joint], rail) - point_in(deformers[joint - 1], rail)).dot(way);
            step < 0) {
            cost.sum += folding_cost * step * step;
            add_scaled<Sides>(slopes[joint], slope_at(rail, way), 2 * folding_cost * step);
            add_scaled<Sides>(slopes[joint - 1], slope_at(rail, way), -2 * folding_cost * step);
        }
    }
    return cost;
}

} // namespace

RailSamples sample_rails(const StripMesh& mesh, std::size_t deformers, std::size_t in_a_span) {
    constexpr std::size_t fewest = 12;
    RailSamples samples{.places = even_places(std::max(in_a_span * (deformers - 3), fewest) + 1),
                        .rails = mesh.rails.size()};
    // The spline is freest next to its clamped ends.
    const double near_end = 0.4 * samples.places[1];
    samples.places.insert(samples.places.begin() + 1, near_end);
    samples.places.insert(samples.places.end() - 1, 1 - near_end);
    for (const double place : samples.places) {
        samples.rows.push_back(row_weights(place, deformers));
        const auto row = std::lround(place * static_cast<double>(mesh.rows() - 1));
        for (const std::size_t rail : mesh.rails) {
            samples.offsets.push_back(mesh.rail_offset(row, rail));
            samples.has_sides = samples.has_sides || samples.offsets.back().x() != 0;
        }
    }
    for (std::size_t joint = 0; joint < deformers; ++joint) {
        const KeyPosition place = locate(samples.places, deformer_place(joint, deformers));
        samples.of_deformer.push_back(place.fraction < 0.5 ? place.index : place.next);
    }
    return samples;
}

TRAILBAKE_HOT RailTargets rail_targets(const RailSamples& samples, std::span<const Frame> frames) {
    const auto direction = [](const Vec3& step) -> Vec3 {
        constexpr double hair = 1e-6; // Metres. A shorter step has no direction.
        return step * (1 / (step.norm() + hair));
    };
    RailTargets targets;
    targets.points.reserve(samples.offsets.size());
    targets.tangents.reserve(samples.offsets.size());
    targets.ways.reserve(samples.of_deformer.size());
    for (std::size_t at = 0; at < samples.offsets.size(); ++at) {
        const std::size_t sample = at / samples.rails;
        const Vec2& offset = samples.offsets[at];
        const Vec3& point = targets.points.emplace_back(point_in(frames[sample], offset));
        const Vec3 in = direction(point - point_in(frames[sample > 0 ? sample - 1 : 0], offset));
        const Vec3 out = sample + 1 < frames.size()
                             ? direction(point_in(frames[sample + 1], offset) - point)
                             : in;
        targets.tangents.emplace_back((in + out) / 2);
    }
    for (std::size_t joint = 1; joint < samples.of_deformer.size(); ++joint) {
        const Vec2& rail = samples.offsets.front();
        targets.ways.push_back(direction(point_in(frames[samples.of_deformer[joint]], rail) -
                                         point_in(frames[samples.of_deformer[joint - 1]], rail)));
    }
    // Deformers that are piled up at an end may not pass each other either.
    const auto inherit = [&](const Vec3& known, const Vec3& own) -> Vec3 {
        return own.squaredNorm() < 0.5 ? known.normalized() * samples.pile_stiffness : own;
    };
    std::vector<Vec3>& ways = targets.ways;
    std::partial_sum(ways.begin(), ways.end(), ways.begin(), inherit);
    std::partial_sum(ways.rbegin(), ways.rend(), ways.rbegin(), inherit);
    return targets;
}

TRAILBAKE_HOT RailCost rail_cost(const RailSamples& samples, const RailTargets& targets,
                                 std::span<const Frame> deformers, double severe,
                                 std::span<Frame> slopes) {
    return samples.has_sides ? cost_of<true>(samples, targets, deformers, 1 / severe, slopes)
                             : cost_of<false>(samples, targets, deformers, 1 / severe, slopes);
}

} // namespace trailbake
