#include "trailbake/trail/moving/moving.h"

#include "trailbake/playback/skinned.h"
#include "trailbake/skin/skin.h"
#include "trailbake/trail/mesh/strip.h"
#include "trailbake/trail/moving/layout.h"

namespace trailbake {
namespace {

/// Spans of the spline for each second of lifetime, where rows lie by age. With fewer it rounds
/// the corners of a fast path.
constexpr double spans_a_second = 76;

std::vector<double> keys_of(const Motion& motion, const Clip& clip, const PlaybackOptions& playback,
                            double end, std::vector<double> marks = {}) {
    const std::optional<double> rate = key_rate_of(playback, clip);
    append(marks, motion.corners);
    // Joints below the bone must jump with it. An engine that resamples smooths both alike.
    return key_times(end, rate, clip.frame_rate, std::move(marks),
                     playback.embed || !rate ? motion.steps : std::vector<double>());
}

/// When one clip's strokes show.
struct Schedule {
    std::vector<double> keys;     ///< Of the animation.
    std::vector<double> all_keys; ///< In a loop, those of the cycles around it too.
    std::vector<Showing> showings;
};

Schedule schedule_clip(const Drawing& drawing, const PlaybackOptions& playback,
                       std::size_t most_lanes) {
    const Motion& motion = drawing.blade.motion;
    const Timing& timing = drawing.setup.timing;
    double end = motion.duration;
    if (!motion.loop && !playback.embed) {
        // It runs on until it has faded. Unreal skips one that is not a whole number of frames.
        const double rate = key_rate_of(playback, *drawing.clip).value_or(motion.frame_rate);
        const double last = drawing.strokes.back().span.to;
        double lifetime = value_at(timing.lifetime, last);
        for (const double key : times_within(timing.lifetime.keys, {last, HUGE_VAL})) {
            lifetime = std::max(lifetime, value_at(timing.lifetime, key));
        }
        end = frames_to_reach(std::max(end, last + std::max(lifetime, 1 / rate)), rate) / rate;
    }
    std::vector<double> ends;
    for (const Stroke& stroke : drawing.strokes) {
        append(ends, {stroke.span.from, stroke.span.to});
    }
    Schedule schedule{keys_of(motion, *drawing.clip, playback, end, std::move(ends))};
    const Span domain = birth_domain(motion, timing);
    schedule.all_keys = motion.loop ? repeat_times(schedule.keys, end, domain) : schedule.keys;
    schedule.showings = assign_lanes(drawing.strokes, timing.lifetime, schedule.all_keys,
                                     in_every_cycle(drawing.absences, motion, domain), most_lanes);
    std::erase_if(schedule.showings, [&](const Showing& each) {
        return each.gone < step_margin || each.drawn.from > end - step_margin;
    });
    if (schedule.showings.empty()) {
        fail("clip '{}': no stroke lasts from one frame to the next. Use a longer --window, or "
             "--playback static",
             drawing.clip->name);
    }
    // The cycles before a loop's own may have left it starting in the other lane.
    const std::size_t first = schedule.showings.front().lane;
    for (Showing& each : schedule.showings) {
        each.lane = (each.lane + first) % 2;
    }
    return schedule;
}

/// The offset in the blade's frame whose path between frames is straightest, by least squares.
Vec3 find_pivot(std::span<const Drawing> drawings) {
    const Drawing& first = drawings.front();
    // Where the blade hardly turns, its middle will do.
    const Vec3 middle = Vec3::UnitY() / 2;
    Mat3 spread = Mat3::Identity() * (1e-6 * first.size * first.size);
    Vec3 moment = spread * middle;
    for (const Drawing& drawing : drawings) {
        for (const Stroke& stroke : drawing.strokes) {
            const auto frame_at = [&](double time) {
                const Blade blade = value_at(stroke.truth, time);
                return to_matrix(to_joint({blade.base, blade.tip - blade.base, blade.side}, 0));
            };
            const std::vector<double> times = time_grid(stroke.span, drawing.clip->frame_rate);
            for (std::size_t end = 1; end < times.size(); ++end) {
                const Affine sag(
                    frame_at(mix(times[end - 1], times[end], 0.5)).matrix() -
                    (frame_at(times[end - 1]).matrix() + frame_at(times[end]).matrix()) / 2);
                spread += sag.linear().transpose() * sag.linear();
                moment -= sag.linear().transpose() * sag.translation();
            }
        }
    }
    // A blade swings about a point on its own line. A strip across its travel may need any.
    const double toward_axis = (first.setup.blade.width ? 0.01 : 1e6) * spread.trace();
    spread.diagonal() += Vec3(toward_axis, 0, toward_axis);
    const Vec3 offset = spread.inverse() * moment - middle;
    const double farthest =
        0.5 + std::max(1.0, 1 / first.size); // A blade or a metre beyond its end.
    constexpr double steps = 64;             // Few, so that rounding cannot change it.
    return ((middle + offset * std::min(1.0, farthest / offset.norm())) * steps).array().round() /
           steps;
}

/// On a blade that is rigid it is the point nearest to the bone, so the head can be the arm's last
/// joint. Any other blade turns about its base, or its middle.
Vec3 find_head_pivot(const BladeOptions& blade) {
    if (blade.width || blade.up || !blade.tip_bone.empty()) {
        return Vec3::UnitY() * (blade.width ? 0.5 : 0);
    }
    const Vec3 along = blade.height ? Vec3(Vec3::UnitY() * *blade.height) : *blade.tip - blade.base;
    return Vec3::UnitY() * (-blade.base.dot(along) / along.squaredNorm() / blade.reach);
}

/// Shows the strip as it is seen from what flies at this velocity.
void keep_up(Strip& strip, const Vec3& velocity) {
    const auto moved = [velocity](std::vector<Frame> frames, double time) {
        for (Frame& frame : frames) {
            frame.origin -= velocity * time;
        }
        return frames;
    };
    strip.frames = [moved, frames = strip.frames](double time, std::span<const double> places) {
        return moved(frames(time, places), time);
    };
    strip.outline = [moved, outline_at = strip.outline](double time) {
        const Outline outline = outline_at(time);
        return Outline{moved(outline.frames, time), outline.covered};
    };
}

std::vector<StripClip> lay_out_clips(const TrailRequest& request, std::span<const Drawing> drawings,
                                     std::span<const Schedule> schedules, bool mesh_is_tapered,
                                     bool follows_style) {
    std::vector<StripClip> clips;
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        const Drawing& drawing = drawings[index];
        const Schedule& schedule = schedules[index];
        StripClip& clip = clips.emplace_back(
            StripClip{.clip = drawing.clip.get(), .keys = schedule.keys, .size = drawing.size});
        const std::optional<double> rate = key_rate_of(request.playback, *drawing.clip);
        if (rate && clip.keys.size() == time_grid({0, clip.keys.back()}, *rate).size()) {
            clip.rate = *rate;
        }
        for (const Showing& showing : schedule.showings) {
            clip.strips.push_back(lay_out(showing, {drawing.setup, drawing.blade, schedule.all_keys,
                                                    mesh_is_tapered, request.playback.embed,
                                                    follows_style, request.smooth.tolerance}));
            if (drawing.setup.flight) {
                keep_up(clip.strips.back(), *drawing.setup.flight);
            }
        }
    }
    return clips;
}

/// A second lane halves the deformers, which a small skin cannot afford.
std::size_t most_lanes(const StripSet& set, const PlaybackOptions& playback) {
    constexpr std::size_t fewest_in_a_lane = 7;
    if (!playback.joints) {
        return 2;
    }
    StripSet doubled = set;
    doubled.lanes = 2;
    const auto joints = static_cast<std::size_t>(*playback.joints);
    return joints_beside_deformers(doubled, links_for(set, joints)) + 2 * fewest_in_a_lane <= joints
               ? 2
               : 1;
}

} // namespace

