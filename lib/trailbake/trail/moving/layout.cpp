#include "trailbake/trail/moving/layout.h"

#include "trailbake/core/hot.h"
#include "trailbake/trail/mesh/strip.h"

#include <memory>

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

struct Layout {
    Showing showing;
    StripStyle style;
    StrokePath path;
    bool by_age = false;
    double closed_by = 0; ///< When the head of a crescent has narrowed to a point.
    Span full;            ///< Outside these keys it grows from a point, or shrinks to one.
};

StrokePath measure_path(const Stroke& stroke, const StripStyle& style) {
    const double slack = layout_slack(style.tolerance);
    StrokePath path;
    const BladePath truth = choose_keys(stroke.truth, slack);
    const BladePath styled =
        stroke.styled.empty() ? BladePath() : choose_keys(stroke.styled, slack);
    path.births = mapped(truth, &Probe<Blade>::time);
    merge_times(path.births, mapped(styled, &Probe<Blade>::time));
    for (const double birth : path.births) {
        path.truth.push_back(value_at(truth, birth));
        if (!styled.empty()) {
            path.styled.push_back(value_at(styled, birth));
        }
    }
    const std::vector<Blade>& drawn = styled.empty() ? path.truth : path.styled;
    constexpr double least_speed = 1e-4; // Metres a second.
    path.alongs = {0};
    for (std::size_t index = 1; index < drawn.size(); ++index) {
        path.alongs.push_back(path.alongs.back() + distance(drawn[index - 1], drawn[index]) +
                              least_speed * (path.births[index] - path.births[index - 1]));
    }
    if (!style.follows_style) {
        path.styled.clear();
    }
    return path;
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
    const double lifetime = value_at(layout.style.setup.timing.lifetime, time);
    const double head = along_at(layout, time);
    const double fading = fading_at(layout, time);
    double tail = along_at(layout, time - lifetime);
    if (has_pointed_tail(layout.style.setup)) {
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
    const std::span<const double> keys = layout.style.keys;
    const KeyPosition key = locate(keys, time);
    const double interval = keys[key.next] - keys[key.index];
    if (key.fraction == 0 || largest_value(layout.style.setup.timing.lifetime) < 2 * interval) {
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

/// What all the rows of one moment share.
struct Phase {
    double time = 0;
    Span alongs;     ///< From the tail to the head.
    double size = 1; ///< Of the whole strip, as it opens and closes.
    double worn = 0;
    double closing = 0; ///< How far the head of a crescent has narrowed.
};

/// Whether the head narrows to a horn when the stroke ends. At a cut it stays square, and
/// a streak has its point already.
bool closes(const Layout& layout) {
    const Timing& timing = layout.style.setup.timing;
    const Stroke& stroke = *layout.showing.stroke;
    return timing.has_windows() && !layout.by_age && !timing.fade_out && stroke.thrusts.empty() &&
           stroke.span.to > stroke.window.to - 2 * step_margin;
}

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
    const double fading = has_pointed_tail(layout.style.setup) ? fading_at(layout, time) : 0;
    return size * (1 - fading * fading);
}

Phase phase_at(const Layout& layout, double time, Span alongs) {
    const std::span<const double> keys = layout.style.keys;
    const KeyPosition key = locate(keys, time);
    Phase phase{
        time, alongs,
        mix(size_at(layout, keys[key.index]), size_at(layout, keys[key.next]), key.fraction),
        worn_at(layout, time)};
    if (const double end = layout.showing.drawn.to; time > end && closes(layout)) {
        phase.closing = saturate((time - end) / (layout.closed_by - end));
    }
    return phase;
}

double row_width(const Layout& layout, const Phase& phase, double place, double along,
                 double birth) {
    const TrailSetup& setup = layout.style.setup;
    const double share = past_wear(place, phase.worn);
    double width = phase.size * mix(1, horn(share / head_horn), phase.closing);
    if (!layout.style.mesh_is_tapered) {
        width *= steady_width(setup, place);
    }
    if (setup.timing.fade_in || setup.timing.fade_out) {
        // A joint's scale can bend only on a key.
        const std::span<const double> keys = layout.style.keys;
        const KeyPosition key = locate(keys, birth);
        const Stroke& stroke = *layout.showing.stroke;
        double fade = mix(given_fade_at(stroke, setup.timing, keys[key.index]),
                          given_fade_at(stroke, setup.timing, keys[key.next]), key.fraction);
        // Nor can a few joints draw a taper that is much shorter than the stroke.
        if (setup.timing.fade_in > 0.0 && stroke.span.from < stroke.window.from + step_margin &&
            !layout.by_age && along < phase.alongs.to) {
            fade = std::min(fade, horn(along / (tail_horn * phase.alongs.to)));
        }
        width *= fade;
    }
    return std::max(width, hidden_scale / 20);
}

/// A streak is over as much of its thrust as has been drawn.
double row_girth(const Layout& layout, const Phase& phase, double along, double birth) {
    const TrailSetup& setup = layout.style.setup;
    const std::optional<Span> thrust = thrust_at(*layout.showing.stroke, setup, birth);
    if (!thrust) {
        return setup.has_streak ? streak_girth(setup, 0, 0) : 1;
    }
    const Span drawn{along_at(layout, thrust->from),
                     std::min(along_at(layout, thrust->to), phase.alongs.to)};
    return streak_girth(setup, drawn.length() > 0 ? (along - drawn.from) / drawn.length() : 0,
                        drawn.length() / length_of(layout.path.truth.back()));
}

/// The frames of rows whose `alongs` fall from the head on.
TRAILBAKE_HOT std::vector<Frame> frames_of(const Layout& layout, const Phase& phase,
                                           std::span<const double> places,
                                           std::span<const double> alongs) {
    const StrokePath& path = layout.path;
    const Span& span = layout.showing.stroke->span;
    const Blade head = layout.style.blade.at(std::clamp(phase.time, span.from, span.to));
    const double pivot = pivot_of(layout.style.setup);
    const double side = 1 / side_share(layout.style.setup.blade);
    std::vector<Frame> frames;
    frames.reserve(places.size());
    std::size_t at = std::min(locate(path.alongs, phase.alongs.to).index, path.alongs.size() - 2);
    for (std::size_t row = 0; row < places.size(); ++row) {
        const double along = alongs[row];
        while (at > 0 && path.alongs[at] > along) {
            --at;
        }
        const double fraction = (along - path.alongs[at]) / (path.alongs[at + 1] - path.alongs[at]);
        const double birth = mix(path.births[at], path.births[at + 1], fraction);
        Blade blade =
            along >= phase.alongs.to ? head : mix(path.truth[at], path.truth[at + 1], fraction);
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
    }
    return frames;
}

std::vector<Frame> frames_at(const Layout& layout, double time, std::span<const double> places) {
    std::vector<double> with_tail(places.begin(), places.end());
    with_tail.push_back(1);
    const std::vector<double> alongs = row_alongs(layout, time, with_tail);
    return frames_of(layout, phase_at(layout, time, {alongs.back(), along_at(layout, time)}),
                     places, alongs);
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
    const double part = 0.25 / layout.style.blade.motion.frame_rate;
    const auto tail_at = [&](double when) { return row_alongs(layout, when, std::array{1.0})[0]; };
    const Span leeway{std::min(tail_at(time - part), tail), std::max(tail_at(time + part), tail)};
    const auto covered =
        std::ranges::upper_bound(alongs, leeway.to, std::greater()) - alongs.begin();
    for (; point != points.rend() && *point > leeway.from; ++point) {
        alongs.push_back(*point);
    }
    alongs.push_back(leeway.from);
    places.resize(alongs.size(), 1);
    return {frames_of(layout, phase_at(layout, time, {tail, alongs.front()}), places, alongs),
            static_cast<std::size_t>(std::max<std::ptrdiff_t>(covered, 1))};
}

/// The key that is about `seconds` from `time`, and at least one key away.
double key_after(std::span<const double> keys, double time, double seconds) {
    const KeyPosition key = locate(keys, time + seconds * 0.99);
    return keys[seconds > 0 ? key.next : key.index];
}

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

double steady_width(const TrailSetup& setup, double place) {
    return value_at(setup.look.width, texture_place(setup, place)) *
           (has_pointed_tail(setup) ? horn((1 - place) / tail_horn) : 1);
}

double texture_place(const TrailSetup& setup, double place) {
    return has_pointed_tail(setup) ? mix(place * place * place * place, place, 0.65) : place;
}

Strip lay_out(const Showing& showing, const StripStyle& style) {
    Layout layout{showing, style, measure_path(*showing.stroke, style), lies_by_age(style.setup)};
    const double frame = 1 / style.blade.motion.frame_rate;
    const bool goes_early = showing.gone < showing.faded;
    // An embedded lane moves while another shows, so it cannot wait on the blade at full width.
    layout.full = {showing.crowded && style.embedded
                       ? key_after(style.keys, showing.drawn.from, frame)
                       : showing.drawn.from,
                   std::max(key_after(style.keys, showing.gone,
                                      goes_early ? -thinning_seconds : -4 * step_margin),
                            showing.drawn.from)};
    layout.closed_by = key_after(style.keys, showing.drawn.to,
                                 std::min(closing_seconds, (showing.faded - showing.drawn.to) / 2));
    const auto shared = std::make_shared<const Layout>(std::move(layout));
    return {showing.lane,
            {showing.drawn.from, showing.gone},
            std::min(showing.drawn.to, showing.gone),
            [shared](double time, std::span<const double> places) {
                return frames_at(*shared, time, places);
            },
            [shared](double time) { return outline_at(*shared, time); }};
}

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
