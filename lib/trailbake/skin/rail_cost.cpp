#include "trailbake/skin/rail_cost.h"

#include "trailbake/curve/frames.h"

#include <numeric>

namespace trailbake {
namespace {

constexpr double hair = 1e-6; ///< Metres. A shorter step has no direction.

// The cost of a squared metre, where one across the first rail has 1.
constexpr double other_rail_cost = 0.7;
constexpr double sliding_cost = 0.02;
constexpr double tail_sliding_cost = 0.12; ///< The tail's place is the strip's length.
constexpr double folding_cost = 2;
constexpr double rod_folding_cost = 50;
constexpr double rod_sliding_cost = 0.2;
constexpr double rod_thinning_cost =
    12; ///< Rows that mix joints which lean or roll apart are thinner.
constexpr double rod_length_cost =
    25; ///< A rod may miss its length by a fifth of what it may stray.

template <bool Sides>
void add_scaled(Frame& sum, const Frame& part, double weight) {
    sum.origin += part.origin * weight;
    sum.up += part.up * weight;
    if constexpr (Sides) {
        sum.side += part.side * weight;
    }
}

/// Adds a squared miss to the cost, and gives the cost's slope by that miss, over its length.
double add_miss(RailCost& cost, double squared, double leaning) {
    cost.worst = std::max(cost.worst, squared);
    cost.sum += squared * (1 + squared * leaning);
    return 2 + 4 * squared * leaning;
}

/// The slope by a frame, from the slope by its point at `offset`.
Frame slope_at(const Vec2& offset, const Vec3& slope) {
    return {slope, slope * offset.y(), slope * offset.x()};
}

/// A B-spline turns back no more often than its control points do.
template <bool Sides>
double fold_cost(const RailSamples& samples, const RailTargets& targets,
                 std::span<const Frame> deformers, std::span<Frame> slopes) {
    const double weight = samples.leads.empty() ? folding_cost : rod_folding_cost;
    double sum = 0;
    const Vec2& rail = samples.offsets.front();
    for (std::size_t joint = 1; joint < deformers.size(); ++joint) {
        const Vec3& way = targets.ways[joint - 1];
        if (const double step =
                dot(point_in(deformers[joint], rail) - point_in(deformers[joint - 1], rail), way);
            step < 0) {
            sum += weight * step * step;
            add_scaled<Sides>(slopes[joint], slope_at(rail, way), 2 * weight * step);
            add_scaled<Sides>(slopes[joint - 1], slope_at(rail, way), -2 * weight * step);
        }
    }
    return sum;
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
                (miss - tangent * (free * dot(miss, tangent))) * (rail == 0 ? 1 : other_rail_cost);
            add_scaled<Sides>(slope, slope_at(offset, felt),
                              add_miss(cost, dot(felt, miss), leaning));
        }
        for (int point = 0; point < 4; ++point) {
            add_scaled<Sides>(slopes[row.first + point], slope, row.weights[point]);
        }
    }
    cost.sum += fold_cost<Sides>(samples, targets, deformers, slopes);
    return cost;
}

RailCost rod_cost(const RailSamples& samples, const RailTargets& targets,
                  std::span<const Frame> deformers, double leaning, std::span<Frame> slopes) {
    const std::size_t count = samples.rows.size();
    std::vector<Frame> rows(count);
    std::vector<Vec3> headings(count + 1, Vec3::Zero()); // To each row, from the one before.
    double stretch = -targets.length;
    for (std::size_t sample = 0; sample < count; ++sample) {
        const RowWeights& row = samples.rows[sample];
        for (int point = 0; point < 4; ++point) {
            const Frame& deformer = deformers[row.first + point];
            add_scaled<true>(rows[sample], deformer, row.weights[point]);
            rows[sample].origin += deformer.up * samples.leads[sample][point];
        }
        if (sample > 0) {
            const Vec3 step = rows[sample].origin - rows[sample - 1].origin;
            const double length = step.norm();
            headings[sample] = step * (1 / (length + hair));
            stretch += length;
        }
    }
    RailCost cost;
    const double pull =
        rod_length_cost * stretch * add_miss(cost, rod_length_cost * stretch * stretch, leaning);
    for (std::size_t sample = 0; sample < count; ++sample) {
        const bool is_tip = sample + 1 == count;
        const Frame& truth = targets.frames[sample];
        const Vec3 miss = rows[sample].origin - truth.origin;
        const Vec3& tangent = targets.tangents[sample];
        const Vec3 felt =
            miss - tangent * (is_tip ? 0 : (1 - rod_sliding_cost) * dot(miss, tangent));
        const Vec3 tilt = rows[sample].up - truth.up;
        const Vec3 roll = rows[sample].side - truth.side;
        const double arm = is_tip ? samples.tip_arm : samples.arm;
        const Vec2 lost(1 - rows[sample].up.squaredNorm() / truth.up.squaredNorm(),
                        1 - rows[sample].side.squaredNorm() / truth.side.squaredNorm());
        const double thinning = rod_thinning_cost * samples.arm * samples.arm;
        const double squared = dot(felt, miss) +
                               arm * arm * (tilt.squaredNorm() + roll.squaredNorm()) +
                               thinning * lost.squaredNorm();
        const double gain = add_miss(cost, squared, leaning);
        const Frame slope{felt * gain + (headings[sample] - headings[sample + 1]) * pull,
                          (tilt * (arm * arm) - rows[sample].up * (2 * thinning * lost[0])) * gain,
                          (roll * (arm * arm) - rows[sample].side * (2 * thinning * lost[1])) *
                              gain};
        const RowWeights& row = samples.rows[sample];
        for (int point = 0; point < 4; ++point) {
            add_scaled<true>(slopes[row.first + point], slope, row.weights[point]);
            slopes[row.first + point].up += slope.origin * samples.leads[sample][point];
        }
    }
    const double folds = fold_cost<false>(samples, targets, deformers, slopes);
    return {cost.sum + folds, std::max(cost.worst, folds)};
}

} // namespace