std::optional<double> key_rate_of(const PlaybackOptions& playback, const Clip& clip) {
    return playback.form == Playback::skinned ? playback.key_rate.in_clip(clip.frame_rate)
                                              : std::nullopt;
}

Span birth_domain(const Motion& motion, const Timing& timing) {
    // The second lifetime and the frames cover a stroke that the next one makes go early.
    const double margin =
        motion.loop ? 2 * largest_value(timing.lifetime) + 4 / motion.frame_rate : 0;
    return {-margin, motion.duration + margin};
}

std::vector<Span> find_absences(const BladeMotion& blade, const Clip& clip,
                                const PlaybackOptions& playback) {
    constexpr double flattened = 1e-3; // On any one axis, as a share of the bone's largest scale.
    constexpr double most_left = 0.02; // Of the scale, after keys that undo it.
    const std::vector<double> keys = keys_of(blade.motion, clip, playback, clip.duration);
    const auto scales =
        mapped(keys, [&](double time) { return axis_lengths(blade.motion.at(time).front()); });
    const double largest = largest_of(scales, [](const Vec3& scale) { return scale.maxCoeff(); });
    std::vector<Span> absences;
    for (std::size_t key = 1; key < keys.size(); ++key) {
        const Vec3 least = scales[key - 1].cwiseMin(scales[key]);
        const auto is_left = [&](double part) {
            const Vec3 scale =
                axis_lengths(blade.motion.at(mix(keys[key - 1], keys[key], part)).front());
            const Vec3 undone = scale.cwiseProduct(
                mix(Vec3(scales[key - 1].cwiseInverse()), Vec3(scales[key].cwiseInverse()), part));
            return (undone.array() - 1).abs().maxCoeff() > most_left;
        };
        if (least.minCoeff() <= flattened * largest ||
            (!scales[key].isApprox(scales[key - 1], most_left) &&
             std::ranges::any_of(std::array{0.25, 0.5, 0.75}, is_left))) {
            absences.push_back({keys[key - 1], keys[key]});
        }
    }
    return merge_spans(std::move(absences));
}

