#include "trailbake/trail/trail.h"

#include "trailbake/core/fail.h"
#include "trailbake/playback/morph.h"
#include "trailbake/trail/cuts.h"
#include "trailbake/trail/morph_strip.h"
#include "trailbake/trail/skinned_strip.h"
#include "trailbake/trail/strikes.h"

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

void add_path_figures(TrailReport& report, const std::vector<Stroke>& strokes) {
    const Span clip{0, report.clip->duration};
    for (const Stroke& stroke : strokes) {
        for (std::size_t index = 1; index < stroke.truth.size(); ++index) {
            const Probe<Blade>& from = stroke.truth[index - 1];
            const Probe<Blade>& to = stroke.truth[index];
            const double moved = distance(from.value.tip, to.value.tip);
            if (clip.contains((from.time + to.time) / 2)) {
                report.length += moved;
                // Probes closer than this have closed in on a step, which has no speed.
                if (to.time - from.time > step_margin) {
                    report.peak_speed = std::max(report.peak_speed, moved / (to.time - from.time));
                }
            }
        }
    }
}

/// False for a blade that stands still, or only slides along its own length.
bool sweeps_area(const std::vector<Stroke>& strokes) {
    constexpr double least_area = 1e-6; // Square metres.
    for (const Stroke& stroke : strokes) {
        const Blade& first = stroke.truth.front().value;
        const Vec3 along = first.tip - first.base;
        for (const Probe<Blade>& point : stroke.truth) {
            const Vec3 base = point.value.base - first.base;
            const Vec3 tip = point.value.tip - first.tip;
            if (base.cross(along).norm() + tip.cross(along).norm() > least_area) {
                return true;
            }
        }
    }
    return false;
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
            }
        }
    }
    return box;
}

void add_still(Trail& trail, TrailReport& report, const TrailRequest& request,
               const TrailSetup& options, const BladeMotion& blade,
               const std::vector<Stroke>& strokes) {
    trail.sections = place_sections(strokes, options, request.smooth.tolerance);
    Mesh& mesh = trail.baked.mesh;
    mesh = still_mesh(trail.sections, options, request.look.texture_aspect);
    if (mesh.indices.empty()) {
        mesh.indices = {0, 1, 2}; // glTF has no empty mesh.
    }
    trail.baked.bounds = bounds_of(mesh.positions);
    report.errors = measure_still(trail.sections, strokes, blade);
}

void add_moving(Trail& trail, TrailReport& report, const TrailRequest& request,
                const TrailSetup& options, const BladeMotion& blade, std::vector<Stroke> strokes) {
    const PlaybackOptions& playback = request.playback;
    const bool morph = playback.form == Playback::morph;
    const std::size_t spans = morph ? morph_spans : strip_spans(playback, options.timing);
    const Emission emission =
        make_emission(blade, std::move(strokes), options, spans, playback.embed);

    Baked& baked = trail.baked;
    if (baked.animations.empty()) {
        baked = morph ? morph_strip(emission) : skinned_strip(emission, spans);
        baked.parent = playback.embed ? blade.bone : no_node;
    }
    if (morph) {
        animate_morph_strip(baked, emission, request.smooth.tolerance, playback);
    } else {
        baked.animations.push_back(
            animate_skinned_strip(baked, emission, request.smooth.tolerance));
    }
    baked.animations.back().name = report.clip->name;
    report.duration = emission.duration;
    report.errors = measure_moving(baked, emission);

    // The played strip strays from the path, most of all where a stroke ends at speed.
    constexpr double least_margin = 0.05;
    const Vec3 margin = Vec3::Constant(2 * report.errors.edge.distance + least_margin);
    const Box box = swept_box(emission.strokes, options);
    baked.bounds.extend(Box(box.min() - margin, box.max() + margin));
}

void add_clip(Trail& trail, const TrailRequest& request, const TrailSetup& options,
              const Clip& clip) {
    const Timing& timing = options.timing;
    const bool still = request.playback.form == Playback::still;
    if (clip.loop && !still &&
        value_at(timing.lifetime, 0) != value_at(timing.lifetime, clip.duration)) {
        fail("--lifetime must be the same at 0 and at {:g} s, or the --loop has a seam",
             clip.duration);
    }
    const BladeMotion blade = make_blade_motion(request.rig, clip, options, request.space);
    TrailReport report{.clip = &clip, .duration = clip.duration, .cuts = find_cuts(blade, timing)};
    report.windows = choose_windows(trail, blade, report, request.rig, options);
    if (report.windows.empty()) {
        return;
    }
    const Span domain = still ? Span{0, clip.duration} : birth_domain(blade.motion, timing);
    std::vector<Stroke> strokes = make_strokes(blade, report.windows, report.cuts, domain,
                                               request.smooth, timing.min_distance);
    if (strokes.empty()) {
        fail("cuts cover all of the window. Use another --window, or --no-cuts");
    }
    add_path_figures(report, strokes);
    if (options.blade.profile == TrailProfile::ribbon && !sweeps_area(strokes)) {
        trail.notes.push_back(clip.name + ": the blade sweeps no area, so nothing shows");
    }
    if (still) {
        add_still(trail, report, request, options, blade, strokes);
    } else {
        add_moving(trail, report, request, options, blade, std::move(strokes));
    }
    trail.reports.push_back(std::move(report));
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
    // All clips share one skin, which must serve the longest lifetime.
    PlaybackOptions playback = request.playback;
    for (const TrailSetup& setup : setups) {
        const auto joints =
            static_cast<int>(strip_spans(request.playback, setup.timing)) + joints_besides_spans;
        playback.joints = std::max(playback.joints.value_or(0), joints);
    }
    Trail trail;

    for (std::size_t index = 0; index < clips.size(); ++index) {
        within(fmt::format("clip '{}'", clips[index].name), [&] {
            add_clip(trail, {request.rig, request.space, request.smooth, playback, request.look},
                     setups[index], clips[index]);
        });
    }
    Baked& baked = trail.baked;
    baked.material = request.look.material;
    if (!baked.animations.empty()) {
        baked.culling = culling_box(baked, request);
    }
    return trail;
}

} // namespace trailbake