RailSamples sample_rails(const FitRequest& request) {
    const Skin& skin = request.skin;
    const std::optional<Rod>& rod = skin.set.rod;
    constexpr std::size_t fewest = 12;
    const std::size_t in_a_span = request.is_thorough ? 4 : 2;
    RailSamples samples{even_places(skin.deformers)};
    std::vector<double>& places = samples.places;
    if (!is_linear(skin.set)) {
        places = even_places(std::max(in_a_span * (skin.deformers - 3), fewest) + 1);
        // The spline is freest next to its clamped ends.
        const double near_end = 0.4 * places[1];
        places.insert(places.begin() + 1, near_end);
        places.insert(places.end() - 1, 1 - near_end);
    }
    samples.rows = mapped(places, [&](double place) { return row_weights(skin, place); });
    for (std::size_t joint = 0; joint < skin.deformers; ++joint) {
        const KeyPosition place = locate(places, deformer_place(skin, joint));
        samples.of_deformer.push_back(place.fraction < 0.5 ? place.index : place.next);
    }
    samples.rails = rod ? 1 : skin.mesh.rails.size();
    for (const double place : places) {
        const auto row = std::lround(place * static_cast<double>(skin.mesh.rows() - 1));
        for (std::size_t rail = 0; rail < samples.rails; ++rail) {
            samples.offsets.push_back(rod ? Vec2::Zero() : skin.mesh.rail_offset(row, rail));
            samples.has_sides = samples.has_sides || rod || samples.offsets.back().x() != 0;
        }
    }
    if (rod) {
        samples.arm = std::max(rod->radius, request.size / 25);
        samples.tip_arm = std::max(samples.arm, rod->tip_reach);
        for (std::size_t sample = 0; sample < places.size(); ++sample) {
            const RowWeights& row = samples.rows[sample];
            Vec4& leads = samples.leads.emplace_back(row.weights * rod->bound_length);
            for (int point = 0; point < 4; ++point) {
                leads[point] *= places[sample] - deformer_place(skin, row.first + point);
            }
        }
    } else if (skin.set.lanes > 1) {
        // A spline overshoots where a pile of rows meets rows at full speed, as beside a cut.
        samples.pile_stiffness = 8;
    }
    return samples;
}

TRAILBAKE_HOT RailTargets rail_targets(const RailSamples& samples, std::span<const Frame> frames) {
    const auto direction = [](const Vec3& step) -> Vec3 {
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
    if (!samples.leads.empty()) {
        targets.frames.assign(frames.begin(), frames.end());
        targets.length = arc_lengths(targets.points).back();
    }
    return targets;
}

TRAILBAKE_HOT RailCost rail_cost(const RailSamples& samples, const RailTargets& targets,
                                 std::span<const Frame> deformers, double severe,
                                 std::span<Frame> slopes) {
    if (!samples.leads.empty()) {
        return rod_cost(samples, targets, deformers, 1 / severe, slopes);
    }
    return samples.has_sides ? cost_of<true>(samples, targets, deformers, 1 / severe, slopes)
                             : cost_of<false>(samples, targets, deformers, 1 / severe, slopes);
}

} // namespace trailbake