MovingTrail bake_moving(const TrailRequest& request, std::span<const Drawing> drawings) {
    const PlaybackOptions& playback = request.playback;
    const Drawing& first = drawings.front();
    StripSet set{.rig = request.rig,
                 .bone = first.blade.bone,
                 .space = request.space,
                 .embedded = playback.embed,
                 .thins_keys = playback.key_rate.mode == KeyRate::Mode::adaptive,
                 .copies_all_keys = playback.key_rate.mode == KeyRate::Mode::file,
                 .pivot = find_pivot(drawings),
                 .head_pivot = find_head_pivot(first.setup.blade)};
    const std::size_t lanes = most_lanes(set, playback);
    std::vector<Schedule> schedules;
    bool mesh_is_tapered = true;
    double spans = 0;
    for (const Drawing& drawing : drawings) {
        for (const Showing& showing :
             schedules.emplace_back(schedule_clip(drawing, playback, lanes)).showings) {
            set.lanes = std::max(set.lanes, showing.lane + 1);
        }
        const TrailSetup& setup = drawing.setup;
        mesh_is_tapered = mesh_is_tapered && pivot_of(setup) == pivot_of(first.setup) &&
                          std::ranges::all_of(even_places(65), [&](double place) {
                              return steady_width(setup, place) == steady_width(first.setup, place);
                          });
        spans = std::max(
            spans, lies_by_age(setup) ? largest_value(setup.timing.lifetime) * spans_a_second : 0);
    }
    set.clips = lay_out_clips(request, drawings, schedules, mesh_is_tapered, true);
    set.mesh = [&](std::size_t count) {
        const std::size_t wanted =
            std::max<std::size_t>(4 * count, 38) - 6; // About four to a span.
        const std::size_t rows =
            affordable_rows(first.setup, wanted, playback.max_triangles, set.lanes);
        return moving_strip(first.setup, rows, [&](double place) {
            return mesh_is_tapered ? RowLook{texture_place(first.setup, place),
                                             steady_width(first.setup, place)}
                                   : RowLook{place};
        });
    };
    const double tolerance = request.smooth.tolerance;
    constexpr double most_morph_spans = 128;
    Encoded encoded =
        playback.form == Playback::morph
            ? to_morph(set,
                       static_cast<std::size_t>(std::clamp(spans * 0.8, 12.0, most_morph_spans)),
                       playback.max_targets.value_or(portable_targets), tolerance)
            : skin_within_budget(set, playback.joints, set.lanes > 1 ? spans / 1.5 : spans,
                                 tolerance);

    MovingTrail trail{std::move(encoded.baked), std::move(encoded.errors)};
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        StripErrors& errors = trail.errors[index];
        trail.unstyled.push_back(errors.worst());
        if (!drawings[index].strokes.front().styled.empty()) {
            const std::vector<StripClip> truth =
                lay_out_clips(request, drawings.subspan(index, 1),
                              std::span(schedules).subspan(index, 1), mesh_is_tapered, false);
            errors = measure_strips(set, encoded.mesh, trail.baked, trail.baked.animations[index],
                                    truth.front());
        }
        errors.edge.distance += layout_slack(tolerance);
        hold_still(trail.baked.animations[index], drawings[index].holds);
    }
    return trail;
}

} // namespace trailbake
