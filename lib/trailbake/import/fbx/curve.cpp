#include "trailbake/import/fbx/take.h"

#include <bit>

namespace trailbake::fbx {
namespace {

// FBX stores user tangents, but leaves auto and TCB tangents to be derived, and those are what
// Maya and MotionBuilder write when they bake.

namespace flag {
constexpr std::uint32_t constant = 0x2;
constexpr std::uint32_t cubic = 0x8;
constexpr std::uint32_t take_next = 0x100; ///< On a constant key.
constexpr std::uint32_t tcb = 0x200;
constexpr std::uint32_t user = 0x400;
constexpr std::uint32_t clamp = 0x1000;
constexpr std::uint32_t time_independent = 0x2000;
constexpr std::uint32_t progressive_clamp = 0x4000;
constexpr std::uint32_t right_weight = 0x1000000;
constexpr std::uint32_t next_left_weight = 0x2000000;
} // namespace flag

/// What a run of keys shares. It describes the segment after each of them.
struct KeyAttributes {
    std::uint32_t flags = 0;
    /// The right slope, the next key's left slope, and both weights; or T, C and B.
    std::array<std::uint32_t, 3> words{};

    bool has(std::uint32_t bits) const { return (flags & bits) != 0; }
    double real(std::size_t word) const { return std::bit_cast<float>(words[word]); }
};

/// A key's neighbourhood, with slopes in value per second. A missing chord is 0.
struct Chords {
    bool has_before = false;
    bool has_after = false;
    double before = 0;
    double after = 0;
    double position = 0; ///< Of the key, from 0 at the one before to 1 at the one after.
};

Chords chords_at(const std::vector<Key>& keys, std::size_t index, double ticks_per_second) {
    const Key& key = keys[index];
    const Key& previous = keys[index > 0 ? index - 1 : index];
    const Key& next = keys[index + 1 < keys.size() ? index + 1 : index];
    Chords chords{previous.tick < key.tick, key.tick < next.tick};
    if (chords.has_before) {
        chords.before =
            (key.value - previous.value) / (key.tick - previous.tick) * ticks_per_second;
    }
    if (chords.has_after) {
        chords.after = (next.value - key.value) / (next.tick - key.tick) * ticks_per_second;
        chords.position = (key.tick - previous.tick) / (next.tick - previous.tick);
    }
    return chords;
}

/// The slope that a bias beyond 500 per cent adds, which grows with the square of the excess.
double strong_bias(double bias, double direction) {
    const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
    return std::copysign(40 * excess * excess, direction);
}

double biased_slope(double slope, const Chords& chords, double bias) {
    constexpr double level = 1e-5;
    const double towards = (bias > 0 ? chords.after : chords.before) - slope;
    return slope + std::abs(bias) / 100 * towards +
           strong_bias(bias, std::abs(towards) > level ? towards : bias);
}

/// Limits the slope so that neither handle passes the value of its neighbour.
double without_overshoot(double slope, const Chords& chords, const Key& key) {
    const double sign = slope < 0 ? -1 : 1;
    const auto limit = [&](double chord, const Tangent& tangent) {
        return tangent.weight > 0 ? std::max(sign * chord / tangent.weight, 0.0) : 0;
    };
    return sign * std::min({std::abs(slope), limit(chords.before, key.left),
                            limit(chords.after, key.right)});
}

double auto_slope(const KeyAttributes& attribute, const Chords& chords, const Key& key,
                  double bias) {
    if (attribute.has(flag::clamp) &&
        ((chords.has_before && chords.before == 0) || (chords.has_after && chords.after == 0))) {
        return 0;
    }
    const bool timed = !attribute.has(flag::time_independent);
    if (!chords.has_before || !chords.has_after) {
        return attribute.has(flag::progressive_clamp)
                   ? 0
                   : chords.before + chords.after + (timed ? strong_bias(bias, bias) : 0);
    }
    double slope = mix(chords.after, chords.before, chords.position);
    if (timed) {
        slope = (slope + mix(chords.before, chords.after, chords.position)) / 2;
        slope = biased_slope(slope, chords, bias);
    }
    return attribute.has(flag::progressive_clamp) ? without_overshoot(slope, chords, key) : slope;
}

/// Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control".
void set_tcb_slopes(Key& key, const KeyAttributes& attribute, const Chords& chords) {
    const double factor = (1 - attribute.real(0)) / (chords.has_before && chords.has_after ? 2 : 1);
    const double continuity = attribute.real(1);
    const double before = factor * (1 + attribute.real(2)) * chords.before;
    const double after = factor * (1 - attribute.real(2)) * chords.after;
    key.left.slope = (1 - continuity) * before + (1 + continuity) * after;
    key.right.slope = (1 + continuity) * before + (1 - continuity) * after;
}

/// Sets the key's join and tangents, in value per second. FBX stores a key's left tangent with the
/// key before, so `key.left` comes in as stored, and the next key's is returned. Auto and TCB keys
/// replace both of their tangents with derived ones.
Tangent shape_key(Key& key, const KeyAttributes& attribute, const Chords& chords) {
    if (attribute.has(flag::constant)) {
        key.join = attribute.has(flag::take_next) ? Join::take_next : Join::hold;
        return {};
    }
    if (!attribute.has(flag::cubic)) {
        key.right.slope = chords.after;
        return {chords.after};
    }
    key.join = Join::cubic;
    if (attribute.has(flag::tcb)) {
        set_tcb_slopes(key, attribute, chords);
        return {};
    }
    constexpr double whole_weight = 10000;
    Tangent next{attribute.real(1)};
    if (attribute.has(flag::right_weight)) {
        key.right.weight = (attribute.words[2] & 0xFFFFU) / whole_weight;
    }
    if (attribute.has(flag::next_left_weight)) {
        next.weight = (attribute.words[2] >> 16U) / whole_weight;
    }
    key.right.slope = attribute.real(0);
    if (!attribute.has(flag::user)) {
        // On an auto key the stored slopes are biases.
        key.left.slope = auto_slope(attribute, chords, key, -key.left.slope);
        key.right.slope = auto_slope(attribute, chords, key, key.right.slope);
    }
    return next;
}

/// The records of a curve by name, found in one pass.
using CurveRecords = std::map<std::string_view, Record>;

const Record& required_record(const CurveRecords& records, std::string_view name) {
    if (!records.contains(name)) {
        fail("a curve has no {}. Export the file again", name);
    }
    return records.at(name);
}

std::vector<Key> read_keys(CurveRecords& records) {
    const std::vector<std::int64_t> ticks = read_integers(records["KeyTime"]);
    if (ticks.empty()) {
        return {};
    }
    if (ticks.size() > limits::samples) {
        fail("{} keys in a curve are past the limit of {}. Export a shorter take", ticks.size(),
             limits::samples);
    }
    const std::vector<double> values = read_reals(required_record(records, "KeyValueFloat"));
    if (values.size() != ticks.size() || !std::ranges::is_sorted(ticks)) {
        fail("a curve does not have one value for each key time, in rising order. Export the file "
             "again");
    }
    return tabulate(ticks.size(), [&](std::size_t index) {
        return Key{static_cast<double>(ticks[index]), values[index]};
    });
}

void shape_keys(std::vector<Key>& keys, CurveRecords& records, const Document& document) {
    const std::vector<std::int64_t> flags = read_integers(records["KeyAttrFlags"]);
    const std::vector<std::int64_t> runs = read_integers(records["KeyAttrRefCount"]);
    const std::vector<std::uint32_t> words =
        read_float_bits(required_record(records, "KeyAttrDataFloat"));
    std::size_t index = 0;
    Tangent left;
    for (std::size_t run = 0; run < std::min({flags.size(), runs.size(), words.size() / 4});
         ++run) {
        const KeyAttributes attribute{static_cast<std::uint32_t>(flags[run]),
                                      {words[4 * run], words[4 * run + 1], words[4 * run + 2]}};
        for (std::int64_t used = 0; used < runs[run] && index < keys.size(); ++used, ++index) {
            Key& key = keys[index];
            key.left = left;
            left = shape_key(key, attribute, chords_at(keys, index, document.ticks_per_second));
            key.left.slope /= document.ticks_per_second;
            key.right.slope /= document.ticks_per_second;
        }
    }
    if (index < keys.size()) {
        fail("a curve has {} keys but attributes for {}. Export the file again", keys.size(),
             index);
    }
}

Extrapolation read_extrapolation(const Record& record) {
    const Values type = child_values(record, "Type");
    const std::int64_t count = child_values(record, "Repetition").integer(0, -1);
    const std::int64_t letter = type.text(0).empty() ? type.integer(0) : type.text(0).front();
    static const std::map<std::int64_t, Beyond> repeating{
        {'R', Beyond::repeat}, {'M', Beyond::mirror}, {'A', Beyond::relative}};
    if (count == 0 || !repeating.contains(letter)) {
        return {letter == 'K' ? Beyond::slope : Beyond::hold};
    }
    return {repeating.at(letter), count < 0 ? HUGE_VAL : static_cast<double>(count)};
}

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

} // namespace

KeyCurve read_curve(const Document& document, const Record& record) {
    constexpr std::array names{"KeyTime",           "KeyValueFloat",   "KeyAttrFlags",
                               "KeyAttrDataFloat",  "KeyAttrRefCount", "Pre-Extrapolation",
                               "Post-Extrapolation"};
    CurveRecords records;
    for_each_child(record, [&](const Record& child) {
        if (contains(names, child.name)) {
            records[child.name] = child;
        }
    });
    KeyCurve curve{read_keys(records), read_extrapolation(records["Pre-Extrapolation"]),
                   read_extrapolation(records["Post-Extrapolation"])};
    if (curve.keys.size() > 1) {
        shape_keys(curve.keys, records, document);
    }
    return curve;
}

double curve_value(const KeyCurve& curve, double tick) {
    const bool after = tick > curve.keys.back().tick;
    return after || tick < curve.keys.front().tick ? extrapolated_value(curve, tick, after)
                                                   : keyed_value(curve.keys, tick);
}

bool curve_is_flat(const KeyCurve& curve) {
    const auto changes = [](const Key& from, const Key& to) {
        return from.value != to.value ||
               (from.join == Join::cubic && (from.right.slope != 0 || to.left.slope != 0));
    };
    return std::ranges::adjacent_find(curve.keys, changes) == curve.keys.end();
}

void add_breaks(Breaks& breaks, const KeyCurve& curve, Span ticks, double instant) {
    const double start = curve.keys.front().tick;
    const double period = curve.keys.back().tick - start;
    const auto cycle_at = [&](double tick) {
        const double cycle = period > 0 ? std::floor((tick - start) / period) : 0;
        return std::clamp(cycle, -curve.before.cycles, curve.after.cycles);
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
