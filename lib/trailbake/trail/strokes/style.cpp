#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {
namespace {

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
