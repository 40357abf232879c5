
#include "trailbake/anim/names.h"
#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/core/context.h"
#include "trailbake/rope/line/points.h"
#include "trailbake/rope/physics/simulate.h"

#include <list>

namespace trailbake {
namespace {

bool names_event(const TimeSpan& span) {
    return span.from.unit == Time::Unit::event || span.to.unit == Time::Unit::event;
}

/// Turns times into seconds where they stand, and returns them as plain numbers. In a list of
/// times or spans an event stands for each time that it happens, and elsewhere it must be the one.
struct TimeResolver {
    EventSource source;

    std::vector<double> each(const Time& time) const {
        return time.unit == Time::Unit::event ? mapped(event_spans(source, time, time), &Span::from)
                                              : std::vector{in_seconds(time, source.chosen)};
    }

    std::vector<Span> each(TimeSpan span) const {
        for (Time* end : {&span.from, &span.to}) {
            *end = end->unit == Time::Unit::event ? *end : in_seconds(*end, source.chosen);
        }
        return names_event(span) ? event_spans(source, span.from, span.to)
                                 : std::vector<Span>{{span.from.value, span.to.value}};
    }

    /// The same, where a moment will not do.
    std::vector<Span> each_with_length(const TimeSpan& span) const {
        std::vector<Span> spans = each(span);
        if (names_event(span) && std::ranges::count(spans, 0.0, &Span::length) > 0) {
            fail("the event '@{0}' is a moment, not a span. Give it an end, or write @{0}:@OTHER",
                 span.from.event);
        }
        return spans;
    }

    double operator()(double number) const { return number; }

    double operator()(Time& time) const {
        const std::vector<double> times = each(time);
        if (times.size() > 1) {
            fail("the event '@{}' happens {} times, first at {:g} and {:g} s. Give the one time "
                 "that you mean",
                 time.event, times.size(), times[0], times[1]);
        }
        return (time = times.front()).value;
    }

    Span operator()(TimeSpan& span) const {
        const std::vector<Span> spans = each_with_length(span);
        if (spans.size() > 1) {
            fail("the event '@{}' marks {} spans, first {:g}:{:g} and {:g}:{:g}. Give the "
                 "one that you mean",
                 span.from.event.empty() ? span.to.event : span.from.event, spans.size(),
                 spans[0].from, spans[0].to, spans[1].from, spans[1].to);
        }
        span = {spans.front().from, spans.front().to};
        return spans.front();
    }

    std::vector<Span> operator()(std::vector<TimeSpan>& given) const {
        std::vector<Span> spans;
        for (const TimeSpan& span : std::exchange(given, {})) {
            for (const Span& found : each(span)) {
                spans.push_back(found);
                given.push_back({found.from, found.to});
            }
        }
        return spans;
    }

    /// Each time that each of them stands for.
    std::vector<Time> every(const std::vector<Time>& given) const {
        std::vector<Time> times;
        for (const Time& time : given) {
            append(times, each(time));
        }
        return times;
    }

    template <class Value>
    Curve operator()(TimeCurve<Value>& curve) const {
        return {(*this)(curve.keys), (*this)(curve.values), curve.easing};
    }

    template <class Item>
    auto operator()(std::optional<Item>& item) const {
        return item ? std::optional((*this)(*item)) : std::nullopt;
    }

