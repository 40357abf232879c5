// `sample`: its options, the rules between them, and its bake.

#include "trailbake/bake/options/values.h"
#include "trailbake/bake/plan.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {
namespace {

/// Each use of --at is a list.
Option sample_times_option() {
    const Reader<Time> time = value::time({0, limits::take_seconds});
    const Reader<std::vector<Time>> times = value::list(time, "TIME,...");
    Option at = option("at", JOB_FIELD(sample.times), time, "Sample at these times only");
    at.form = times.form;
    at.placeholder = times.placeholder;
    at.read = [times](Job& job, const Json& given) { append(job.sample.times, times(given)); };
    return at;
}

void finish_sample(Job& job, const Given& given) {
    require_input(given);
    if (job.sample.bones.empty()) {
        fail("there is no bone to follow. Add --bone; 'trailbake inspect' lists the names");
    }
    within("--output", [&] { samples_format(job.output); });
    const bool has_spline = given.has("spline");
    check_smoothing(job, given, has_spline);
    given.only_if(has_spline || !given.has("at"), {"rate"}, "with --at, unless --spline is given");
    given.only_if(!given.has("at"), {"tolerance", "subdivisions", "segment-length"},
                  "with --at, which gives the times. Leave one out");
    given.only_if(has_spline || !given.has("rate"), {"tolerance"},
                  "with --rate alone, which prints the samples. Leave one out, or add --spline");
}

/// A time, with the place on the spline if there is one.
struct SamplePoint {
    double time = 0;
    std::optional<Vec3> smoothed;
};

/// A time typed with a few digits may pass the clip's end by this much.
constexpr double typed_rounding = 1e-3;

std::vector<Stroke> point_strokes(const BladeMotion& point, const SmoothOptions& smooth) {
    const Span whole{0, point.motion.duration};
    const double margin = point.motion.loop && smooth.spline ? 2 / *sample_rate(smooth) : 0;
    return make_strokes(point, {whole}, find_jumps(point, false), {-margin, whole.to + margin},
                        smooth);
}

std::vector<SamplePoint> given_points(const BladeMotion& point, const Job& job) {
    SmoothOptions smooth = job.smooth;
    smooth.tolerance = 1e-5; // The spline is read from probes, which must not show.
    const std::vector<Stroke> strokes =
        smooth.spline ? point_strokes(point, smooth) : std::vector<Stroke>();
    std::vector<SamplePoint> points;
    for (const double time : mapped(job.sample.times, &Time::value)) {
        if (time > point.motion.duration + typed_rounding && !point.motion.loop) {
            fail("--at {:g} is past the end of the clip, at {:g} s", time, point.motion.duration);
        }
        SamplePoint& sample = points.emplace_back(SamplePoint{time});
        for (const Stroke& stroke : strokes) {
            if (stroke.span.contains(time)) {
                sample.smoothed = value_at(stroke.styled, time).base;
            }
        }
    }
    return points;
}

std::vector<SamplePoint> choose_points(const BladeMotion& point, const Job& job) {
    if (!job.sample.times.empty()) {
        return given_points(point, job);
    }
    const Span whole{0, point.motion.duration};
    const bool on_grid = job.smooth.rate && !job.smooth.spline;
    std::vector<SamplePoint> points;
    if (!on_grid && whole.to > 0) {
        for (const Stroke& stroke : point_strokes(point, job.smooth)) {
            for (const Probe<Blade>& section : sections_of(stroke, job.smooth.tolerance)) {
                if (whole.contains(section.time)) {
                    points.push_back({section.time, section.value.base});
                }
            }
        }
    }
    // A pose, or a clip that is all jumps, has no stroke.
    if (points.empty()) {
        for (const double time :
             on_grid ? time_grid(whole, *job.smooth.rate) : point.motion.corners) {
            points.push_back({time});
        }
    }
    if (points.back().time < whole.to - step_margin / 2) {
        points.push_back({whole.to});
    }
    return points;
}

Share sample_bones(const Performance& performance) {
    Samples samples{.blends = mapped(performance.clips, &Performed::blend)};
    std::size_t count = 0;
    for (const Performed& played : performance.clips) {
        const Clip& clip = played.clip;
        const Resolved& own = played.options;
        for (std::size_t bone = 0; bone < own.sample_bones.size(); ++bone) {
            const BladeMotion point =
                make_point_motion(performance.rig, clip, own.sample_bones[bone], own.space);
            const std::vector<SamplePoint> points = choose_points(point, own.job);
            count += points.size();
            if (count > limits::samples) {
                fail("this is past the limit of {} samples. Ask for fewer", limits::samples);
            }
            BonePath& path =
                samples.paths.emplace_back(BonePath{clip.name, own.job.sample.bones[bone]});
            for (const SamplePoint& sample : points) {
                Affine matrix = point.motion.at(sample.time).front();
                matrix.translation() = sample.smoothed.value_or(matrix.translation());
                path.poses.emplace_back(sample.time, matrix);
            }
        }
    }
    Output output{.bytes = samples_format(performance.common.job.output).write_samples(samples),
                  .counts = {{"samples", count}}};
    output.summary = fmt::format("{}, {} samples", format_size(output.bytes.size()), count);
    return {std::move(output)};
}

constexpr const char* sample_examples = R"(Examples:
  trailbake sample hero.glb --clip Slash --bone weapon.r --at 0.4,15f
  trailbake sample hero.fbx --clip Run --bone foot.l foot.r --rate 60 -o feet.csv)";

} // namespace

KindRow sample_kind() {
    const Option bones =
        option("bone", JOB_FIELD(sample.bones), value::text("NAME"), "The bones to follow")
            .with_words(0);
    const OptionGroups groups{{"Samples", {bones, sample_times_option()}}};
    return {.kind = Kind::sample,
            .name = "sample",
            .summary = "Print a bone's path as JSON or CSV",
            .examples = sample_examples,
            .poses = KindRow::Poses::always,
            .saves_file = false,
            .options = with_common_options(groups),
            .usual = {"output", "clip", "clips-from", "bone", "at", "rate"},
            .finish = finish_sample,
            .make_share = sample_bones};
}

} // namespace trailbake
