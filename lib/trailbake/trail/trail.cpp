#include "trailbake/trail/trail.h"

#include "trailbake/anim/edits.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/playback/keys.h"
#include "trailbake/skin/budget.h"
#include "trailbake/trail/mesh/strip.h"

namespace trailbake {
namespace {

/// What keeps one clip from having a trail, while others may have theirs.
struct ClipFailure : Error {
    using Error::Error;
};

/// The spans in which nothing is drawn, sorted and apart: the user's cuts, and the blade's jumps.
std::vector<Span> find_cuts(const Drawing& drawing, const BladeMotion& blade) {
    const Timing& timing = drawing.setup.timing;
    const bool moves = drawing.request.playback.form != Playback::still;
    std::vector<Span> cuts = timing.no_cuts ? std::vector<Span>() : find_jumps(blade, moves);
    for (Span cut : timing.cuts) {
        // A cut with no length only breaks the strip, so the nearest frame will do for it.
        if (drawing.key_rate && cut.length() == 0) {
            const double frame = std::round(cut.from * *drawing.key_rate) / *drawing.key_rate;
            cut = frame < drawing.clip->duration ? Span{frame, frame} : cut;
        }
        if (cut.from >= blade.motion.duration) {
            throw ClipFailure(fmt::format("--cut {:g} is past the end of the clip, at {:g} s",
                                          cut.from, blade.motion.duration));
        }
        cuts.push_back(cut.length() > 0 ? cut : around_step(blade, cut.from));
    }
    return merge_spans(std::move(cuts));
}

FoundStrikes strikes_in(const Drawing& drawing, bool is_meant = false) {
    return find_strikes(drawing.request.rig, *drawing.clip, drawing.setup, drawing.cuts, is_meant);
}

/// An animator may have moved a strike since its window was typed.
std::vector<Span> missed_strikes(const Drawing& drawing) {
    if (drawing.setup.timing.windows.empty()) {
        return {};
    }
    const auto meets = [](const std::vector<Span>& spans, const Span& span) {
        return std::ranges::any_of(spans, [&](const Span& other) {
            return std::min(other.to, span.to) - std::max(other.from, span.from) >
                   std::min(other.length(), span.length()) / 2;
        });
    };
    std::vector<Span> strikes = strikes_in(drawing).windows;
    const auto idle = std::ranges::find_if(
        drawing.windows, [&](const Span& window) { return !meets(strikes, window); });
    std::erase_if(strikes, [&](const Span& strike) {
        return idle == drawing.windows.end() || meets(drawing.windows, strike);
    });
    for (const Span& strike : strikes) {
        note("{}{}: --window {:.3g}:{:.3g} does not hold the strike, which is at --window {}:{}",
             warning_mark, drawing.clip->name, idle->from, idle->to, strike.from, strike.to);
    }
    return strikes;
}

std::vector<Span> found_windows(const Drawing& drawing) {
    const FoundStrikes found = strikes_in(drawing, drawing.setup.is_named);
    const auto flag = [](Span each) { return fmt::format("--window {}:{}", each.from, each.to); };
    if (found.windows.empty()) {
        note("{}: has no strike, so it gets no trail. Its blade reaches {:.1f} m/s, at {:.2f} s{}",
             drawing.clip->name, found.speed, found.time,
             found.moves ? "; to draw it, name it with --clip" : "");
    } else {
        note("{}: {}", drawing.clip->name, join(mapped(found.windows, flag), " "));
    }
    return found.windows;
}

/// Sorted, apart and within the clip. Empty if they are sought, and the clip has no strike.
std::vector<Span> choose_windows(const Drawing& drawing) {
    const Timing& timing = drawing.setup.timing;
    const double duration = drawing.blade.motion.duration;
    std::vector<Span> windows = timing.find_windows ? found_windows(drawing) : timing.windows;
    for (Span& window : windows) {
        if (window.from >= duration) {
            throw ClipFailure(
                fmt::format("--window {:g}:{:g} starts after the clip has ended, at {:g} s",
                            window.from, window.to, duration));
        }
        window.to = std::min(window.to, duration);
    }
    return timing.has_windows() ? merge_spans(std::move(windows))
                                : std::vector<Span>{{0, duration}};
}

/// Keys on frames cannot start or stop the head between them. The clip's end is a key if it loops,
/// or is the character's own.
std::vector<Span> on_frames(std::vector<Span> windows, double rate, double duration,
                            bool ends_on_key) {
    const double frames = frames_to_reach(duration, rate);
    const bool is_whole = frames / rate < duration + step_margin;
    const double last = ends_on_key || is_whole || frames == 1 ? frames : frames - 1;
    for (Span& window : windows) {
        const double first = std::min(std::round(window.from * rate), last - 1);
        const double end =
            window.to < duration ? std::clamp(std::round(window.to * rate), first + 1, last) : last;
        window = {first / rate, end == frames ? duration : end / rate};
    }
    return merge_spans(std::move(windows));
}

/// Names the jumps that break a window, unless the user asked for them.
void note_cuts(const Drawing& drawing) {
    std::vector<std::string> times;
    for (const Span& cut : drawing.cuts) {
        const auto meets = [&](const Span& span) {
            return span.from <= cut.to && cut.from <= span.to;
        };
        if (std::ranges::any_of(drawing.windows, meets) &&
            std::ranges::none_of(drawing.setup.timing.cuts, meets)) {
            times.push_back(fmt::format("{:.3f} s", cut.to));
        }
    }
    constexpr std::size_t most_listed = 6;
    if (!times.empty()) {
        note("{}: the blade jumps, so the trail is cut at {}{}", drawing.clip->name,
             join(std::span(times).first(std::min(times.size(), most_listed))),
             times.size() > most_listed ? ", ..." : "");
    }
}

/// Only the game knows whether it repeats a spin. Played once, a loop would freeze in the air.
void note_repeat(const Drawing& drawing) {
    const Clip& clip = *drawing.clip;
    if (drawing.setup.timing.find_windows && !clip.loop &&
        drawing.windows.front().length() >= clip.duration - step_margin &&
        distance(drawing.blade.at(0), drawing.blade.at(clip.duration)) < drawing.size / 20) {
        note("{}: is one strike that ends as it began. If it repeats, add --loop", clip.name);
    }
}

/// False for a blade that stands still, or only slides along its own length.
bool sweeps_area(const std::vector<Stroke>& strokes) {
    constexpr double least_area = 1e-6; // Square metres.
    for (const Stroke& stroke : strokes) {
        const Blade& first = stroke.truth.front().value;
        for (const Probe<Blade>& point : stroke.truth) {
            const Vec3 along = point.value.tip - point.value.base;
            const Vec3 base = point.value.base - first.base;
            const Vec3 tip = point.value.tip - first.tip;
            if (base.cross(along).norm() + tip.cross(along).norm() > least_area) {
                return true;
            }
        }
    }
    return false;
}

/// A scythe's point leads its slash, but a thrust also takes the tip away from the hand. With no
/// window, a jump can carry a blade along its own length too. So the thrust must then be one that
/// --window auto would find, or all that the blade does.
bool is_meant_thrust(const Drawing& drawing, const Peak& peak) {
    const Vec3 reach = peak.position - drawing.blade.motion.at(peak.time).front().translation();
    const auto holds_peak = [&](const Span& found) { return found.contains(peak.time); };
    return !drawing.setup.blade.width && dot(peak.direction, reach) >= reach.norm() / 2 &&
           (drawing.setup.timing.has_windows() || !sweeps_area(drawing.strokes) ||
            std::ranges::any_of(strikes_in(drawing).windows, holds_peak));
}

Strike strike_in(const Drawing& drawing, const Span& window) {
    Strike strike = describe_strike(window, drawing.strokes);
    const Thrust wanted = drawing.setup.look.thrust;
    if (wanted == Thrust::on) {
        strike.thrust = strike.thrust.value_or(window);
    } else if (strike.thrust && (wanted == Thrust::off || !is_meant_thrust(drawing, strike.peak))) {
        strike.thrust.reset();
    }
    return strike;
}

/// Gives each stroke its fades, and the thrusts that fall in it. A cross needs no streak.
void shape_strokes(Drawing& drawing) {
    const TrailSetup& options = drawing.setup;
    std::vector<Stroke>& strokes = drawing.strokes;
    std::vector<Span> thrusts;
    for (const Strike& strike : drawing.strikes) {
        if (strike.thrust && options.blade.profile == TrailProfile::ribbon) {
            thrusts.push_back(*strike.thrust);
        }
    }
    thrusts = in_every_cycle(thrusts, drawing.blade.motion,
                             {strokes.front().span.from, strokes.back().span.to});
    // A moving trail makes its own crescent, and so does the player of a pack.
    const bool fades_to_crescent = drawing.request.playback.form == Playback::still &&
                                   options.timing.has_windows() &&
                                   !(options.in_pack && is_crescent(options));
    for (Stroke& stroke : strokes) {
        // A crescent's horn is longer behind than in front. The limits are in seconds.
        const double length = fades_to_crescent ? stroke.window.length() : 0;
        stroke.fade_in = options.timing.fade_in.value_or(std::min(0.45 * length, 0.12));
        stroke.fade_out = options.timing.fade_out.value_or(std::min(0.3 * length, 0.06));
        stroke.thrusts.assign(std::ranges::upper_bound(thrusts, stroke.span.from, {}, &Span::to),
                              std::ranges::lower_bound(thrusts, stroke.span.to, {}, &Span::from));
    }
}

/// Refuses what is past a limit, before any time is spent on it.
void check_size(const Drawing& drawing) {
    const TrailRequest& request = drawing.request;
    const double seconds = sum_of(drawing.windows, &Span::length);
    const PlaybackOptions& playback = request.playback;
    const double samples =
        seconds * sample_rate(request.smooth).value_or(0) * request.smooth.subdivisions.value_or(1);
    if (playback.form == Playback::still && !playback.max_triangles) {
        check_vertex_count(samples * static_cast<double>(strip_columns(drawing.setup).size()));
    } else if (samples > limits::styled_samples) {
        fail("{:.0f} samples are past the limit of {}. Use a lower --rate", samples,
             limits::styled_samples);
    }
    if (playback.form == Playback::morph) {
        check_frame_count(static_cast<std::size_t>(seconds * limits::least_target_rate),
                          playback.max_targets.value_or(portable_targets));
    }
    if (playback.form == Playback::skinned && !playback.joints &&
        largest_value(drawing.setup.timing.lifetime) > limits::skinned_lifetime) {
        fail("no skin follows a trail of over {:g} s closely. Give a shorter --lifetime, or "
             "--playback static; or choose the number of --joints",
             limits::skinned_lifetime);
    }
    const double keys = drawing.clip->duration * drawing.key_rate.value_or(0) *
                        playback.joints.value_or(portable_joints);
    if (keys > limits::keys) {
        fail("{:.0f} keys are past the limit of {}. Use --range, a lower --key-rate or fewer "
             "--joints",
             keys, limits::keys);
    }
}

Json spans_json(const std::vector<Span>& spans) {
    return mapped(spans, [](const Span& span) { return std::array{span.from, span.to}; });
}

Json strike_json(const Strike& strike) {
    return {{"from", strike.window.from},
            {"to", strike.window.to},
            {"thrust", strike.thrust.has_value()},
            {"peak",
             {{"time", strike.peak.time},
              {"speed", strike.peak.speed},
              {"position", to_json(strike.peak.position)},
              {"direction", to_json(strike.peak.direction)}}}};
}

Json clip_figures(const Drawing& drawing) {
    const auto speed = [](const Strike& strike) { return strike.peak.speed; };
    Json figures{{"duration", drawing.clip->duration},
                 {"frame_rate", drawing.clip->frame_rate},
                 {"windows", spans_json(drawing.windows)},
                 {"cuts", spans_json(drawing.cuts)},
                 {"length", sum_of(drawing.strikes, &Strike::length)},
                 {"peak_speed", largest_of(drawing.strikes, speed)},
                 {"strikes", mapped(drawing.strikes, strike_json)}};
    if (const std::vector<Span> missed = missed_strikes(drawing); !missed.empty()) {
        figures["missed"] = spans_json(missed);
    }
    if (drawing.request.playback.form == Playback::still && is_crescent(drawing.setup)) {
        figures["crescent"] = true;
    }
    return figures;
}

/// False if the clip hides the weapon throughout.
bool shows_blade(const BladeMotion& blade, const Rig& rig) {
    constexpr double shortest = 1e-5; // Metres. Nothing shorter can be seen.
    const auto has_length = [&](double time) { return length_of(blade.at(time)) >= shortest; };
    const bool shows = std::ranges::any_of(blade.motion.corners, has_length);
    const Vec3 scale = axis_lengths(blade.motion.at(0).front());
    if (!shows && scale.minCoeff() > rest_scale(rig, blade.bone).minCoeff() / 100) {
        fail("the blade has no length: its base and tip are at one place. Move --tip away from "
             "--base, or give a --height, --width or another --tip-bone");
    }
    return shows;
}

/// Of the blade as it is now: the windows, less the cuts and absences.
std::vector<Stroke> strokes_of(const Drawing& drawing) {
    std::vector<Span> gaps = drawing.absences;
    for (Span cut : drawing.cuts) {
        // Keys on frames grow a cut to whole frames. A step that is on a frame stays as it is.
        if (const double rate = drawing.key_rate.value_or(0); rate > 0) {
            cut = {std::min(cut.from, std::floor((cut.from + 2 * step_margin) * rate) / rate),
                   std::max(cut.to, std::ceil((cut.to - 2 * step_margin) * rate) / rate)};
        }
        gaps.push_back(cut);
    }
    return make_strokes(drawing.blade, drawing.windows, merge_spans(std::move(gaps)),
                        drawing.births, drawing.request.smooth, drawing.setup.timing.min_distance);
}

/// The clip's strokes, or nothing if it has no window.
std::optional<Drawing> draw_clip(const TrailRequest& request, const TrailClip& given) {
    const PlaybackOptions& playback = request.playback;
    const TrailSetup& options = given.setup;
    Drawing drawing{request, options};
    // A morph has too few targets to hold its frames, so there each step cuts the trail.
    if (playback.form != Playback::morph) {
        drawing.holds = find_holds(make_motion(request.rig, given.clip, options.bones));
    }
    drawing.clip = std::make_shared<const Clip>(with_inbetweens(given.clip, drawing.holds));
    const Clip& clip = *drawing.clip;
    drawing.births = {0, clip.duration};
    if (clip.loop && playback.form != Playback::still) {
        const Curve& lifetime = options.timing.lifetime;
        if (value_at(lifetime, 0) != value_at(lifetime, clip.duration)) {
            fail("--lifetime must be the same at 0 and at {:g} s, or the --loop has a seam",
                 clip.duration);
        }
        // The second lifetime and the frames cover a stroke that the next one makes go early.
        const double margin = 2 * largest_value(lifetime) + 4 / clip.frame_rate;
        drawing.births = {-margin, clip.duration + margin};
    }
    BladeMotion& blade = drawing.blade =
        make_blade_motion(request.rig, clip, options, request.space);
    if (!shows_blade(blade, request.rig)) {
        note("{}: hides the weapon, so it gets no trail", clip.name);
        return std::nullopt;
    }
    if (playback.form == Playback::skinned) {
        drawing.key_rate = playback.key_rate.in_clip(clip.frame_rate);
    }
    drawing.cuts = find_cuts(
        drawing, given.unkeyed && drawing.holds.empty()
                     ? make_blade_motion(request.rig, *given.unkeyed, options, request.space)
                     : blade);
    drawing.windows = choose_windows(drawing);
    if (drawing.windows.empty()) {
        return std::nullopt;
    }
    if (drawing.key_rate) {
        drawing.windows = on_frames(drawing.windows, *drawing.key_rate, clip.duration,
                                    playback.embed || clip.loop);
    }
    check_size(drawing);
    drawing.absences = playback.embed ? find_absences(drawing) : std::vector<Span>();
    drawing.strokes = strokes_of(drawing);
    if (drawing.strokes.empty()) {
        throw ClipFailure("cuts cover all of the window. Use another --window, or --no-cuts");
    }
    drawing.strikes = mapped(drawing.windows, [&](Span each) { return strike_in(drawing, each); });
    if (options.blade.reach != 1 || options.blade.round > 0) {
        drawing.unshaped = blade;
        blade = shaped_blade(blade, options.blade, drawing.strokes, drawing.strikes);
        drawing.strokes = strokes_of(drawing);
    }
    shape_strokes(drawing);
    note_cuts(drawing);
    if (options.blade.profile == TrailProfile::ribbon && !drawing.has_thrust() &&
        !sweeps_area(drawing.strokes)) {
        note("{}: the blade sweeps no area, so nothing shows", clip.name);
    }
    drawing.size = largest_of(drawing.strokes, [](const Stroke& stroke) {
        return largest_of(stroke.truth, [](const auto& point) { return length_of(point.value); });
    });
    note_repeat(drawing);
    return drawing;
}

} // namespace

Effect bake_trail(const TrailRequest& request, std::span<const TrailClip> clips) {
    Effect trail;
    std::vector<Drawing> drawings;
    std::size_t failures = 0;
    for (std::size_t index = 0; index < clips.size(); ++index) {
        within(fmt::format("clip '{}'", clips[index].clip.name), [&] {
            if (clips[index].setup.bones.front() != clips.front().setup.bones.front()) {
                fail("its blade is on another bone than that of '{}'. Give it an effect of its own",
                     clips.front().clip.name);
            }
            try {
                if (std::optional<Drawing> drawing = draw_clip(request, clips[index])) {
                    trail.reports.push_back({.clip = index, .figures = clip_figures(*drawing)});
                    drawings.push_back(std::move(*drawing));
                }
            } catch (const ClipFailure& failure) {
                if (++failures == clips.size()) {
                    throw;
                }
                note("{}: gets no trail: {}", clips[index].clip.name, failure.what());
            }
        });
    }
    if (drawings.empty()) {
        return trail;
    }
    // All the clips share one mesh.
    const TrailSetup& first = drawings.front().setup;
    const bool has_streak = std::ranges::any_of(drawings, &Drawing::has_thrust);
    const bool is_tapered = std::ranges::all_of(drawings, [&](const Drawing& each) {
        return pivot_of(each.setup) == pivot_of(first) &&
               std::ranges::all_of(even_places(65), [&](double place) {
                   return steady_width(each.setup, place) == steady_width(first, place);
               });
    });
    for (Drawing& drawing : drawings) {
        drawing.setup.has_streak = has_streak;
        drawing.setup.is_tapered = is_tapered;
    }
    const PlaybackOptions& playback = request.playback;
    if (playback.form == Playback::still) {
        bake_still(trail, drawings.front());
    } else {
        bake_moving(trail, drawings);
    }
    Baked& baked = trail.baked;
    baked.material = request.material;
    baked.parent = playback.embed ? drawings.front().blade.bone : no_node;
    baked.culling = baked.bounds;
    if (baked.playback == Playback::morph) {
        baked.culling = morph_bounds(baked);
    } else if (playback.embed && request.space != no_node) {
        baked.culling = baked.bounds.transformed(space_at_rest(request.rig, request.space));
    }
    return trail;
}

void set_errors(Report& report, const Drawing& drawing, Measured error, Measured unstyled) {
    report.error = error;
    report.unstyled = unstyled;
    // The young rows of a styled trail bend sharply from the style back to the blade.
    report.gate = default_gate(drawing.size) + std::max(error.distance - unstyled.distance, 0.0);
}

} // namespace trailbake
