#include "trailbake/core/context.h"
#include "trailbake/playback/keys.h"
#include "trailbake/skin/skin.h"
#include "trailbake/trail/mesh/strip.h"
#include "trailbake/trail/moving/layout.h"

namespace trailbake {
namespace {

/// Spans of the spline for each second of lifetime, where rows lie by age. With fewer it rounds
/// the corners of a fast path.
constexpr double spans_a_second = 76;

std::vector<double> keys_of(const Drawing& drawing, double end, std::vector<double> marks = {}) {
    const Motion& motion = drawing.blade.motion;
    append(marks, motion.corners);
    // Joints below the bone must jump with it. An engine that resamples smooths both alike.
    const bool steps = drawing.request.playback.embed || !drawing.key_rate;
    return key_times(end, drawing.key_rate, drawing.clip->frame_rate, std::move(marks),
                     steps ? motion.steps : std::vector<double>());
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

/// `keys` reach over all the strokes. Nothing shows past the start of an absence. Strokes that get
/// no whole interval between keys are left out.
std::vector<Showing> assign_lanes(const Drawing& drawing, std::span<const double> keys,
                                  std::size_t most_lanes) {
    const Curve& lifetime = drawing.setup.timing.lifetime;
    const std::vector<Span> barred =
        in_every_cycle(drawing.absences, drawing.blade.motion, drawing.births);
    std::vector<Showing> showings;
    std::vector<std::size_t> latest; // For each lane, its last showing so far.
    for (const Stroke& stroke : drawing.strokes) {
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

Schedule schedule_clip(const Drawing& drawing, std::size_t most_lanes) {
    const Motion& motion = drawing.blade.motion;
    const Timing& timing = drawing.setup.timing;
    double end = motion.duration;
    if (!motion.loop && !drawing.request.playback.embed) {
        // It runs on until it has faded. Unreal skips one that is not a whole number of frames.
        const double rate = drawing.key_rate.value_or(motion.frame_rate);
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
    Schedule schedule{drawing, keys_of(drawing, end, std::move(ends))};
    schedule.all_keys =
        motion.loop ? repeat_times(schedule.keys, end, drawing.births) : schedule.keys;
    schedule.showings = assign_lanes(drawing, schedule.all_keys, most_lanes);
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
    return Vec3::UnitY() * (-dot(blade.base, along) / along.squaredNorm() / blade.reach);
}

/// A second lane halves the deformers, which a small skin cannot afford.
std::size_t most_lanes(StripSet set, std::optional<int> joints) {
    constexpr std::size_t fewest_in_a_lane = 7;
    set.lanes = 2;
    const Skin skin{.set = set, .links = joints ? links_for(set, *joints) : 0};
    return !joints || skin.deformers_in(*joints) >= fewest_in_a_lane ? 2 : 1;
}

} // namespace

std::vector<Span> find_absences(const Drawing& drawing) {
    constexpr double flattened = 1e-3; // On any one axis, as a share of the bone's largest scale.
    constexpr double most_left = 0.02; // Of the scale, after keys that undo it.
    const std::vector<double> keys = keys_of(drawing, drawing.clip->duration);
    const auto scale_at = [&](double time) {
        return axis_lengths(drawing.blade.motion.at(time).front());
    };
    const std::vector<Vec3> scales = mapped(keys, scale_at);
    const double largest = largest_of(scales, [](const Vec3& scale) { return scale.maxCoeff(); });
    std::vector<Span> absences;
    for (std::size_t key = 1; key < keys.size(); ++key) {
        const Vec3 least = scales[key - 1].cwiseMin(scales[key]);
        const auto is_left = [&](double part) {
            const Vec3 scale = scale_at(mix(keys[key - 1], keys[key], part));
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

void bake_moving(Effect& trail, std::span<const Drawing> drawings) {
    const Drawing& first = drawings.front();
    const TrailRequest& request = first.request;
    const PlaybackOptions& playback = request.playback;
    StripSet set{.rig = request.rig,
                 .bone = first.blade.bone,
                 .space = request.space,
                 .embedded = playback.embed,
                 .thins_keys = playback.key_rate.mode == KeyRate::Mode::adaptive,
                 .copies_all_keys = playback.key_rate.mode == KeyRate::Mode::file,
                 .pivot = find_pivot(drawings),
                 .head_pivot = find_head_pivot(first.setup.blade)};
    const std::size_t lanes = most_lanes(set, playback.joints);
    const std::vector<Schedule> schedules =
        mapped(drawings, [&](const Drawing& each) { return schedule_clip(each, lanes); });
    double spans = 0;
    for (const Schedule& schedule : schedules) {
        set.clips.push_back(lay_out(schedule, true));
        set.lanes =
            std::max(set.lanes, std::ranges::max(schedule.showings, {}, &Showing::lane).lane + 1);
        if (const TrailSetup& setup = schedule.drawing.setup; lies_by_age(setup)) {
            spans = std::max(spans, largest_value(setup.timing.lifetime) * spans_a_second);
        }
    }
    set.mesh = [&](std::size_t count) {
        // About four rows to a span.
        const std::size_t wanted = std::max<std::size_t>(4 * count, 38) - 6;
        return moving_strip(first.setup, affordable_rows(first.setup, wanted, playback, set.lanes));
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

    Baked& baked = trail.baked = std::move(encoded.baked);
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        const Drawing& drawing = drawings[index];
        Animation& animation = baked.animations[index];
        // So far they are from the path that a style asks for, and are wanted from the true one.
        StripErrors errors = encoded.errors[index];
        if (!drawing.strokes.front().styled.empty()) {
            errors = measure_strips(set, encoded.mesh, baked, animation,
                                    lay_out(schedules[index], false));
        }
        errors.edge.distance += layout_share * tolerance;
        hold_still(animation, drawing.holds);
        Report& report = trail.reports[index];
        report.figures["duration"] = animation.duration;
        report.parts = {{"head", errors.head}, {"edge", errors.edge, false, errors.edge_p99}};
        set_errors(report, drawing, errors.worst(), encoded.errors[index].worst());
        // For a streak's fins, and for what lies between the moments that were measured.
        const double margin = drawing.size * (drawing.has_thrust() ? streak_reach : 0.05) +
                              errors.edge.distance + 0.01;
        baked.bounds.extend(
            Box(errors.bounds.min().array() - margin, errors.bounds.max().array() + margin));
    }
    if (const std::size_t joints = baked.joints.size() + 1;
        !playback.joints && joints > portable_joints) {
        note("the skin takes {} joints, and phones may allow only {}. For fewer, give "
             "--joints or a shorter --lifetime",
             joints, portable_joints);
    }
}

} // namespace trailbake
