#include "trailbake/import/fbx/curve.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

namespace trailbake::fbx {
namespace {

double bezier(double from, double first, double second, double to, double parameter) {
    const double rest = 1 - parameter;
    return from + 3 * rest * parameter * (rest * (first - from) + parameter * (second - from)) +
           parameter * parameter * parameter * (to - from);
}

/// The parameter at which a segment with these handles has used `fraction` of its time.
double bezier_parameter(double out_weight, double in_weight, double fraction) {
    if (out_weight == Tangent().weight && in_weight == Tangent().weight) {
        return fraction;
    }
    // Bisection, because Newton's method stalls where full weights make time stand still.
    constexpr int bits = 48; // Finer than one tick in a segment of an hour.
    double parameter = 0;
    for (int bit = 1; bit <= bits; ++bit) {
        const double tried = parameter + std::ldexp(1.0, -bit);
        parameter = bezier(0, out_weight, 1 - in_weight, 1, tried) <= fraction ? tried : parameter;
    }
    return parameter;
}

double keyed_value(const std::vector<Key>& keys, double tick) {
    const auto next = std::ranges::upper_bound(keys, tick, {}, &Key::tick);
    if (next == keys.begin()) {
        return next->value;
    }
    const Key& from = *(next - 1);
    if (next == keys.end() || from.tick == tick || from.join == Join::hold) {
        return from.value;
    }
    if (from.join == Join::take_next) {
        return next->value;
    }
    const double length = next->tick - from.tick;
    const double fraction = (tick - from.tick) / length;
    if (from.join == Join::linear) {
        return mix(from.value, next->value, fraction);
    }
    const Tangent& out = from.right;
    const Tangent& in = next->left;
    return bezier(from.value, from.value + out.weight * length * out.slope,
                  next->value - in.weight * length * in.slope, next->value,
                  bezier_parameter(out.weight, in.weight, fraction));
}

double extrapolated_value(const KeyCurve& curve, double tick, bool after) {
    const Extrapolation& rule = after ? curve.after : curve.before;
    const Key& near = after ? curve.keys.back() : curve.keys.front();
    const Key& far = after ? curve.keys.front() : curve.keys.back();
    const double period = std::abs(near.tick - far.tick);
    if (rule.mode == Beyond::hold || period == 0) {
        return near.value;
    }
    if (rule.mode == Beyond::slope) {
        return near.value + (after ? near.left : near.right).slope * (tick - near.tick);
    }
    const double beyond = std::abs(tick - near.tick);
    double into = std::fmod(beyond, period);
    double cycle = std::round((beyond - into) / period);
    if (cycle >= rule.cycles) {
        cycle = rule.cycles - 1;
        into = period;
    }
    const double outwards = after ? 1 : -1;
    if (rule.mode == Beyond::mirror && std::fmod(cycle, 2) == 0) {
        return keyed_value(curve.keys, near.tick - outwards * into);
    }
    const double gain = rule.mode == Beyond::relative ? (near.value - far.value) * (cycle + 1) : 0;
    return keyed_value(curve.keys, far.tick + outwards * into) + gain;
}

bool jumps_at(const std::vector<Key>& keys, std::size_t index, double instant) {
    const Key& key = keys[index];
    if (index > 0 && keys[index - 1].value != key.value &&
        (keys[index - 1].join == Join::hold || key.tick - keys[index - 1].tick < instant)) {
        return true;
    }
    return index + 1 < keys.size() && key.join == Join::take_next &&
           keys[index + 1].value != key.value;
}

/// Adds one cycle of the keys. Cycle 0 is the keys themselves, and -1 the one before them.
void add_cycle(Breaks& breaks, const KeyCurve& curve, double cycle, Span ticks, double instant) {
    const std::vector<Key>& keys = curve.keys;
    const Key& first = keys.front();
    const Key& last = keys.back();
    const Beyond mode = cycle == 0 ? Beyond::hold : (cycle < 0 ? curve.before : curve.after).mode;
    const bool backwards = mode == Beyond::mirror && std::fmod(cycle, 2) != 0;
    const bool seam = mode == Beyond::repeat && first.value != last.value;
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const double own = keys[index].tick;
        const double tick =
            (backwards ? first.tick + last.tick - own : own) + cycle * (last.tick - first.tick);
        if (ticks.contains(tick)) {
            breaks.corners.push_back(tick);
            if (jumps_at(keys, index, instant) ||
                (seam && index == (cycle < 0 ? keys.size() - 1 : 0))) {
                breaks.jumps.push_back(tick);
            }
        }
    }
}

double repeats(const Extrapolation& rule) {
    return rule.mode == Beyond::hold || rule.mode == Beyond::slope ? 0 : rule.cycles;
}

} // namespace

double curve_value(const KeyCurve& curve, double tick) {
    const bool after = tick > curve.keys.back().tick;
    return after || tick < curve.keys.front().tick ? extrapolated_value(curve, tick, after)
                                                   : keyed_value(curve.keys, tick);
}

bool curve_is_flat(const KeyCurve& curve) {
    const std::vector<Key>& keys = curve.keys;
    for (std::size_t index = 1; index < keys.size(); ++index) {
        const Key& from = keys[index - 1];
        const Key& to = keys[index];
        if (from.value != to.value ||
            (from.join == Join::cubic && (from.right.slope != 0 || to.left.slope != 0))) {
            return false;
        }
    }
    return true;
}

void add_breaks(Breaks& breaks, const KeyCurve& curve, Span ticks, double instant) {
    const double start = curve.keys.front().tick;
    const double period = curve.keys.back().tick - start;
    const auto cycle_at = [&](double tick) {
        const double cycle = period > 0 ? std::floor((tick - start) / period) : 0;
        return std::clamp(cycle, -repeats(curve.before), repeats(curve.after));
    };
    const double first = cycle_at(ticks.from - 1);
    const double cycles = cycle_at(ticks.to) - first + 1;
    const double added = (cycles - 1) * static_cast<double>(curve.keys.size());
    if (!(static_cast<double>(breaks.corners.size()) + added <= limits::samples)) {
        fail("a curve repeats {:g} times, past the limit of {} keys. Export a shorter take", cycles,
             limits::samples);
    }
    for (int cycle = 0; cycle < cycles; ++cycle) {
        add_cycle(breaks, curve, first + cycle, ticks, instant);
    }
}

} // namespace trailbake::fbx
