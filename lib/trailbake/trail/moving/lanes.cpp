#include "trailbake/trail/moving/lanes.h"

namespace trailbake {
namespace {

/// A stroke that ends at a step is a little short of its key.
constexpr double key_slack = 2 * step_margin;

/// A stroke gives up this share of its fade before the next one takes another lane.
constexpr double spare_fade = 0.4;

/// The key by which a lane must be clear for a stroke. In the two intervals between, the lane
/// hides and moves.
double clear_by(std::span<const double> keys, const Showing& next) {
    return keys[std::max<std::size_t>(locate(keys, next.drawn.from).index, 2) - 2];
}

} // namespace

std::vector<Showing> assign_lanes(const std::vector<Stroke>& strokes, const Curve& lifetime,
                                  std::span<const double> keys, const std::vector<Span>& barred,
                                  std::size_t most_lanes) {
    std::vector<Showing> showings;
    std::vector<std::size_t> latest; // For each lane, its last showing so far.
    for (const Stroke& stroke : strokes) {
        const std::span<const double> own =
            times_within(keys, {stroke.span.from - key_slack, stroke.span.to + key_slack});
        if (own.size() < 2 || own.back() - own.front() < 2 * key_slack) {
            continue;
        }
        Showing next{.stroke = &stroke, .drawn = {own.front(), own.back()}};
        const std::span<const double> later =
            times_within(keys, {own.back() + key_slack, HUGE_VAL});
        const auto faded = std::ranges::find_if(later, [&](double time) {
            return time - value_at(lifetime, time) > own.back() - 2 * key_slack;
        });
        next.faded = faded != later.end() ? *faded : own.back() + largest_value(lifetime);
        const auto bar = std::ranges::upper_bound(barred, own.front() + key_slack, {}, &Span::from);
        next.gone = std::min({next.faded, keys.back(), bar != barred.end() ? bar->from : HUGE_VAL});

        const auto is_free = [&](std::size_t index) {
            const Showing& last = showings[index];
            return clear_by(keys, next) >=
                   std::min(last.gone, mix(last.faded, last.drawn.to, spare_fade));
        };
        auto lane = std::ranges::find_if(latest, is_free);
        if (lane == latest.end() && latest.size() == most_lanes) {
            lane = std::ranges::min_element(latest);
        }
        next.lane = static_cast<std::size_t>(lane - latest.begin());
        if (lane == latest.end()) {
            latest.emplace_back();
        } else {
            showings[*lane].gone = std::min(showings[*lane].gone, clear_by(keys, next));
        }
        latest[next.lane] = showings.size();
        showings.push_back(next);
    }
    std::erase_if(showings, [](const Showing& each) { return each.gone <= each.drawn.from; });
    double last_gone = -HUGE_VAL;
    for (Showing& each : showings) {
        each.crowded = last_gone > clear_by(keys, each);
        last_gone = std::max(last_gone, each.gone);
    }
    return showings;
}

} // namespace trailbake
