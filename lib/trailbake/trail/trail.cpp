#include "trailbake/trail/trail.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/playback/morph.h"
#include "trailbake/trail/cuts.h"
#include "trailbake/trail/morph_strip.h"
#include "trailbake/trail/skin.h"
#include "trailbake/trail/strikes.h"
#include "trailbake/trail/strip.h"

#include <numeric>

namespace trailbake {
namespace {

std::vector<Span> given_windows(const Timing& timing, double duration) {
    std::vector<Span> windows;
    for (const Span& window : timing.windows) {
        if (window.from >= duration) {
            fail("--window {:g}:{:g} starts after the clip has ended, at {:g} s", window.from,
                 window.to, duration);
        }
        windows.push_back({window.from, std::min(window.to, duration)});
    }
    return windows.empty() ? std::vector<Span>{{0, duration}} : merge_spans(std::move(windows));
}

std::vector<Span> choose_windows(Trail& trail, const BladeMotion& blade, const TrailReport& report,
                                 const Rig& rig, const TrailSetup& options) {
    const Timing& timing = options.timing;
    if (!timing.find_windows) {
        return given_windows(timing, blade.motion.duration);
    }
    const std::vector<Span> strikes = find_strikes(rig, *report.clip, options, report.cuts);
    std::string note = report.clip->name + ":";
    for (const Span& strike : strikes) {
        note += fmt::format(" --window {}:{}", strike.from, strike.to);
    }
    trail.notes.push_back(strikes.empty() ? note + " has no strike, so it gets no trail" : note);
    return strikes.empty() ? strikes : given_windows({.windows = strikes}, blade.motion.duration);
}

/// Keys on frames cannot start or stop the head between them.
std::vector<Span> on_frames(std::vector<Span> windows, double rate, double duration) {
    for (Span& window : windows) {
        const double first =
            std::min(std::round(window.from * rate), frames_to_reach(duration, rate) - 1);
        const double end = std::max(std::round(window.to * rate), first + 1) / rate;
        window = {first / rate,
                  window.to < duration && end < duration - step_margin ? end : duration};
    }
    return merge_spans(std::move(windows));
}

/// Names the jumps that break a window, unless the user asked for them.
void note_cuts(Trail& trail, const TrailReport& report, const Timing& timing) {
    std::vector<std::string> times;
    for (const Span& cut : report.cuts) {
        const auto meets = [&](const Span& span) {
            return span.from <= cut.to && cut.from <= span.to;
        };
        if (std::ranges::any_of(report.windows, meets) &&
            std::ranges::none_of(timing.cuts, meets)) {
            times.push_back(fmt::format("{:.3f} s", cut.to));
        }
    }
    constexpr std::size_t most_listed = 6;
    if (!times.empty()) {
        trail.notes.push_back(
            fmt::format("{}: the blade jumps, so the trail is cut at {}{}", report.clip->name,
                        join(std::span(times).first(std::min(times.size(), most_listed))),
                        times.size() > most_listed ? ", ..." : ""));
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

/// With no window, a jump can carry a blade along its own length too. So the thrust must then be
/// one that --window auto would find, or all that the blade does.
bool is_meant_thrust(const Strike& strike, const TrailReport& report, const Rig& rig,
                     const TrailSetup& options, const std::vector<Stroke>& strokes) {
    const auto holds_peak = [&](const Span& found) { return found.contains(strike.peak.time); };
    return !options.blade.width &&
           (options.timing.has_windows() || !sweeps_area(strokes) ||
            std::ranges::any_of(find_strikes(rig, *report.clip, options, report.cuts), holds_peak));
}

void add_strikes(TrailReport& report, const Rig& rig, const TrailSetup& options,
                 const std::vector<Stroke>& strokes) {
    for (const Span& window : report.windows) {
        Strike& strike = report.strikes.emplace_back(describe_strike(window, strokes));
        if (strike.thrust && !is_meant_thrust(strike, report, rig, options, strokes)) {
            strike.thrust.reset();
        }
        report.length += strike.length;
        report.peak_speed = std::max(report.peak_speed, strike.peak.speed);
    }
}

/// Gives each stroke its fades, and the thrusts that fall in it. A cross needs no streak.
void shape_strokes(std::vector<Stroke>& strokes, const TrailReport& report, const Motion& motion,
                   const TrailSetup& options) {
    std::vector<Span> thrusts;
    for (const Strike& strike : report.strikes) {
        if (strike.thrust && options.blade.profile == TrailProfile::ribbon) {
            thrusts.push_back(*strike.thrust);
        }
    }
    thrusts = in_every_cycle(thrusts, motion, {strokes.front().span.from, strokes.back().span.to});
    for (Stroke& stroke : strokes) {
        set_fades(stroke, options.timing);
        stroke.thrusts.assign(std::ranges::upper_bound(thrusts, stroke.span.from, {}, &Span::to),
                              std::ranges::lower_bound(thrusts, stroke.span.to, {}, &Span::from));
    }
}

bool has_thrust(const std::vector<Stroke>& strokes) {
    return std::ranges::any_of(strokes,
                               [](const Stroke& stroke) { return !stroke.thrusts.empty(); });
}

/// Holds every row of every stroke that is at least as wide as the blade.
Box swept_box(const std::vector<Stroke>& strokes, const TrailSetup& options) {
    const double width = std::max(largest_value(options.look.width), 1.0);
    Box box;
    for (const Stroke& stroke : strokes) {
        for (const BladePath* path : {&stroke.truth, &stroke.styled}) {
            for (const Probe<Blade>& point : *path) {
                const Blade blade = narrowed(point.value, width, pivot_of(options));
                const Vec3 middle = mix(blade.base, blade.tip, 0.5);
                box.extend(blade.base).extend(blade.tip);
                box.extend(middle + blade.side).extend(middle - blade.side);
                if (!stroke.thrusts.empty()) {
                    const Vec3 fins = Vec3::Constant(length_of(blade) * streak_reach);
                    box.extend(blade.tip + fins).extend(blade.tip - fins);
                }
            }
        }
    }
    return box;
}

/// Refuses what is past a limit, before any time is spent on it.
void check_size(const TrailRequest& request, const TrailSetup& options, const Clip& clip,
                const std::vector<Span>& windows) {
    double seconds = 0;
    for (const Span& window : windows) {
        seconds += window.length();
    }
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
    const double keys = clip.duration * playback.key_rate.in_clip(clip.frame_rate).value_or(0) *
                        playback.joints.value_or(usual_joints);
    if (playback.form == Playback::skinned && keys > limits::keys) {
        fail("{:.0f} keys are past the limit of {}. Use --range, a lower --key-rate or fewer "
             "--joints",
             keys, limits::keys);
    }
}

/// Adds the clip's report, and returns its strokes; or nothing if it has no window.
std::optional<Drawing> draw_clip(Trail& trail, const TrailRequest& request,
                                 const TrailSetup& options, const Clip& clip) {
    const Timing& timing = options.timing;
    const bool still = request.playback.form == Playback::still;
    if (clip.loop && !still &&
        value_at(timing.lifetime, 0) != value_at(timing.lifetime, clip.duration)) {
        fail("--lifetime must be the same at 0 and at {:g} s, or the --loop has a seam",
             clip.duration);
    }
    const BladeMotion blade = make_blade_motion(request.rig, clip, options, request.space);
    TrailReport report{
        .clip = &clip, .duration = clip.duration, .cuts = find_cuts(blade, timing, !still)};
    report.windows = choose_windows(trail, blade, report, request.rig, options);
    if (report.windows.empty()) {
        return std::nullopt;
    }
    const std::optional<double> key_rate = request.playback.key_rate.in_clip(clip.frame_rate);
    if (key_rate && request.playback.form == Playback::skinned) {
        report.windows = on_frames(report.windows, *key_rate, clip.duration);
    }
    check_size(request, options, clip, report.windows);
    const Span domain = still ? Span{0, clip.duration} : birth_domain(blade.motion, timing);
    std::vector<Stroke> strokes = make_strokes(blade, report.windows, report.cuts, domain,
                                               request.smooth, timing.min_distance);
    if (strokes.empty()) {
        fail("cuts cover all of the window. Use another --window, or --no-cuts");
    }
    add_strikes(report, request.rig, options, strokes);
    shape_strokes(strokes, report, blade.motion, options);
    note_cuts(trail, report, timing);
    if (options.blade.profile == TrailProfile::ribbon && !has_thrust(strokes) &&
        !sweeps_area(strokes)) {
        trail.notes.push_back(clip.name + ": the blade sweeps no area, so nothing shows");
    }
    trail.reports.push_back(std::move(report));
    return Drawing{&clip, options, blade, std::move(strokes)};
}

void bake_still(Trail& trail, const TrailRequest& request, const Drawing& drawing) {
    trail.sections = place_sections(drawing.strokes, drawing.setup, request.smooth.tolerance,
                                    request.playback.max_triangles);
    Mesh& mesh = trail.baked.mesh;
    mesh = still_mesh(trail.sections, drawing.setup, request.material.texture_aspect);
    if (mesh.indices.empty()) {
        mesh.indices = {0, 1, 2}; // glTF has no empty mesh.
    }
    trail.baked.bounds = bounds_of(mesh.positions);
    trail.reports.front().errors = measure_still(trail.sections, drawing.strokes, drawing.blade);
}

/// Names and measures the last animation.
void finish_animation(Trail& trail, const Emission& emission) {
    Baked& baked = trail.baked;
    TrailReport& report = trail.reports[baked.animations.size() - 1];
    baked.animations.back().name = report.clip->name;
    report.duration = emission.duration;
    report.errors = measure_moving(baked, baked.animations.back(), emission);

    // The played strip strays from the path, most of all where a stroke ends at speed.
    constexpr double least_margin = 0.05;
    const Vec3 margin = Vec3::Constant(2 * report.errors.edge.distance + least_margin);
    const Box box = swept_box(emission.strokes, *emission.options);
    baked.bounds.extend(Box(box.min() - margin, box.max() + margin));
}

void bake_skinned(Trail& trail, const TrailRequest& request, std::span<const Drawing> drawings,
                  int most_joints) {
    const PlaybackOptions& playback = request.playback;
    const TrailSkin skin = plan_skin(request.rig, request.space, drawings, playback, most_joints);
    for (const Drawing& drawing : drawings) {
        const Clip& clip = *drawing.clip;
        within(fmt::format("clip '{}'", clip.name), [&] {
            const Emission emission = make_emission(
                drawing.blade, drawing.strokes, drawing.setup,
                {skin.spans, playback.key_rate.in_clip(clip.frame_rate), playback.embed});
            const Motion carrier = make_motion(request.rig, clip, skin.carrier, request.space);
            if (&drawing == drawings.data()) {
                trail.baked = skinned_strip(skin, emission, carrier, playback.max_triangles);
            }
            trail.baked.animations.push_back(
                animate_skinned_strip(skin, emission, carrier, request.smooth.tolerance));
            finish_animation(trail, emission);
        });
    }
}

/// Clips share the targets by how much their paths bend, which is what their probes count.
void bake_morphed(Trail& trail, const TrailRequest& request, std::span<const Drawing> drawings) {
    const PlaybackOptions& playback = request.playback;
    double lifetime = 0;
    std::vector<double> needs;
    for (const Drawing& drawing : drawings) {
        lifetime = std::max(lifetime, largest_value(drawing.setup.timing.lifetime));
        double probes = 0;
        for (const Stroke& stroke : drawing.strokes) {
            probes += static_cast<double>(stroke.truth.size());
        }
        needs.push_back(std::sqrt(probes));
    }
    const std::size_t rows = affordable_rows(drawings.front().setup, useful_morph_rows(lifetime),
                                             playback.max_triangles);
    const std::size_t budget = playback.max_targets.value_or(portable_targets);
    check_vertex_count(
        static_cast<double>(budget * (rows + 1) * strip_columns(drawings.front().setup).size()));
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        const Drawing& drawing = drawings[index];
        within(fmt::format("clip '{}'", drawing.clip->name), [&] {
            // A morph has no joints, so its pitch is set to two rows.
            const Emission emission =
                make_emission(drawing.blade, drawing.strokes, drawing.setup,
                              {static_cast<double>(rows) / 2, std::nullopt, playback.embed});
            if (index == 0) {
                trail.baked = morph_strip(emission, rows);
            }
            const auto left = static_cast<double>(budget - trail.baked.targets.size());
            const double share =
                needs[index] / std::accumulate(needs.begin() + static_cast<std::ptrdiff_t>(index),
                                               needs.end(), 0.0);
            animate_morph_strip(trail.baked, emission, request.smooth.tolerance,
                                static_cast<std::size_t>(left * share));
            finish_animation(trail, emission);
        });
    }
}

/// Whether the user has traded accuracy for size or for style, or has set a limit of their own.
bool error_is_chosen(const TrailRequest& request, const Timing& timing) {
    const PlaybackOptions& playback = request.playback;
    return playback.joints || playback.max_targets || playback.max_triangles ||
           playback.max_error || playback.key_rate.mode == KeyRate::Mode::rate ||
           sample_rate(request.smooth) || request.smooth.tolerance > SmoothOptions().tolerance ||
           timing.min_distance > 0 || timing.no_cuts;
}

/// The first clip whose trail is plainly not where its blade was; or null.
const TrailReport* find_failure(const Trail& trail, const TrailRequest& request,
                                std::span<const Drawing> drawings) {
    constexpr double share_of_blade = 0.1;
    constexpr double least_failure = 0.1; // Metres.
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        double length = 0;
        for (const Probe<Blade>& point : drawings[index].strokes.front().truth) {
            length = std::max(length, length_of(point.value));
        }
        if (!error_is_chosen(request, drawings[index].setup.timing) &&
            worst_of(trail.reports[index].errors).distance >
                std::max(length * share_of_blade, least_failure)) {
            return &trail.reports[index];
        }
    }
    return nullptr;
}

/// The bounds, in the space of the mesh.
Box culling_box(const Baked& baked, const TrailRequest& request) {
    if (baked.playback == Playback::morph) {
        return morph_bounds(baked);
    }
    if (!request.playback.embed || request.space == no_node) {
        return baked.bounds;
    }
    Affine to_world = rest_matrix(request.rig, request.space);
    to_world.scale(rest_scale(request.rig, request.space).cwiseInverse());
    return baked.bounds.transformed(to_world);
}

} // namespace

Trail bake_trail(const TrailRequest& request, std::span<const Clip> clips,
                 std::span<const TrailSetup> setups) {
    Trail trail;
    std::vector<Drawing> drawings;
    for (std::size_t index = 0; index < clips.size(); ++index) {
        within(fmt::format("clip '{}'", clips[index].name), [&] {
            if (setups[index].bones.front() != setups.front().bones.front()) {
                fail("its blade is on another bone than that of '{}'. Give it an effect of its own",
                     clips.front().name);
            }
            if (std::optional<Drawing> drawing =
                    draw_clip(trail, request, setups[index], clips[index])) {
                drawings.push_back(std::move(*drawing));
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
    } else if (playback.form == Playback::morph) {
        bake_morphed(trail, request, drawings);
    } else {
        bake_skinned(trail, request, drawings, usual_joints);
        if (find_failure(trail, request, drawings) != nullptr) {
            bake_skinned(trail, request, drawings, portable_joints);
        }
        if (const auto joints = std::ssize(trail.baked.joints) + 1;
            !playback.joints && joints > usual_joints) {
            trail.notes.push_back(
                fmt::format("the skin takes {} joints, and phones may allow only {}. For fewer, "
                            "give --joints, a shorter --lifetime, or --fade-in 0 --fade-out 0",
                            joints, usual_joints));
        }
    }
    if (const TrailReport* failure = find_failure(trail, request, drawings)) {
        const Measured worst = worst_of(failure->errors);
        fail("clip '{}': the trail would be {:.0f} mm off at {:.3f} s. Try {}, a shorter "
             "--lifetime, a --cut there, or --playback static. --max-error accepts a larger error",
             failure->clip->name, worst.distance * 1000, worst.time,
             playback.form == Playback::morph
                 ? "more --max-targets, {clip} in the output's name"
                 : fmt::format("--key-rate {:g} or adaptive, more --joints",
                               2 * failure->clip->frame_rate));
    }
    Baked& baked = trail.baked;
    baked.material = request.material;
    baked.parent = playback.embed ? drawings.front().blade.bone : no_node;
    baked.culling = culling_box(baked, request);
    return trail;
}

} // namespace trailbake
