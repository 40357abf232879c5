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

} // namespace trailbake
