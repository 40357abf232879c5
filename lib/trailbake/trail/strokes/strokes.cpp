#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {
namespace {

std::vector<Stroke> cut_windows(const std::vector<Span>& windows, const std::vector<Span>& cuts,
                                Span domain) {
    std::vector<Stroke> strokes;
    for (const Span& window : windows) {
        const auto add = [&](double from, double to) {
            const Span span{std::max(from, domain.from), std::min(to, domain.to)};
            if (span.length() > 2 * step_margin) {
                strokes.push_back({span, window});
            }
        };
        double from = window.from;
        auto cut = std::ranges::upper_bound(cuts, window.from, {}, &Span::to);
        for (; cut != cuts.end() && cut->from < window.to; ++cut) {
            add(from, cut->from);
            from = cut->to;
        }
        add(from, window.to);
    }
    return strokes;
}

/// The blade at a parameter that is 0 at the first sample, 1 at the next, and so on. Base and tip
/// cut a turn by different amounts, so the spline through the tips gives only its direction.
std::function<Blade(double)> blade_spline(const BladePath& samples, SplineKind kind,
                                          double tension) {
    const std::vector<Blade> blades = mapped(samples, &Probe<Blade>::value);
    const auto through = [&](Vec3 Blade::*part) {
        return make_spline(mapped(blades, part), kind, tension);
    };
    return [bases = through(&Blade::base), tips = through(&Blade::tip),
            sides = through(&Blade::side), lengths = mapped(blades, length_of)](double parameter) {
        const Vec3 base = point_at(bases, parameter);
        const Vec3 direction = (point_at(tips, parameter) - base).normalized();
        return Blade{base, base + direction * value_at_parameter(lengths, parameter),
                     point_at(sides, parameter)};
    };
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

/// Fills the stroke's styled path and sections: samples on the rate's grid, thinned to
/// `min_distance`, joined by the spline and divided. The blade keeps its length throughout, and
/// the stroke starts and ends on the true blade.
void restyle(Stroke& stroke, const BladeMotion& blade, SmoothOptions smooth, double min_distance) {
    const std::optional<double> rate = sample_rate(smooth);
    if (!rate) {
        smooth.spline = SplineKind::none;
    }
    const BladePath samples = thinned(rate ? grid_samples(blade, stroke.span, *rate)
                                           : choose_keys(stroke.truth, smooth.tolerance),
                                      min_distance);
    std::vector<double> times = mapped(samples, &Probe<Blade>::time);
    std::function<Blade(double)> spline =
        blade_spline(samples, spline_kind(smooth), smooth.tension);
    BladePath sections;
    for (const double parameter : divide_spline(samples.size() - 1, spline, smooth)) {
        sections.push_back({value_at_parameter(times, parameter), spline(parameter)});
    }
    stroke.styled_sections = thinned(sections, min_distance);

    // Pieces that the user counted are part of the style, so a moving trail shows them too.
    if (smooth.subdivisions || smooth.segment_length) {
        times = mapped(stroke.styled_sections, &Probe<Blade>::time);
        spline = blade_spline(stroke.styled_sections, SplineKind::none, 0);
    }
    const auto at = [&](double time) {
        const KeyPosition position = locate(times, time);
        return spline(static_cast<double>(position.index) + position.fraction);
    };
    stroke.styled = probe(make_breaks({times.front(), times.back()}, times), at, smooth.tolerance);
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

double fade_at(const Stroke& stroke, double time) {
    const auto ramp = [](double inside, double fade) {
        return fade > 0 ? saturate(inside / fade) : 1;
    };
    return std::min(ramp(time - stroke.window.from, stroke.fade_in),
                    ramp(stroke.window.to - time, stroke.fade_out));
}

} // namespace trailbake
