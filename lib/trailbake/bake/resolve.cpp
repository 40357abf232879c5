#include "trailbake/bake/resolve.h"

#include "trailbake/anim/curve_file.h"
#include "trailbake/anim/names.h"
#include "trailbake/bake/draft.h"
#include "trailbake/core/fail.h"
#include "trailbake/import/blade.h"
#include "trailbake/rope/points.h"

#include <fmt/ranges.h>

namespace trailbake {
namespace {

/// Turns times into seconds where they stand, and returns them as plain numbers.
struct Settler {
    const Clip& clip;

    double operator()(double number) const { return number; }
    double operator()(Time& time) const { return (time = in_seconds(time, clip)).value; }
    Span operator()(TimeSpan& span) const { return {(*this)(span.from), (*this)(span.to)}; }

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
        std::vector<decltype((*this)(items[0]))> settled(items.size());
        std::transform(items.begin(), items.end(), settled.begin(), *this);
        return settled;
    }
};

int named_node(const Rig& rig, std::string_view flag, std::string_view name) {
    return within(flag, [&] { return find_node(rig, name); });
}

std::optional<Curve> resolve_curve(std::optional<CurveSource>& source, const Quantity& quantity,
                                   const Settler& settle) {
    if (!source) {
        return std::nullopt;
    }
    if (const Path* file = std::get_if<Path>(&*source)) {
        const Curve read = within(fmt::format("--{}", quantity.name),
                                  [&] { return read_curve_file(*file, quantity); });
        source = TimeCurve<double>{{read.keys.begin(), read.keys.end()}, read.values, read.easing};
    }
    return settle(std::get<TimeCurve<double>>(*source));
}

Mixing resolve_blend(BlendOptions& blend, const Scene& scene, const Settler& settle) {
    const auto named_clip = [&](const char* flag, const std::string& name) {
        return within(flag, [&] { return &find_clip(scene.clips, name); });
    };
    Mixing mixing{.start = settle(blend.start),
                  .sync = blend.sync,
                  .duration = settle(blend.duration),
                  .weight = resolve_curve(blend.weight, weight_quantity, settle),
                  .speed = resolve_curve(blend.speed, speed_quantity, settle),
                  .clip_speeds = blend.clip_speeds,
                  .phase_offset = blend.phase_offset,
                  .align =
                      blend.align.empty() ? no_node : named_node(scene.rig, "--align", blend.align),
                  .cross_fades = settle(blend.cross_fades),
                  .ease = blend.ease,
                  .rotation = blend.rotation};
    if (!blend.clip.empty()) {
        mixing.second = named_clip("--blend", blend.clip);
        mixing.range = Settler{*mixing.second}(blend.range);
        const Curve& curve = mixing.weight ? *mixing.weight : *mixing.speed;
        if (blend.ease && is_constant(curve)) {
            fail("--ease has no effect on a weight that never changes. Give it keys, such as "
                 "0:0,1:1");
        }
        // The metadata then has the easing that a curve's file gave.
        if (!blend.ease && curve.easing != Easing::linear) {
            blend.ease = curve.easing;
        }
    }
    for (const Mask& mask : blend.masks) {
        if (!mixing.masks.emplace(named_node(scene.rig, "--mask", mask.bone), mask.share).second) {
            fail("--mask: '{}' is masked twice. Give each bone one share", mask.bone);
        }
    }
    for (const std::string& name : blend.then) {
        mixing.then.push_back(named_clip("--then", name));
    }
    return mixing;
}

Edits resolve_motion(MotionOptions& motion, const Scene& scene, const Settler& settle) {
    Edits edits{motion.resample, settle(motion.range), motion.time_scale, motion.cycles,
                motion.loop};
    if (!motion.root.empty()) {
        edits.root = motion.root == "none" ? no_node : named_node(scene.rig, "--root", motion.root);
    }
    edits.blend = resolve_blend(motion.blend, scene, settle);
    return edits;
}

TrailSetup resolve_trail(TrailOptions& trail, const Rig& rig, const Settler& settle) {
    TimingOptions& timing = trail.timing;
    TrailSetup setup{.blade = trail.blade,
                     .timing = {.lifetime = settle(timing.lifetime),
                                .fade_in = settle(timing.fade_in),
                                .fade_out = settle(timing.fade_out),
                                .cuts = settle(timing.cuts),
                                .no_cuts = timing.no_cuts,
                                .min_distance = timing.min_distance},
                     .look = trail.look};
    for (Window& window : timing.windows) {
        if (TimeSpan* span = std::get_if<TimeSpan>(&window)) {
            setup.timing.windows.push_back(settle(*span));
        } else {
            setup.timing.find_windows = true;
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
    const int first = find_node(rig, names.at(0));
    const int last = find_node(rig, names.at(1));
    const bool downward = is_within(rig, last, first);
    if (first == last || (!downward && !is_within(rig, first, last))) {
        fail("'{}' is not below '{}'. 'trailbake inspect' shows the tree of bones", names[1],
             names[0]);
    }
    std::vector<int> bones{downward ? last : first};
    while (bones.back() != (downward ? first : last)) {
        bones.push_back(rig.nodes[bones.back()].parent);
    }
    if (downward) {
        std::reverse(bones.begin(), bones.end());
    }
    return bones;
}

/// Adds the place's bone, if it has one, to `bones`.
rope::Anchor resolve_place(const Place& place, const Vec3& offset, const Rig& rig,
                           std::vector<int>& bones) {
    if (const Vec3* point = std::get_if<Vec3>(&place)) {
        return {std::nullopt, *point + offset};
    }
    bones.push_back(find_node(rig, std::get<std::string>(place)));
    return {bones.size() - 1, offset.cwiseQuotient(rest_scale(rig, bones.back()))};
}

rope::Obstacle resolve_collider(const Collider& collider, const Rig& rig, std::vector<int>& bones) {
    for (std::size_t reading = 0;; ++reading) {
        const std::array<Place, 2>& ends = collider.ends[reading];
        try {
            return {resolve_place(ends[0], Vec3::Zero(), rig, bones),
                    resolve_place(ends[1], Vec3::Zero(), rig, bones), collider.radius,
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

rope::Rigging resolve_rope(RopeOptions& options, const Rig& rig, const Settler& settle) {
    rope::Rigging rigging{.windows = settle(options.windows)};
    std::vector<int>& bones = rigging.bones;
    HangOptions& hang = options.hang;
    const double* metres = std::get_if<double>(&hang.length);
    rigging.length = metres != nullptr ? constant_curve(*metres)
                                       : settle(std::get<TimeCurve<double>>(hang.length));
    if (!options.chain.empty()) {
        bones = within("--chain", [&] { return chain_bones(rig, options.chain); });
        rigging.holder = rig.nodes[std::min(bones.front(), bones.back())].parent;
        if (!hang.to_offset.isZero(0)) {
            rigging.to = {bones.size() - 1,
                          hang.to_offset.cwiseQuotient(rest_scale(rig, bones.back()))};
        }
    }
    if (hang.from) {
        rigging.from = within(
            "--from", [&] { return resolve_place(*hang.from, hang.from_offset, rig, bones); });
        rigging.holder = rigging.from.bone ? bones.back() : no_node;
    }
    if (hang.to) {
        rigging.to =
            within("--to", [&] { return resolve_place(*hang.to, hang.to_offset, rig, bones); });
    }
    for (const auto* colliders : {&hang.spheres, &hang.capsules}) {
        for (const Collider& collider : *colliders) {
            rigging.colliders.push_back(
                within(colliders == &hang.spheres ? "--sphere" : "--capsule",
                       [&] { return resolve_collider(collider, rig, bones); }));
        }
    }
    return rigging;
}

} // namespace

double in_seconds(const Time& time, const Clip& clip) {
    return time.unit == Time::Unit::frames ? time.value / clip.frame_rate : time.value;
}

Resolved resolve(const Job& given, const Scene& scene, const Clip& clip) {
    Resolved resolved{given};
    Job& job = resolved.job;
    const Settler settle{clip};
    resolved.edits = resolve_motion(job.motion, scene, settle);
    resolved.space = job.space == "world" ? no_node : named_node(scene.rig, "--space", job.space);
    resolved.trail = resolve_trail(job.trail, scene.rig, settle);
    resolved.rigging = resolve_rope(job.rope, scene.rig, settle);
    for (const std::string& bone : job.sample.bones) {
        resolved.sample_bones.push_back(named_node(scene.rig, "--bone", bone));
    }
    resolved.sample_times = settle(job.sample.times);
    for (const double time : resolved.sample_times) {
        resolved.edits.blend.least_duration = std::max(resolved.edits.blend.least_duration, time);
    }
    read_job(job); // Only now can frames be checked against limits, and against seconds.
    return resolved;
}

std::string resolve_blade(BladeOptions& blade, const Scene& scene) {
    const FoundBlade found = within("--blade", [&] { return find_blade(scene, blade.mesh); });
    blade.bone = node_address(scene.rig, found.bone);
    blade.base = found.base;
    blade.tip = found.tip;
    return fmt::format("--bone '{}' --base {} --tip {}", blade.bone, fmt::join(found.base, ","),
                       fmt::join(found.tip, ","));
}

} // namespace trailbake
