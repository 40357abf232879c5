#include "trailbake/anim/mixing.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

#include <numeric>

namespace trailbake {
namespace {

/// When one clip plays. The first has no fade in and the last no fade out: they hold.
struct Turn {
    Span span;
    std::optional<double> fade_in;
    std::optional<double> fade_out;
};

/// The length of each change of clip. Only the default shrinks to fit.
std::vector<double> fade_lengths(const std::vector<Clip>& clips, const std::vector<double>& given) {
    // A length that was read off a screen is rounded.
    constexpr double slack = 1e-3;
    std::vector<double> fades(clips.size() - 1, given.empty() ? default_cross_fade : given.front());
    if (given.size() > 1) {
        if (given.size() != fades.size()) {
            fail("there are {} lengths for {} changes of clip. Give one for all, or one for each",
                 given.size(), fades.size());
        }
        fades = given;
    }
    for (std::size_t index = 0; index < fades.size(); ++index) {
        for (const Clip* clip : {&clips[index], &clips[index + 1]}) {
            if (clip->duration == 0) {
                continue;
            }
            if (!given.empty() && fades[index] > clip->duration + slack) {
                fail("{:g} s is longer than '{}'. Give at most {:g}", fades[index], clip->name,
                     clip->duration);
            }
            fades[index] = std::min(fades[index], clip->duration);
        }
    }
    return fades;
}

std::vector<Turn> take_turns(const std::vector<Clip>& clips, const std::vector<double>& fades) {
    std::vector<Turn> turns(clips.size());
    for (std::size_t index = 0; index < clips.size(); ++index) {
        Turn& turn = turns[index];
        if (index > 0) {
            turn.fade_in = fades[index - 1];
            turn.span.from = turns[index - 1].span.to - *turn.fade_in;
        }
        if (index < fades.size()) {
            turn.fade_out = fades[index];
        }
        const double fading = turn.fade_in.value_or(0) + turn.fade_out.value_or(0);
        turn.span.to =
            turn.span.from + (clips[index].duration > 0 ? clips[index].duration : fading);
    }
    return turns;
}

/// How far a fade that ends at `end` has come. One of no length is a cut.
double fade_progress(double time, double end, double length, Easing easing) {
    if (length < step_margin || easing == Easing::step) {
        return time >= end - float_time_slack ? 1 : 0;
    }
    const double fraction = saturate(1 - (end - time) / length);
    return easing == Easing::smooth ? smoothstep(fraction) : fraction;
}

/// Each clip has the lesser of its two fades, and then all are scaled to sum to 1.
Shares turn_shares(const std::vector<Turn>& turns, double time, Easing easing) {
    const auto playing = std::ranges::partition_point(
        turns.begin(), turns.end() - 1, [&](const Turn& turn) { return turn.span.to < time; });
    Shares shares{{}, static_cast<std::size_t>(playing - turns.begin())};
    for (double entered = 1;
         shares.end() < turns.size() && (entered > 0 || turns[shares.end()].span.from <= time);) {
        const Turn& turn = turns[shares.end()];
        const double left =
            turn.fade_out ? fade_progress(time, turn.span.to, *turn.fade_out, easing) : 0;
        shares.values.push_back(std::min(std::exchange(entered, left), 1 - left));
    }
    const double total = sum_of(shares.values);
    for (double& share : shares.values) {
        share /= total;
    }
    return shares;
}

Weights turn_weights(const std::vector<Turn>& turns, Easing easing) {
    Weights weights{[turns, easing](double time) { return turn_shares(turns, time, easing); }};
    for (const Turn& turn : turns) {
        const Span& span = turn.span;
        const double in = turn.fade_in.value_or(0);
        const double out = turn.fade_out.value_or(0);
        append(weights.corners, {span.from, span.to});
        if (in + out > span.length()) {
            weights.corners.push_back(mix(span.from, span.to, in / (in + out)));
        }
        if (turn.fade_out && (out < step_margin || easing == Easing::step)) {
            weights.steps.push_back(span.to);
        }
    }
    sort_times(weights.corners);
    sort_times(weights.steps);
    return weights;
}

} // namespace

Layers sequence_layers(const Rig& rig, const std::vector<Clip>& clips, const Edits& options) {
    const Mixing& blend = options.blend;
    const std::vector<Turn> turns = take_turns(
        clips, within("--cross-fade", [&] { return fade_lengths(clips, blend.cross_fades); }));
    Layers layers{.weights = turn_weights(turns, blend.ease.value_or(Easing::linear)),
                  .duration = blend.duration.value_or(turns.back().span.to),
                  .arrives = true};
    if (!(layers.duration <= limits::seconds)) {
        fail("a sequence of {:g} s is past the limit of {:g} s. Give a shorter --duration",
             layers.duration, limits::seconds);
    }
    for (std::size_t index = 0; index < clips.size(); ++index) {
        layers.layers.push_back({clips[index],
                                 find_roots(rig, clips[index], options.root, options.root_axes),
                                 steady_clock(turns[index].span.from)});
    }
    return layers;
}

} // namespace trailbake
