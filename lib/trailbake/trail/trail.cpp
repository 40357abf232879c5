#include "trailbake/trail/trail.h"

#include "trailbake/anim/edits.h"
#include "trailbake/anim/jumps.h"
#include "trailbake/core/context.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/playback/morph.h"
#include "trailbake/trail/mesh/strip.h"
#include "trailbake/trail/strokes/shape.h"
#include "trailbake/trail/strokes/strikes.h"

namespace trailbake {
namespace {

/// What keeps one clip from having a trail, while others may have theirs.
struct ClipFailure : Error {
    using Error::Error;
};

/// When one clip draws.
struct Strikes {
    const Clip* clip = nullptr;
    std::vector<Span> cuts;
    std::vector<Span> windows;
    std::vector<Strike> each; ///< One for each window.
};

/// The spans in which nothing is drawn, sorted and apart: the user's cuts, and the blade's jumps.
std::vector<Span> find_cuts(const BladeMotion& blade, const Timing& timing, bool moves) {
    std::vector<Span> cuts = timing.no_cuts ? std::vector<Span>() : find_jumps(blade, moves);
    for (const Span& cut : timing.cuts) {
        if (cut.from >= blade.motion.duration) {
            throw ClipFailure(fmt::format("--cut {:g} is past the end of the clip, at {:g} s",
                                          cut.from, blade.motion.duration));
        }
        cuts.push_back(cut.length() > 0 ? cut : around_step(blade, cut.from));
    }
    return merge_spans(std::move(cuts));
}

std::vector<Span> given_windows(const Timing& timing, double duration) {
    std::vector<Span> windows;
    for (const Span& window : timing.windows) {
        if (window.from >= duration) {
            throw ClipFailure(
                fmt::format("--window {:g}:{:g} starts after the clip has ended, at {:g} s",
                            window.from, window.to, duration));
        }
        windows.push_back({window.from, std::min(window.to, duration)});
    }
    return windows.empty() ? std::vector<Span>{{0, duration}} : merge_spans(std::move(windows));
}

/// An animator may have moved a strike since its window was typed.
std::vector<Span> missed_strikes(const Strikes& timed, const Rig& rig, const TrailSetup& options) {
    const auto meets = [](const std::vector<Span>& spans, const Span& span) {
        return std::ranges::any_of(spans, [&](const Span& other) {
            return std::min(other.to, span.to) - std::max(other.from, span.from) >
                   std::min(other.length(), span.length()) / 2;
        });
    };
    std::vector<Span> strikes = find_strikes(rig, *timed.clip, options, timed.cuts, false).windows;
    const auto idle = std::ranges::find_if(
        timed.windows, [&](const Span& window) { return !meets(strikes, window); });
    std::erase_if(strikes, [&](const Span& strike) {
        return idle == timed.windows.end() || meets(timed.windows, strike);
    });
    for (const Span& strike : strikes) {
        note("{}{}: --window {:.3g}:{:.3g} does not hold the strike, which is at --window {}:{}",
             warning_mark, timed.clip->name, idle->from, idle->to, strike.from, strike.to);
    }
    return strikes;
}

std::vector<Span> choose_windows(const BladeMotion& blade, const Strikes& timed, const Rig& rig,
                                 const TrailSetup& options) {
    const Timing& timing = options.timing;
    if (!timing.find_windows) {
        return given_windows(timing, blade.motion.duration);
    }
    const FoundStrikes found =
        find_strikes(rig, *timed.clip, options, timed.cuts, options.is_named);
    if (found.windows.empty()) {
        note("{}: has no strike, so it gets no trail. Its blade reaches {:.1f} m/s, at {:.2f} s{}",
             timed.clip->name, found.speed, found.time,
             found.moves ? "; to draw it, name it with --clip" : "");
        return {};
    }
    std::string text = timed.clip->name + ":";
    for (const Span& window : found.windows) {
        text += fmt::format(" --window {}:{}", window.from, window.to);
    }
    add_note(text);
    return given_windows({.windows = found.windows}, blade.motion.duration);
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

/// The cuts, grown to whole frames. A step that is on a frame stays as it is.
std::vector<Span> cuts_on_frames(std::vector<Span> cuts, double rate) {
    for (Span& cut : cuts) {
        cut = {std::min(cut.from, std::floor((cut.from + 2 * step_margin) * rate) / rate),
               std::max(cut.to, std::ceil((cut.to - 2 * step_margin) * rate) / rate)};
    }
    return cuts;
}

/// A cut with no length only breaks the strip, so the nearest frame will do for it.
Timing with_breaks_on_frames(Timing timing, double rate, double duration) {
    for (Span& cut : timing.cuts) {
        if (const double frame = std::round(cut.from * rate) / rate;
            cut.length() == 0 && frame < duration) {
            cut = {frame, frame};
        }
    }
    return timing;
}

/// Names the jumps that break a window, unless the user asked for them.
void note_cuts(const Strikes& timed, const Timing& timing) {
    std::vector<std::string> times;
    for (const Span& cut : timed.cuts) {
        const auto meets = [&](const Span& span) {
            return span.from <= cut.to && cut.from <= span.to;
        };
        if (std::ranges::any_of(timed.windows, meets) && std::ranges::none_of(timing.cuts, meets)) {
            times.push_back(fmt::format("{:.3f} s", cut.to));
        }
    }
    constexpr std::size_t most_listed = 6;
    if (!times.empty()) {
        note("{}: the blade jumps, so the trail is cut at {}{}", timed.clip->name,
             join(std::span(times).first(std::min(times.size(), most_listed))),
             times.size() > most_listed ? ", ..." : "");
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
bool is_meant_thrust(const Strike& strike, const Strikes& timed, const Rig& rig,
                     const Motion& motion, const TrailSetup& options,
                     const std::vector<Stroke>& strokes) {
    const Peak& peak = strike.peak;
    const Vec3 reach = peak.position - motion.at(peak.time).front().translation();
    const auto holds_peak = [&](const Span& found) { return found.contains(peak.time); };
    return !options.blade.width && peak.direction.dot(reach) >= reach.norm() / 2 &&
           (options.timing.has_windows() || !sweeps_area(strokes) ||
            std::ranges::any_of(find_strikes(rig, *timed.clip, options, timed.cuts, false).windows,
                                holds_peak));
}

void add_strikes(Strikes& timed, const Rig& rig, const Motion& motion, const TrailSetup& options,
                 const std::vector<Stroke>& strokes) {
    for (const Span& window : timed.windows) {
        Strike& strike = timed.each.emplace_back(describe_strike(window, strokes));
        if (options.look.thrust == Thrust::on) {
            strike.thrust = strike.thrust.value_or(window);
        } else if (strike.thrust &&
                   (options.look.thrust == Thrust::off ||
                    !is_meant_thrust(strike, timed, rig, motion, options, strokes))) {
            strike.thrust.reset();
        }
    }
}

/// Gives each stroke its fades, and the thrusts that fall in it. A cross needs no streak.
void shape_strokes(std::vector<Stroke>& strokes, const Strikes& timed, const Motion& motion,
                   const TrailSetup& options) {
    std::vector<Span> thrusts;
    for (const Strike& strike : timed.each) {
        if (strike.thrust && options.blade.profile == TrailProfile::ribbon) {
            thrusts.push_back(*strike.thrust);
        }
    }
    thrusts = in_every_cycle(thrusts, motion, {strokes.front().span.from, strokes.back().span.to});
    for (Stroke& stroke : strokes) {
        set_fades(stroke, options);
        stroke.thrusts.assign(std::ranges::upper_bound(thrusts, stroke.span.from, {}, &Span::to),
                              std::ranges::lower_bound(thrusts, stroke.span.to, {}, &Span::from));
    }
}

bool has_thrust(const std::vector<Stroke>& strokes) {
    return std::ranges::any_of(strokes,
                               [](const Stroke& stroke) { return !stroke.thrusts.empty(); });
}

double longest_blade(const std::vector<Stroke>& strokes) {
    return largest_of(strokes, [](const Stroke& stroke) {
        return largest_of(stroke.truth, [](const auto& point) { return length_of(point.value); });
    });
}

/// Refuses what is past a limit, before any time is spent on it.
void check_size(const TrailRequest& request, const TrailSetup& options, const Clip& clip,
                const std::vector<Span>& windows) {
    const double seconds = sum_of(windows, &Span::length);
    const PlaybackOptions& playback = request.playback;
    const double samples =
        seconds * sample_rate(request.smooth).value_or(0) * request.smooth.subdivisions.value_or(1);
    if (playback.form == Playback::still && !playback.max_triangles) {
        check_vertex_count(samples * static_cast<double>(strip_columns(options).size()));
    } else if (samples > limits::styled_samples) {
        fail("{:.0f} samples are past the limit of {}. Use a lower --rate", samples,
             limits::styled_samples);
    }
    if (playback.form == Playback::morph) {
        check_frame_count(static_cast<std::size_t>(seconds * limits::least_target_rate),
                          playback.max_targets.value_or(portable_targets));
    }
    if (playback.form == Playback::skinned && !playback.joints &&
        largest_value(options.timing.lifetime) > limits::skinned_lifetime) {
        fail("no skin follows a trail of over {:g} s closely. Give a shorter --lifetime, or "
             "--playback static; or choose the number of --joints",
             limits::skinned_lifetime);
    }
    const double keys = clip.duration * playback.key_rate.in_clip(clip.frame_rate).value_or(0) *
                        playback.joints.value_or(portable_joints);
    if (playback.form == Playback::skinned && keys > limits::keys) {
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

Json clip_figures(const Strikes& strikes) {
    const auto speed = [](const Strike& strike) { return strike.peak.speed; };
    return {{"duration", strikes.clip->duration},
            {"frame_rate", strikes.clip->frame_rate},
            {"windows", spans_json(strikes.windows)},
            {"cuts", spans_json(strikes.cuts)},
            {"length", sum_of(strikes.each, &Strike::length)},
            {"peak_speed", largest_of(strikes.each, speed)},
            {"strikes", mapped(strikes.each, strike_json)}};
}

/// False if the clip hides the weapon throughout.
bool shows_blade(const BladeMotion& blade, const TrailRequest& request) {
    const Vec3 scale = axis_lengths(blade.motion.at(0).front());
    if (!has_length(blade) &&
        scale.minCoeff() > rest_scale(request.rig, blade.bone).minCoeff() / 100) {
        fail("the blade has no length: its base and tip are at one place. Move --tip away from "
             "--base, or give a --height, --width or another --tip-bone");
    }
    return has_length(blade);
}

/// The clip's strokes, with its `figures` for the metadata; or nothing if it has no window.
std::optional<Drawing> draw_clip(Json& figures, const TrailRequest& request,
                                 const TrailClip& given) {
    const TrailSetup& options = given.setup;
    // A morph has too few targets to hold its frames, so there each step cuts the trail.
    const std::vector<Span> holds =
        request.playback.form == Playback::morph
            ? std::vector<Span>()
            : find_holds(make_motion(request.rig, given.clip, options.bones));
    const auto drawn = std::make_shared<const Clip>(with_inbetweens(given.clip, holds));
    const Clip& clip = *drawn;
    const Timing& timing = options.timing;
    const bool still = request.playback.form == Playback::still;
    if (clip.loop && !still &&
        value_at(timing.lifetime, 0) != value_at(timing.lifetime, clip.duration)) {
        fail("--lifetime must be the same at 0 and at {:g} s, or the --loop has a seam",
             clip.duration);
    }
    const BladeMotion blade = make_blade_motion(request.rig, clip, options, request.space);
    if (!shows_blade(blade, request)) {
        note("{}: hides the weapon, so it gets no trail", clip.name);
        return std::nullopt;
    }
    const PlaybackOptions& playback = request.playback;
    const std::optional<double> key_rate = key_rate_of(playback, clip);
    Strikes timed{.clip = &clip,
                  .cuts = find_cuts(
                      given.unkeyed && holds.empty()
                          ? make_blade_motion(request.rig, *given.unkeyed, options, request.space)
                          : blade,
                      key_rate ? with_breaks_on_frames(timing, *key_rate, clip.duration) : timing,
                      !still)};
    timed.windows = choose_windows(blade, timed, request.rig, options);
    if (timed.windows.empty()) {
        return std::nullopt;
    }
    std::vector<Span> gaps = timed.cuts;
    if (key_rate) {
        timed.windows =
            on_frames(timed.windows, *key_rate, clip.duration, playback.embed || clip.loop);
        gaps = cuts_on_frames(gaps, *key_rate);
    }
    check_size(request, options, clip, timed.windows);
    const std::vector<Span> absences =
        playback.embed ? find_absences(blade, clip, playback) : std::vector<Span>();
    append(gaps, absences);
    const Span domain = still ? Span{0, clip.duration} : birth_domain(blade.motion, timing);
    const auto strokes_of = [&](const BladeMotion& which) {
        return make_strokes(which, timed.windows, merge_spans(gaps), domain, request.smooth,
                            timing.min_distance);
    };
    std::vector<Stroke> strokes = strokes_of(blade);
    if (strokes.empty()) {
        throw ClipFailure("cuts cover all of the window. Use another --window, or --no-cuts");
    }
    add_strikes(timed, request.rig, blade.motion, options, strokes);
    Drawing drawing{
        .clip = drawn, .setup = options, .blade = blade, .absences = absences, .holds = holds};
    if (options.blade.reach != 1 || options.blade.round > 0) {
        drawing.unshaped = blade;
        drawing.blade = shaped_blade(blade, options.blade, strokes, timed.each);
        strokes = strokes_of(drawing.blade);
    }
    shape_strokes(strokes, timed, blade.motion, options);
    note_cuts(timed, timing);
    if (options.blade.profile == TrailProfile::ribbon && !has_thrust(strokes) &&
        !sweeps_area(strokes)) {
        note("{}: the blade sweeps no area, so nothing shows", clip.name);
    }
    figures = clip_figures(timed);
    if (const std::vector<Span> missed = timing.windows.empty()
                                             ? std::vector<Span>()
                                             : missed_strikes(timed, request.rig, options);
        !missed.empty()) {
        figures["missed"] = spans_json(missed);
    }
    if (still && is_crescent(options)) {
        figures["crescent"] = true;
    }
    drawing.size = longest_blade(strokes);
    drawing.strokes = std::move(strokes);
    return drawing;
}

/// `unstyled` is the worst error that is not a style's own.
void set_errors(Report& report, const Drawing& drawing, const Measured& error,
                const Measured& unstyled) {
    report.error = error;
    report.unstyled = unstyled;
    // The young rows of a styled trail bend sharply from the style back to the blade.
    report.gate = default_gate(drawing.size) + std::max(error.distance - unstyled.distance, 0.0);
}

void bake_still(Effect& trail, const TrailRequest& request, const Drawing& drawing) {
    trail.sections = place_sections(drawing.strokes, drawing.setup, request.smooth.tolerance,
                                    request.playback.max_triangles);
    for (Section& section : trail.sections) {
        section.truth =
            drawing.unshaped ? std::optional(drawing.unshaped->at(section.time)) : std::nullopt;
    }
    Mesh& mesh = trail.baked.mesh;
    mesh = still_mesh(trail.sections, drawing.setup, request.material.texture_aspect);
    if (mesh.indices.empty()) {
        mesh.indices = {0, 1, 2}; // glTF has no empty mesh.
    }
    trail.baked.bounds = bounds_of(mesh.positions);
    const std::vector<Stroke>& strokes = drawing.strokes;
    const Measured edge = measure_still(
        trail.sections, [&](std::size_t stroke) -> auto& { return strokes[stroke].truth; },
        [&](std::size_t, double birth) { return drawing.blade.at(birth); });
    Measured unstyled = edge;
    // To draw across a jump is a style too.
    if (!strokes.front().styled.empty() || drawing.setup.timing.no_cuts) {
        const auto asked = [&](std::size_t stroke) -> auto& {
            return strokes[stroke].styled.empty() ? strokes[stroke].truth
                                                  : strokes[stroke].styled_sections;
        };
        unstyled = measure_still(trail.sections, asked, [&](std::size_t stroke, double birth) {
            return value_at(asked(stroke), birth);
        });
    }
    trail.reports.front().parts = {{"edge", edge}};
    set_errors(trail.reports.front(), drawing, edge, unstyled);
}

void add_moving(Effect& trail, const TrailRequest& request, std::span<const Drawing> drawings) {
    MovingTrail moving = bake_moving(request, drawings);
    Baked& baked = trail.baked = std::move(moving.baked);
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        const StripErrors& errors = moving.errors[index];
        Report& report = trail.reports[index];
        report.figures["duration"] = baked.animations[index].duration;
        report.parts = {{"head", errors.head}, {"edge", errors.edge, false, errors.edge_p99}};
        set_errors(report, drawings[index], errors.worst(), moving.unstyled[index]);
        // For a streak's fins, and for what lies between the moments that were measured.
        const double margin =
            drawings[index].size * (has_thrust(drawings[index].strokes) ? streak_reach : 0.05) +
            errors.edge.distance + 0.01;
        baked.bounds.extend(
            Box(errors.bounds.min().array() - margin, errors.bounds.max().array() + margin));
    }
    if (const std::size_t joints = baked.joints.size() + 1;
        !request.playback.joints && joints > portable_joints) {
        note("the skin takes {} joints, and phones may allow only {}. For fewer, give "
             "--joints or a shorter --lifetime",
             joints, portable_joints);
    }
}

/// The bounds, in the space of the mesh.
Box culling_box(const Baked& baked, const TrailRequest& request) {
    if (baked.playback == Playback::morph) {
        return morph_bounds(baked);
    }
    if (!request.playback.embed || request.space == no_node) {
        return baked.bounds;
    }
    return baked.bounds.transformed(space_at_rest(request.rig, request.space));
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
                Report report{index};
                if (auto drawing = draw_clip(report.figures, request, clips[index])) {
                    drawings.push_back(std::move(*drawing));
                    trail.reports.push_back(std::move(report));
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
    const bool has_streak = std::ranges::any_of(drawings, has_thrust, &Drawing::strokes);
    for (Drawing& drawing : drawings) {
        drawing.setup.has_streak = has_streak;
    }
    const PlaybackOptions& playback = request.playback;
    if (playback.form == Playback::still) {
        bake_still(trail, request, drawings.front());
    } else {
        add_moving(trail, request, drawings);
    }
    Baked& baked = trail.baked;
    baked.material = request.material;
    baked.parent = playback.embed ? drawings.front().blade.bone : no_node;
    baked.culling = culling_box(baked, request);
    return trail;
}

} // namespace trailbake
