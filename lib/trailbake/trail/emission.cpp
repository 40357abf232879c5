#include "trailbake/trail/emission.h"

#include "trailbake/core/hot.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/trail/strip.h"

namespace trailbake {
namespace {

/// Seconds over which an embedded trail's tail catches up with the blade, to end with its clip.
constexpr double retract_seconds = 0.1;

// The layout of the gap between two strokes, in pitches. Keys on frames spread each change over a
// frame, so place_gaps adds frames to these.

/// A joint moves from one stroke's end to the next one's start within this much of the border.
constexpr double crossing = 0.25;
/// A row mixes four joints, so the three on each side of a crossing must be shrunk to points.
/// Otherwise a visible band would join the two strokes.
constexpr double points_beside_crossing = 3 + crossing;
/// A stroke's end needs two at full width beyond it to keep its shape, and one more to shrink in.
constexpr double shrunk_beyond_stroke = 3;

constexpr double forever = 1e9;

/// `lifetime` until `from`, and then falling evenly to 0 at `to`.
Curve retracting(const Curve& lifetime, double from, double to) {
    Curve curve;
    for (std::size_t key = 0; key < lifetime.keys.size() && lifetime.keys[key] < from; ++key) {
        curve.keys.push_back(lifetime.keys[key]);
        curve.values.push_back(lifetime.values[key]);
    }
    curve.keys.insert(curve.keys.end(), {from, to});
    curve.values.insert(curve.values.end(), {value_at(lifetime, from), 0});
    return curve;
}

/// A time by which `birth` has left the strip's tail.
double last_showing(const Curve& lifetime, double birth) {
    double longest = value_at(lifetime, birth);
    for (std::size_t key = 0; key < lifetime.keys.size(); ++key) {
        if (lifetime.keys[key] > birth) {
            longest = std::max(longest, lifetime.values[key]);
        }
    }
    return birth + longest;
}

double largest_scale(const Motion& motion) {
    double scale = 0;
    for (const double time : motion.corners) {
        scale = std::max(scale, axis_lengths(motion.at(time).front()).maxCoeff());
    }
    return scale;
}

/// Fills `shown` and `borders`. A stroke that reaches an end of the births never shrinks there.
void place_gaps(Emission& emission) {
    const Span domain = birth_domain(emission.blade->motion, emission.options->timing);
    const double beyond = shrunk_beyond_stroke * emission.pitch + 2 * emission.frame;
    const double beside = points_beside_crossing * emission.pitch + emission.frame;
    for (std::size_t index = 0; index < emission.strokes.size(); ++index) {
        const Span& span = emission.strokes[index].span;
        Span shown{span.from > domain.from ? span.from - beyond : -forever,
                   span.to < domain.to ? span.to + beyond : forever};
        if (index > 0) {
            const double border = (emission.strokes[index - 1].span.to + span.from) / 2;
            emission.borders.push_back(border);
            emission.shown.back().to = std::min(emission.shown.back().to, border - beside);
            shown.from = std::max(shown.from, border + beside);
        }
        emission.shown.push_back(shown);
    }
}

/// The B-spline control point for `birth`, among points `spacing` seconds apart. Toward a stroke's
/// ends its neighbours are taken nearer, or the spline would overshoot and fold.
TRAILBAKE_HOT Blade control_blade(const BladePath& path, double birth, double spacing) {
    Blade blade = value_at(path, birth);
    spacing = std::min({spacing, birth - path.front().time, path.back().time - birth});
    if (spacing <= 0) {
        return blade;
    }
    const Blade before = value_at(path, birth - spacing);
    const Blade after = value_at(path, birth + spacing);
    return {spline_control(before.base, blade.base, after.base),
            spline_control(before.tip, blade.tip, after.tip), blade.side};
}

/// The control point on the drawn path, eased back to the true path near the head.
Blade stroke_blade(const Stroke& stroke, double birth, double age, double spacing) {
    Blade drawn = control_blade(drawn_path(stroke), birth, spacing);
    if (stroke.styled.empty() || age >= styled_from_age) {
        return drawn;
    }
    return mix(control_blade(stroke.truth, birth, spacing), drawn,
               smoothstep(age / styled_from_age));
}

} // namespace

Span birth_domain(const Motion& motion, const Timing& options) {
    // Twice the lifetime covers the joints beyond the strip's ends, and a spline's neighbours.
    // A fit on frames needs a few more to be the same in every cycle.
    const double margin =
        motion.loop ? 2 * largest_value(options.lifetime) + 4 / motion.frame_rate : 0;
    return {-margin, motion.duration + margin};
}

Emission make_emission(const BladeMotion& blade, std::vector<Stroke> strokes,
                       const TrailSetup& options, const Pace& pace) {
    const bool embedded = pace.embedded;
    const Curve& lifetime = options.timing.lifetime;
    Emission emission{.blade = &blade,
                      .options = &options,
                      .strokes = std::move(strokes),
                      .lifetime = lifetime,
                      .pitch = largest_value(lifetime) / pace.spans,
                      .frame = pace.key_rate ? 1 / *pace.key_rate : 0,
                      .duration = blade.motion.duration,
                      .accurate_until = forever,
                      .embedded = embedded,
                      .key_scale = embedded ? largest_scale(blade.motion) : 1};
    const double rate = pace.key_rate.value_or(blade.motion.frame_rate);
    const double end = last_showing(lifetime, emission.strokes.back().span.to) + emission.pitch;
    if (!blade.motion.loop && !embedded) {
        // Unreal skips an animation whose length is not a whole number of frames.
        emission.duration = frames_to_reach(std::max(emission.duration, end), rate) / rate;
    } else if (!blade.motion.loop && end > emission.duration) {
        // An embedded trail cannot outlast its clip, so it retracts, over at least one frame.
        emission.accurate_until =
            std::max(frames_to_reach(emission.duration - retract_seconds, rate) / rate, 0.0);
        emission.accurate_until -=
            emission.accurate_until > emission.duration - step_margin ? 1 / rate : 0;
        emission.lifetime = retracting(lifetime, emission.accurate_until, emission.duration);
    }
    place_gaps(emission);
    return emission;
}

std::size_t stroke_index(const Emission& emission, double birth) {
    const std::vector<double>& borders = emission.borders;
    return static_cast<std::size_t>(std::upper_bound(borders.begin(), borders.end(), birth) -
                                    borders.begin());
}

double shown_time(const Emission& emission, double birth) {
    const Span& span = emission.strokes[stroke_index(emission, birth)].span;
    return std::clamp(birth, span.from, span.to);
}

double shrinking_at(const Emission& emission, double birth) {
    const Span& shown = emission.shown[stroke_index(emission, birth)];
    return saturate(std::min(birth - shown.from, shown.to - birth) / emission.pitch);
}

double fade_at(const Emission& emission, double birth) {
    return fade_at(emission.strokes[stroke_index(emission, birth)], birth);
}

bool is_drawn(const Emission& emission, double birth, double reach) {
    const std::size_t index = stroke_index(emission, birth);
    const Span& span = emission.strokes[index].span;
    const Span& shown = emission.shown[index];
    // Shrinking starts a pitch inside the shown births, less some rounding.
    const double inset = emission.pitch * 0.999 + reach;
    return Span{span.from - reach, span.to + reach}.contains(birth) &&
           Span{shown.from + inset, shown.to - inset}.contains(birth);
}

Blade row_blade(const Emission& emission, Blade blade, double birth, double width) {
    blade.streak =
        streak_of(emission.strokes[stroke_index(emission, birth)], *emission.options, birth);
    return width == 1 ? blade
                      : narrowed(blade, std::max(width, hidden_scale), pivot_of(*emission.options));
}

Blade head_blade(const Emission& emission, double time) {
    // Most of the times asked for have been probed already.
    const BladePath& truth = emission.strokes[stroke_index(emission, time)].truth;
    const double shown = shown_time(emission, time);
    const Probe<Blade>& known = truth[probe_before(truth, shown)];
    return known.time == shown ? known.value : emission.blade->at(shown);
}

Blade body_blade(const Emission& emission, double birth, double age, double spacing) {
    const double half = crossing * emission.pitch;
    const std::size_t from = stroke_index(emission, birth - half);
    Blade blade = stroke_blade(emission.strokes[from], birth, age, spacing);
    if (from != stroke_index(emission, birth + half)) {
        const double fraction = (birth + half - emission.borders[from]) / (2 * half);
        blade = mix(blade, stroke_blade(emission.strokes[from + 1], birth, age, spacing), fraction);
    }
    return row_blade(emission, blade, birth, shrinking_at(emission, birth));
}

std::vector<double> corner_births(const Emission& emission) {
    std::vector<double> births;
    for (const Stroke& stroke : emission.strokes) {
        for (const BladePath* path : {&stroke.truth, &stroke.styled}) {
            for (const Probe<Blade>& point : *path) {
                if (point.mark != Mark::smooth) {
                    births.push_back(point.time);
                }
            }
        }
        std::ranges::copy(streak_corners(stroke), std::back_inserter(births));
        births.insert(births.end(),
                      {stroke.window.from + stroke.fade_in, stroke.window.to - stroke.fade_out});
    }
    sort_times(births);
    return births;
}

std::vector<double> shrinking_births(const Emission& emission) {
    std::vector<double> births;
    for (const Span& shown : emission.shown) {
        births.insert(births.end(), {shown.from, shown.from + emission.pitch,
                                     shown.to - emission.pitch, shown.to});
    }
    const double half = crossing * emission.pitch;
    for (const double border : emission.borders) {
        births.insert(births.end(), {border - half, border + half});
    }
    sort_times(births);
    return births;
}

std::vector<double> times_showing(const Emission& emission, std::span<const double> births,
                                  double age) {
    const std::span<const double> keys =
        times_within(emission.lifetime.keys, {0, emission.duration});
    const auto birth_at = [&](double time) {
        return time - age * value_at(emission.lifetime, time);
    };
    std::vector<double> times;
    // Between two keys of the lifetime, birth is linear in time. It may run backwards.
    for (std::size_t key = 0; key <= keys.size(); ++key) {
        const Span span{key > 0 ? keys[key - 1] : 0,
                        key < keys.size() ? keys[key] : emission.duration};
        const double first = birth_at(span.from);
        const double last = birth_at(span.to);
        if (first == last) {
            continue;
        }
        for (const double birth :
             times_within(births, {std::min(first, last), std::max(first, last)})) {
            times.push_back(mix(span.from, span.to, (birth - first) / (last - first)));
        }
    }
    return times;
}

std::optional<Affine> to_key_space(const Emission& emission, double time) {
    if (!emission.embedded) {
        return Affine::Identity();
    }
    const Affine bone = emission.blade->motion.at(time).front();
    // Under a bone that shrinks further, keys would have to grow without bound.
    constexpr double vanished = 0.1;   // On all axes, as a share of the bone's largest scale.
    constexpr double flattened = 1e-4; // On any one axis.
    const Vec3 scale = axis_lengths(bone) / emission.key_scale;
    if (scale.maxCoeff() < vanished || scale.minCoeff() < flattened) {
        return std::nullopt;
    }
    return bone.inverse();
}

} // namespace trailbake
