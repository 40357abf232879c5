#include "trailbake/trail/moving/layout.h"

#include "trailbake/trail/mesh/strip.h"

namespace trailbake {
namespace {

// How a crescent fades, chosen by eye. The players' trailbake_crescent has the same numbers.
constexpr double closing_seconds = 0.066; ///< In which the head narrows to its horn.
constexpr double most_worn = 0.75;        ///< The places that have slid into the head at last.
constexpr double tail_travel = 0.7;       ///< Toward the head, as it fades.

constexpr double thinning_seconds = 0.1; ///< For a strip that must go before it has faded.

/// A stroke as points that straight lines join.
struct StrokePath {
    std::vector<double> births;
    std::vector<double> alongs; ///< Metres from the start. They rise, even while the blade rests.
    std::vector<Blade> truth;
    std::vector<Blade> styled; ///< Empty for the true motion.
};

StrokePath measure_path(const Stroke& stroke, double slack, bool follows_style) {
    const BladePath truth = choose_keys(stroke.truth, slack);
    const BladePath styled =
        stroke.styled.empty() ? BladePath() : choose_keys(stroke.styled, slack);
    StrokePath path{.births = mapped(truth, &Probe<Blade>::time), .alongs = {0}};
    merge_times(path.births, mapped(styled, &Probe<Blade>::time));
    path.truth = mapped(path.births, [&](double birth) { return value_at(truth, birth); });
    if (!styled.empty()) {
        path.styled = mapped(path.births, [&](double birth) { return value_at(styled, birth); });
    }
    const std::vector<Blade>& drawn = styled.empty() ? path.truth : path.styled;
    constexpr double least_speed = 1e-4; // Metres a second.
    for (std::size_t index = 1; index < drawn.size(); ++index) {
        path.alongs.push_back(path.alongs.back() + distance(drawn[index - 1], drawn[index]) +
                              least_speed * (path.births[index] - path.births[index - 1]));
    }
    if (!follows_style) {
        path.styled.clear();
    }
    return path;
}

/// The key that is about `seconds` from `time`, and at least one key away.
double key_after(std::span<const double> keys, double time, double seconds) {
    const KeyPosition key = locate(keys, time + seconds * 0.99);
    return keys[seconds > 0 ? key.next : key.index];
}

struct Layout {
    const Drawing& drawing;
    std::span<const double> keys; ///< Those that the showing was assigned on.
    const Showing& showing;
    StrokePath path;
    const TrailSetup& setup = drawing.setup;
    const Stroke& stroke = *showing.stroke;
    bool by_age = lies_by_age(setup);
    std::optional<double> closed_by; ///< When the head of a crescent has narrowed to a point.
    Span full; ///< Outside these keys it grows from a point, or shrinks to one.
};

/// Sets `full` and `closed_by`.
void time_ends(Layout& layout) {
    const Showing& showing = layout.showing;
    const std::span<const double> keys = layout.keys;
    const Span& drawn = showing.drawn;
    const double closing = showing.gone < showing.faded ? thinning_seconds : 4 * step_margin;
    layout.full = {drawn.from, std::max(key_after(keys, showing.gone, -closing), drawn.from)};
    // An embedded lane moves while another shows, so it cannot wait on the blade at full width.
    if (showing.crowded && layout.drawing.request.playback.embed) {
        layout.full.from = key_after(keys, drawn.from, 1 / layout.drawing.clip->frame_rate);
    }
    // At a cut the head stays square, and a streak has its point already.
    const Timing& timing = layout.setup.timing;
    const Stroke& stroke = layout.stroke;
    if (timing.has_windows() && !layout.by_age && !timing.fade_out && stroke.thrusts.empty() &&
        stroke.span.to > stroke.window.to - 2 * step_margin) {
        const double seconds = std::min(closing_seconds, (showing.faded - drawn.to) / 2);
        layout.closed_by = key_after(keys, drawn.to, seconds);
    }
}

double along_at(const Layout& layout, double birth) {
    return value_at(layout.path.alongs, locate(layout.path.births, birth));
}

/// From 0 when the stroke ends to 1 when it has faded.
double fading_at(const Layout& layout, double time) {
    const Showing& showing = layout.showing;
    return saturate((time - showing.drawn.to) / (showing.faded - showing.drawn.to));
}

/// The share of the way from head to tail, where the places up to `worn` lie in the head. A spline
/// would overshoot a sharp corner and fold, so it is rounded, and those rows stay a little apart.
double past_wear(double place, double worn) {
    const double round = std::min(worn, 0.25);
    const double past = std::max(place - worn, -round);
    const double ramp = past >= round ? past : (past + round) * (past + round) / (4 * round);
    constexpr double kept_apart = 0.06;
    return mix(ramp / (1 - worn), place, kept_apart);
}

/// The places up to this have slid into the head. They go fastest while the rows are wide, since a
/// joint that has shrunk cuts across its arc.
double worn_at(const Layout& layout, double time) {
    const double fading = fading_at(layout, time);
    return most_worn * fading * (1 + 0.3 * (1 - fading));
}

/// Where the rows lie on a key.
std::vector<double> rows_on_key(const Layout& layout, double time, std::span<const double> places) {
    const double lifetime = value_at(layout.setup.timing.lifetime, time);
    const double head = along_at(layout, time);
    const double fading = fading_at(layout, time);
    double tail = along_at(layout, time - lifetime);
    if (has_pointed_tail(layout.setup)) {
        // A crescent wears away in place. A tail that kept its age would race along the strike.
        tail = mix(along_at(layout, std::min(time, layout.showing.drawn.to) - lifetime), head,
                   tail_travel * fading);
    }
    const double worn = worn_at(layout, time);
    return mapped(places, [&](double place) {
        return layout.by_age ? along_at(layout, time - place * lifetime)
                             : mix(head, tail, past_wear(place, worn));
    });
}

/// Between two keys the rows move evenly, as joints do, and then stretch to meet the head.
/// `places` ends with 1.
std::vector<double> row_alongs(const Layout& layout, double time, std::span<const double> places) {
    const std::span<const double> keys = layout.keys;
    const KeyPosition key = locate(keys, time);
    const double interval = keys[key.next] - keys[key.index];
    if (key.fraction == 0 || largest_value(layout.setup.timing.lifetime) < 2 * interval) {
        return rows_on_key(layout, time, places);
    }
    std::vector<double> alongs = rows_on_key(layout, keys[key.index], places);
    const std::vector<double> later = rows_on_key(layout, keys[key.next], places);
    const double head = along_at(layout, time);
    const double even_head =
        mix(along_at(layout, keys[key.index]), along_at(layout, keys[key.next]), key.fraction);
    const double even_tail = mix(alongs.back(), later.back(), key.fraction);
    const double stretch =
        even_head > even_tail ? std::max(head - even_tail, 0.0) / (even_head - even_tail) : 0;
    for (std::size_t row = 0; row < alongs.size(); ++row) {
        alongs[row] = head - (even_head - mix(alongs[row], later[row], key.fraction)) * stretch;
    }
    return alongs;
}

/// On a key, `at(key)`. Between two it changes evenly, as the scale of a joint must.
template <class At>
double between_keys(const Layout& layout, double time, const At& at) {
    const KeyPosition key = locate(layout.keys, time);
    return mix(at(layout.keys[key.index]), at(layout.keys[key.next]), key.fraction);
}

/// What all the rows of one moment share.
struct Phase {
    double head = 0; ///< Metres along the stroke.
    double size = 1; ///< Of the whole strip, as it opens and closes.
    double worn = 0;
    double closing = 0; ///< How far the head of a crescent has narrowed.
};

/// The share of its width that the whole strip has on a key.
double size_at(const Layout& layout, double time) {
    const Showing& showing = layout.showing;
    double size = 1;
    if (time < layout.full.from) {
        size = saturate((time - showing.drawn.from) / (layout.full.from - showing.drawn.from));
    }
    if (time > layout.full.to) {
        size *= saturate((showing.gone - time) / (showing.gone - layout.full.to));
    }
    const double fading = has_pointed_tail(layout.setup) ? fading_at(layout, time) : 0;
    return size * (1 - fading * fading);
}

double row_width(const Layout& layout, const Phase& phase, double place, double along,
                 double birth) {
    const TrailSetup& setup = layout.setup;
    const double share = past_wear(place, phase.worn);
    double width = phase.size * mix(1, horn(share / head_horn), phase.closing);
    if (!setup.is_tapered) {
        width *= steady_width(setup, place);
    }
    if (setup.timing.fade_in || setup.timing.fade_out) {
        const Stroke& stroke = layout.stroke;
        double fade = between_keys(layout, birth, [&](double key) { return fade_at(stroke, key); });
        // A few joints cannot draw a taper that is much shorter than the stroke.
        if (setup.timing.fade_in > 0.0 && stroke.span.from < stroke.window.from + step_margin &&
            !layout.by_age && along < phase.head) {
            fade = std::min(fade, horn(along / (tail_horn * phase.head)));
        }
        width *= fade;
    }
    return std::max(width, hidden_scale / 20);
}

/// A streak is over as much of its thrust as has been drawn.
double row_girth(const Layout& layout, const Phase& phase, double along, double birth) {
    const TrailSetup& setup = layout.setup;
    const std::optional<Span> thrust = thrust_at(layout.stroke, setup, birth);
    if (!thrust) {
        return setup.has_streak ? streak_girth(setup, 0, 0) : 1;
    }
    const Span drawn{along_at(layout, thrust->from),
                     std::min(along_at(layout, thrust->to), phase.head)};
    return streak_girth(setup, drawn.length() > 0 ? (along - drawn.from) / drawn.length() : 0,
                        drawn.length() / length_of(layout.path.truth.back()));
}

/// The frames of rows whose `alongs` fall from the head on.
TRAILBAKE_HOT std::vector<Frame> frames_of(const Layout& layout, double time,
                                           std::span<const double> places,
                                           std::span<const double> alongs) {
    const double size =
        between_keys(layout, time, [&](double key) { return size_at(layout, key); });
    Phase phase{along_at(layout, time), size, worn_at(layout, time)};
    if (const double end = layout.showing.drawn.to; time > end && layout.closed_by) {
        phase.closing = saturate((time - end) / (*layout.closed_by - end));
    }
    const StrokePath& path = layout.path;
    const Span& span = layout.stroke.span;
    const Blade head = layout.drawing.blade.at(std::clamp(time, span.from, span.to));
    const double pivot = pivot_of(layout.setup);
    const double side = 1 / side_share(layout.setup.blade);
    std::vector<Frame> frames;
    frames.reserve(places.size());
    std::size_t at = std::min(locate(path.alongs, phase.head).index, path.alongs.size() - 2);
    for (std::size_t row = 0; row < places.size(); ++row) {
        const double along = alongs[row];
        while (at > 0 && path.alongs[at] > along) {
            --at;
        }
        const double fraction = (along - path.alongs[at]) / (path.alongs[at + 1] - path.alongs[at]);
        const double birth = mix(path.births[at], path.births[at + 1], fraction);
        Blade blade =
            along >= phase.head ? head : mix(path.truth[at], path.truth[at + 1], fraction);
        if (!path.styled.empty()) {
            // The young rows are drawn back to the true blade, so the trail stays on the weapon.
            constexpr double styled_from = 0.2;
            blade = mix(blade, mix(path.styled[at], path.styled[at + 1], fraction),
                        smoothstep(places[row] / styled_from));
        }
        const double width = row_width(layout, phase, places[row], along, birth);
        const Vec3 up = blade.tip - blade.base;
        frames.push_back({blade.base + up * (pivot * (1 - width)), up * width,
                          blade.side * (side * width), row_girth(layout, phase, along, birth)});
        if (layout.setup.flight) {
            frames.back().origin -= *layout.setup.flight * time; // As the projectile sees it.
        }
    }
    return frames;
}

/// Even places, which follow the widths, and each point of the path between them.
Outline outline_at(const Layout& layout, double time) {
    static const std::vector<double> even = even_places(25);
    const std::vector<double> at_even = row_alongs(layout, time, even);
    const std::vector<double>& points = layout.path.alongs;
    std::vector<double> places{0};
    std::vector<double> alongs{along_at(layout, time)};
    auto point = std::make_reverse_iterator(std::ranges::lower_bound(points, alongs.front()));
    for (std::size_t row = 1; row < even.size(); ++row) {
        for (; point != points.rend() && *point > at_even[row]; ++point) {
            places.push_back(
                mix(even[row - 1], even[row],
                    saturate((at_even[row - 1] - *point) / (at_even[row - 1] - at_even[row]))));
            alongs.push_back(*point);
        }
        places.push_back(even[row]);
        alongs.push_back(at_even[row]);
    }
    // Keys time a moving tail only to a part of a frame, which leaves it on the path all the same.
    const double tail = alongs.back();
    const double part = 0.25 / layout.drawing.clip->frame_rate;
    const auto tail_at = [&](double when) { return row_alongs(layout, when, std::array{1.0})[0]; };
    const Span leeway{std::min(tail_at(time - part), tail), std::max(tail_at(time + part), tail)};
    const auto covered =
        std::ranges::upper_bound(alongs, leeway.to, std::greater()) - alongs.begin();
    for (; point != points.rend() && *point > leeway.from; ++point) {
        alongs.push_back(*point);
    }
    alongs.push_back(leeway.from);
    places.resize(alongs.size(), 1);
    return {frames_of(layout, time, places, alongs),
            static_cast<std::size_t>(std::max<std::ptrdiff_t>(covered, 1))};
}

} // namespace

StripClip lay_out(const Schedule& schedule, bool follows_style) {
    const Drawing& drawing = schedule.drawing;
    StripClip clip{.clip = drawing.clip.get(), .keys = schedule.keys, .size = drawing.size};
    const std::optional<double> rate = drawing.key_rate;
    clip.rate =
        rate && clip.keys.size() == time_grid({0, clip.keys.back()}, *rate).size() ? *rate : 0;
    const double slack = layout_share * drawing.request.smooth.tolerance;
    for (const Showing& showing : schedule.showings) {
        StrokePath path = measure_path(*showing.stroke, slack, follows_style);
        const auto layout =
            std::make_shared<Layout>(Layout{drawing, schedule.all_keys, showing, std::move(path)});
        time_ends(*layout);
        Strip& strip = clip.strips.emplace_back(Strip{showing.lane,
                                                      {showing.drawn.from, showing.gone},
                                                      std::min(showing.drawn.to, showing.gone)});
        strip.frames = [layout](double time, std::span<const double> places) {
            std::vector<double> with_tail(places.begin(), places.end());
            with_tail.push_back(1);
            return frames_of(*layout, time, places, row_alongs(*layout, time, with_tail));
        };
        strip.outline = [layout](double time) { return outline_at(*layout, time); };
    }
    return clip;
}

} // namespace trailbake