    template <class Item>
    auto operator()(std::vector<Item>& items) const {
        return tabulate(items.size(), [&](std::size_t index) { return (*this)(items[index]); });
    }
};

/// For options in output time: its events are where `edits` put them. It refers to the first two.
TimeResolver after_edits(const Rig& rig, const Clip& clip, const Edits& edits) {
    const auto played = [&rig, &clip, edits](const MarkClip& mark) {
        Edits marked = edits;
        std::list<Clip> copies;
        const auto copy = [&](const Clip& source) {
            copies.emplace_back(source).events = mark(source);
            return &copies.back();
        };
        const auto mark_clip = [&](Excerpt& excerpt) {
            excerpt.clip = excerpt.clip != nullptr ? copy(*excerpt.clip) : nullptr;
        };
        mark_clip(marked.blend.second);
        mark_clip(marked.blend.added);
        std::ranges::for_each(marked.blend.then, mark_clip);
        Context unheard; // The bake makes the same notes.
        return in_context(unheard, [&] { return prepare_clip(rig, *copy(clip), marked).clip; });
    };
    return {{clip, played}};
}

int named_node(const Rig& rig, std::string_view flag, std::string_view name) {
    return within(flag, [&] { return find_node(rig, name); });
}

std::optional<Curve> resolve_curve(std::string_view flag, std::optional<CurveSource>& source,
                                   const Quantity& quantity, const TimeResolver& seconds) {
    if (!source) {
        return std::nullopt;
    }
    if (const Path* file = std::get_if<Path>(&*source)) {
        const Curve read = within(flag, [&] { return read_curve_file(*file, quantity); });
        source = TimeCurve<double>{{read.keys.begin(), read.keys.end()}, read.values, read.easing};
    }
    return seconds(std::get<TimeCurve<double>>(*source));
}

/// CLIP or CLIP@A:B, whose frames are that clip's.
Excerpt resolve_excerpt(std::string_view flag, std::string_view text, const Scene& scene) {
    return within(flag, [&] {
        const auto parts = split_clip_range(scene.clips, text);
        Excerpt excerpt{&find_clip(scene.clips, parts.first)};
        if (!parts.second.empty()) {
            TimeSpan range = value::span()(std::string(parts.second));
            excerpt.range = TimeResolver{{*excerpt.clip}}(range);
        }
        return excerpt;
    });
}

Mixing resolve_blend(BlendOptions& blend, const Scene& scene, const TimeResolver& seconds) {
    Mixing mixing{
        .start = seconds(blend.start),
        .duration = seconds(blend.duration),
        .weight = resolve_curve("--weight", blend.weight, weight_quantity, seconds),
        .speed = resolve_curve("--speed", blend.speed, speed_quantity, seconds),
        .align = blend.align.empty() ? no_node : named_node(scene.rig, "--align", blend.align),
        .cross_fades = seconds(blend.cross_fades),
        .add_weight = resolve_curve("--add-weight", blend.add_weight, weight_quantity, seconds)
                          .value_or(constant_curve(1)),
        .add_start = seconds(blend.add_start)};
    const Curve curve = mixing.weight.value_or(mixing.speed.value_or(constant_curve(0)));
    if (blend.ease && is_constant(curve) && is_constant(mixing.add_weight) && blend.then.empty()) {
        fail("--ease has no effect on a weight that never changes. Give it keys, such as 0:0,1:1");
    }
    // The metadata then has the easing that a curve's file gave.
    if (!blend.ease && curve.easing != Easing::linear && blend.then.empty() && blend.add.empty()) {
        blend.ease = curve.easing;
    }
    if (!blend.clip.empty()) {
        mixing.second = resolve_excerpt("--blend", blend.clip, scene);
        if (blend.range && mixing.second.range) {
            fail("--blend-range: '{}' has a range already. Give only one", blend.clip);
        }
        if (blend.range) {
            mixing.second.range = TimeResolver{{*mixing.second.clip}}(blend.range);
        }
    }
    if (!blend.add.empty()) {
        mixing.added = resolve_excerpt("--add", blend.add, scene);
        if (mixing.added.clip->duration == 0) {
            fail("--add: '{}' is a pose, so it never differs from its first frame. Use --blend",
                 blend.add);
        }
    }
    for (const Mask& mask : blend.masks) {
        if (!mixing.masks.emplace(named_node(scene.rig, "--mask", mask.bone), mask.share).second) {
            fail("--mask: '{}' is masked twice. Give each bone one share", mask.bone);
        }
    }
    mixing.then = mapped(blend.then,
                         [&](const auto& name) { return resolve_excerpt("--then", name, scene); });
    return mixing;
}

Edits resolve_motion(MotionOptions& motion, const Scene& scene, const TimeResolver& seconds) {
    Edits edits{motion, seconds(motion.range)};
    if (!motion.root.empty()) {
        edits.root = motion.root == "none" ? no_node : named_node(scene.rig, "--root", motion.root);
    }
    // A mix is not there to ask until its own times are known, so they follow the first clip.
    edits.blend =
        resolve_blend(motion.blend, scene, after_edits(scene.rig, seconds.source.chosen, edits));
    return edits;
}

TrailSetup resolve_trail(TrailOptions& trail, const Rig& rig, const TimeResolver& seconds) {
    TimingOptions& timing = trail.timing;
    TrailSetup setup{.blade = trail.blade,
                     .timing = {.lifetime = seconds(timing.lifetime),
                                .fade_in = seconds(timing.fade_in),
                                .fade_out = seconds(timing.fade_out),
                                .cuts = seconds(timing.cuts),
                                .no_cuts = timing.no_cuts,
                                .min_distance = timing.min_distance},
                     .look = trail.look};
    for (const Window& window : std::exchange(timing.windows, {})) {
        if (const TimeSpan* span = std::get_if<TimeSpan>(&window)) {
            for (const Span& found : seconds.each_with_length(*span)) {
                setup.timing.windows.push_back(found);
                timing.windows.emplace_back(TimeSpan{found.from, found.to});
            }
        } else {
            setup.timing.find_windows = true;
            timing.windows.push_back(window);
        }
    }
    if (!trail.blade.bone.empty()) {
        setup.bones.push_back(named_node(rig, "--bone", trail.blade.bone));
    }
    if (!trail.blade.tip_bone.empty()) {
        setup.bones.push_back(named_node(rig, "--tip-bone", trail.blade.tip_bone));
    }
    return setup;
}

/// From the first bone to the last, which may lie below it or above it.
std::vector<int> chain_bones(const Rig& rig, const std::vector<std::string>& names) {
    const int first = named_node(rig, "--chain", names.at(0));
    const int last = named_node(rig, "--chain", names.at(1));
    const bool downward = is_within(rig, last, first);
    if (first == last || (!downward && !is_within(rig, first, last))) {
        fail("--chain: '{}' is not below '{}'. 'trailbake inspect' shows the tree of bones",
             names[1], names[0]);
    }
    std::vector<int> bones{downward ? last : first};
    while (bones.back() != (downward ? first : last)) {
        bones.push_back(rig.nodes[bones.back()].parent);
    }
    if (downward) {
        std::ranges::reverse(bones);
    }
    return bones;
}

/// Adds the place's bone, if it has one, to `bones`.
rope::Anchor resolve_place(std::string_view flag, const Place& place, const Vec3& offset,
                           const Rig& rig, std::vector<int>& bones) {
    if (const Vec3* point = std::get_if<Vec3>(&place)) {
        return {std::nullopt, *point + offset};
    }
    // BONE@X,Y,Z is a point along the bone's axes.
    const auto& text = std::get<std::string>(place);
    const std::size_t at = text.rfind('@');
    const std::optional<Vec3> along =
        at != text.npos ? to_point(text.substr(at + 1)) : std::nullopt;
    bones.push_back(named_node(rig, flag, along ? text.substr(0, at) : text));
    return {bones.size() - 1,
            (offset + along.value_or(Vec3::Zero())).cwiseQuotient(rest_scale(rig, bones.back()))};
}

rope::Obstacle resolve_collider(std::string_view flag, const Collider& collider, const Rig& rig,
                                std::vector<int>& bones) {
    for (std::size_t reading = 0;; ++reading) {
        const std::array<Place, 2>& ends = collider.ends[reading];
        try {
            return {resolve_place(flag, ends[0], Vec3::Zero(), rig, bones),
                    resolve_place(flag, ends[1], Vec3::Zero(), rig, bones), collider.radius,
                    ends[0] == ends[1]
                        ? "--sphere " + place_text(ends[0])
                        : fmt::format("--capsule {}:{}", place_text(ends[0]), place_text(ends[1]))};
        } catch (const Error&) {
            if (reading + 1 == collider.ends.size()) {
                throw;
            }
        }
    }
}

rope::Rigging resolve_rope(RopeOptions& options, const Rig& rig, const TimeResolver& seconds) {
    rope::Rigging rigging{.windows = seconds(options.windows)};
    std::vector<int>& bones = rigging.bones;
    HangOptions& hang = options.hang;
    rigging.release = seconds(hang.release).value_or(HUGE_VAL);
    rigging.settle = seconds(hang.settle);
    const double* metres = std::get_if<double>(&hang.length);
    rigging.length = metres != nullptr ? constant_curve(*metres)
                                       : seconds(std::get<TimeCurve<double>>(hang.length));
    if (!options.chain.empty()) {
        bones = chain_bones(rig, options.chain);
        rigging.holder = bones.front();
        if (!hang.to_offset.isZero(0)) {
            rigging.to = {bones.size() - 1,
                          hang.to_offset.cwiseQuotient(rest_scale(rig, bones.back()))};
        }
    }
    if (hang.from) {
        rigging.from = resolve_place("--from", *hang.from, hang.from_offset, rig, bones);
        rigging.holder = rigging.from.bone ? bones.back() : no_node;
    }
    if (hang.to) {
        rigging.to = resolve_place("--to", *hang.to, hang.to_offset, rig, bones);
    }
    for (const Collider& sphere : hang.spheres) {
        rigging.colliders.push_back(resolve_collider("--sphere", sphere, rig, bones));
    }
    for (const Collider& capsule : hang.capsules) {
        rigging.colliders.push_back(resolve_collider("--capsule", capsule, rig, bones));
    }
    return rigging;
}

} // namespace

double in_seconds(const Time& time, const Clip& clip) {
    if (time.unit == Time::Unit::event) {
        Time settled = time;
        return TimeResolver{{clip}}(settled);
    }
    return time.unit == Time::Unit::frames ? time.value / clip.frame_rate : time.value;
}

Resolved resolve(const Job& given, const Scene& scene, const Clip& clip) {
    Resolved resolved{given};
    Job& job = resolved.job;
    // A clip that its author set to loop does so when it is played whole and alone.
    job.motion.loop = job.motion.loop || (clip.marked_as_loop && clip.duration > 0 &&
                                          !job.motion.range && !job.motion.blend.mixes());
    resolved.edits = resolve_motion(job.motion, scene, TimeResolver{{clip}});
    const TimeResolver seconds = after_edits(scene.rig, clip, resolved.edits);
    resolved.space = job.space == "world" ? no_node : named_node(scene.rig, "--space", job.space);
    resolved.trail = resolve_trail(job.trail, scene.rig, seconds);
    resolved.rigging = resolve_rope(job.rope, scene.rig, seconds);
    for (const std::string& bone : job.sample.bones) {
        resolved.sample_bones.push_back(named_node(scene.rig, "--bone", bone));
    }
    job.sample.times = seconds.every(job.sample.times);
    resolved.edits.blend.least_duration = largest_of(job.sample.times, &Time::value);
    read_job(job); // Only now can frames be checked against limits, and against seconds.
    return resolved;
}

std::string resolve_body(HangOptions& hang, const Scene& scene) {
    std::vector<int> holders;
    resolve_place("--from", hang.from.value_or(Vec3::Zero()), Vec3::Zero(), scene.rig, holders);
    resolve_place("--to", hang.to.value_or(Vec3::Zero()), Vec3::Zero(), scene.rig, holders);
    std::vector<std::string> flags;
    for (const Collider& capsule :
         within("--collide body", [&] { return rope::fit_body(scene, holders); })) {
        hang.capsules.push_back(capsule);
        flags.push_back(
            format_flag("capsule", fmt::format("{}:{}:{}", place_text(capsule.ends[0][0]),
                                               place_text(capsule.ends[0][1]), capsule.radius)));
    }
    hang.collides_with_body = false;
    return join(flags, " ");
}

} // namespace trailbake
