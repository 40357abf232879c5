#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {
namespace {

std::vector<Stroke> cut_windows(const std::vector<Span>& windows, const std::vector<Span>& cuts,
                                Span domain) {
    std::vector<Stroke> strokes;
    auto cut = cuts.begin();
    for (const Span& window : windows) {
        const auto add = [&](double from, double to) {
            const Span span{std::max(from, domain.from), std::min(to, domain.to)};
            if (span.length() > 2 * step_margin) {
                strokes.push_back({span, window});
            }
        };
        while (cut != cuts.end() && cut->to <= window.from) {
            ++cut;
        }
        double from = window.from;
        for (auto inner = cut; inner != cuts.end() && inner->from < window.to; ++inner) {
            add(from, inner->from);
            from = inner->to;
        }
        add(from, window.to);
    }
    return strokes;
}

double fade_ramp(double inside, double fade) {
    return fade > 0 ? saturate(inside / fade) : 1;
}

/// Base and tip cut a turn by different amounts, so the spline through the tips gives only the
/// blade's direction.
struct BladeSpline {
    std::vector<double> times;
    Spline base;
    Spline tip;
    Spline side;
    std::vector<double> lengths;
};

BladeSpline make_blade_spline(const BladePath& samples, SplineKind kind, double tension) {
    const std::vector<Blade> blades = mapped(samples, &Probe<Blade>::value);
    const auto through = [&](Vec3 Blade::*part) {
        return make_spline(mapped(blades, part), kind, tension);
    };
    return {mapped(samples, &Probe<Blade>::time), through(&Blade::base), through(&Blade::tip),
            through(&Blade::side), mapped(blades, length_of)};
}

Blade blade_at(const BladeSpline& spline, double parameter) {
    const Vec3 base = point_at(spline.base, parameter);
    const Vec3 direction = (point_at(spline.tip, parameter) - base).normalized();
    return {base, base + direction * value_at_parameter(spline.lengths, parameter),
            point_at(spline.side, parameter)};
}

/// Follows the spline closely, by time.
BladePath probe_spline(const BladeSpline& spline, double tolerance) {
    const auto at = [&](double time) {
        const KeyPosition position = locate(spline.times, time);
        return blade_at(spline, static_cast<double>(position.index) + position.fraction);
    };
    return probe(make_breaks({spline.times.front(), spline.times.back()}, spline.times), at,
                 tolerance);
}

/// Keeps both ends, and between them each blade of which either end has moved far enough.
BladePath thinned(const BladePath& path, double min_distance) {
    BladePath kept{path.front()};
    for (std::size_t index = 1; index + 1 < path.size(); ++index) {
        if (distance(kept.back().value, path[index].value) >= min_distance) {
            kept.push_back(path[index]);
        }
    }
    if (kept.size() > 1 && distance(kept.back().value, path.back().value) < min_distance) {
        kept.pop_back();
    }
    kept.push_back(path.back());
    return kept;
}

BladePath grid_samples(const BladeMotion& blade, Span span, double rate) {
    std::vector<double> times = time_grid(span, rate);
    if (blade.motion.loop) {
        // Every cycle takes the same samples, even if the rate does not divide its length.
        times = motion_times(blade.motion, time_grid({0, blade.motion.duration}, rate),
                             {span.from + 2 * step_margin, span.to - 2 * step_margin});
        times.insert(times.begin(), span.from);
        times.push_back(span.to);
    }
    return mapped(times, [&](double time) { return Probe<Blade>{time, blade.at(time)}; });
}

} // namespace

std::vector<Span> in_every_cycle(const std::vector<Span>& spans, const Motion& motion,
                                 Span domain) {
    if (!motion.loop) {
        return spans;
    }
    // One cycle more on each side, so that a window's true ends are known.
    const Span reach{domain.from - 2 * motion.duration, domain.to + motion.duration};
    std::vector<Span> repeated;
    for (const double start : repeat_times(std::array{0.0}, motion.duration, reach)) {
        for (const Span& span : spans) {
            repeated.push_back({start + span.from, start + span.to});
        }
    }
    return merge_spans(std::move(repeated));
}

std::vector<Stroke> make_strokes(const BladeMotion& blade, const std::vector<Span>& windows,
                                 const std::vector<Span>& cuts, Span domain,
                                 const SmoothOptions& smooth, double min_distance) {
    const Motion& motion = blade.motion;
    std::vector<Stroke> strokes = cut_windows(in_every_cycle(windows, motion, domain),
                                              in_every_cycle(cuts, motion, domain), domain);
    for (Stroke& stroke : strokes) {
        const std::vector<double> corners = motion_times(motion, motion.corners, stroke.span);
        stroke.truth = probe(make_breaks(stroke.span, corners), blade.at, smooth.tolerance);
        if (sample_rate(smooth) || min_distance > 0) {
            restyle(stroke, blade, smooth, min_distance);
        }
    }
    return strokes;
}

BladePath sections_of(const Stroke& stroke, double tolerance) {
    return stroke.styled.empty() ? choose_keys(stroke.truth, tolerance) : stroke.styled_sections;
}

void set_fades(Stroke& stroke, const TrailSetup& setup) {
    const Timing& timing = setup.timing;
    // A crescent's horn is longer behind than in front. The limits are in seconds.
    const double length =
        timing.has_windows() && !(setup.in_pack && is_crescent(setup)) ? stroke.window.length() : 0;
    stroke.fade_in = timing.fade_in.value_or(std::min(0.45 * length, 0.12));
    stroke.fade_out = timing.fade_out.value_or(std::min(0.3 * length, 0.06));
}

double fade_at(const Stroke& stroke, double time) {
    return std::min(fade_ramp(time - stroke.window.from, stroke.fade_in),
                    fade_ramp(stroke.window.to - time, stroke.fade_out));
}

double given_fade_at(const Stroke& stroke, const Timing& timing, double time) {
    return std::min(fade_ramp(time - stroke.window.from, timing.fade_in.value_or(0)),
                    fade_ramp(stroke.window.to - time, timing.fade_out.value_or(0)));
}

void restyle(Stroke& stroke, const BladeMotion& blade, SmoothOptions smooth, double min_distance) {
    const std::optional<double> rate = sample_rate(smooth);
    if (!rate) {
        smooth.spline = SplineKind::none;
    }
    const BladePath samples = thinned(rate ? grid_samples(blade, stroke.span, *rate)
                                           : choose_keys(stroke.truth, smooth.tolerance),
                                      min_distance);
    BladeSpline spline = make_blade_spline(samples, spline_kind(smooth), smooth.tension);

    const auto at = [&](double parameter) { return blade_at(spline, parameter); };
    BladePath sections;
    for (const double parameter : divide_spline(samples.size() - 1, at, smooth)) {
        sections.push_back({value_at_parameter(spline.times, parameter), at(parameter)});
    }
    stroke.styled_sections = thinned(sections, min_distance);

    // Pieces that the user counted are part of the style, so a moving trail shows them too.
    if (smooth.subdivisions || smooth.segment_length) {
        spline = make_blade_spline(stroke.styled_sections, SplineKind::none, 0);
    }
    stroke.styled = probe_spline(spline, smooth.tolerance);
}

} // namespace trailbake
