#include "trailbake/anim/prepare.h"

#include "trailbake/core/text.h"

namespace trailbake {
namespace {

Clip trimmed(const Excerpt& excerpt, const Edits& options) {
    const std::optional<double> rate = resample_rate(*excerpt.clip, options.given.resample);
    const Clip keyed = rate ? resample(*excerpt.clip, *rate,
                                       options.given.resample.mode == Resampling::Mode::cubic)
                            : *excerpt.clip;
    return excerpt.range ? trim_clip(keyed, *excerpt.range) : keyed;
}

/// The edits that each clip has before any mixing. Errors name `flag`.
Clip edited(std::string_view flag, const Excerpt& excerpt, const Edits& options) {
    const Clip part = within(flag, [&] { return trimmed(excerpt, options); });
    const Clip directed = options.given.reverse ? reverse_clip(part) : part;
    const double speed = options.given.time_scale;
    return speed == 1 ? directed : retime_clip(directed, {0, directed.duration}, speed);
}

/// The root motion of a whole clip up to where its excerpt starts to play.
Roots skipped_roots(const Rig& rig, const Excerpt& excerpt, const Edits& options) {
    const Span range = excerpt.range.value_or(Span{0, excerpt.clip->duration});
    const double start = options.given.reverse ? range.to : range.from;
    return start > 0 ? options.roots_of(rig, trimmed({excerpt.clip, Span{0, start}}, options))
                     : Roots{};
}

/// Starts every clip at the place of the first, and with its heading. Otherwise a part from the
/// middle of a take would slide over to its own place as it fades in.
void line_up(const Rig& rig, std::vector<Clip>& clips, const std::vector<Excerpt>& excerpts,
             const Edits& options) {
    std::vector<Roots> skipped(clips.size());
    Roots all;
    for (std::size_t index = 0; index < clips.size(); ++index) {
        skipped[index] = skipped_roots(rig, excerpts[index], options);
        all.insert(skipped[index].begin(), skipped[index].end());
        all.merge(options.roots_of(rig, clips[index]));
    }
    for (const auto& root : all) {
        for (std::size_t index = 1; index < clips.size(); ++index) {
            const Vec3 turn = skipped.front()[root.first].turn - skipped[index][root.first].turn;
            clips[index] = start_with(rig, clips[index], clips.front(), root.first, turn,
                                      options.given.root_axes);
        }
    }
}

Clip repeated(const Rig& rig, const Clip& clip, std::optional<int> cycles, bool loop,
              const Edits& options) {
    if (cycles.value_or(1) == 1 && !loop) {
        return clip;
    }
    if (cycles && clip.duration * *cycles > limits::seconds) {
        fail("--cycles: {} cycles of {:g} s are past the limit of {:g} s. Give fewer", *cycles,
             clip.duration, limits::seconds);
    }
    const Roots roots = options.roots_of(rig, clip);
    return repeat_clip(close_seam(rig, clip, roots), roots, cycles.value_or(1), loop);
}

Layers lay_out_blend(const Rig& rig, const Clip& first, const Excerpt& chosen, Edits options) {
    Mixing& blend = options.blend;
    std::vector<Clip> clips{first, edited("--blend-range", blend.second, options)};
    if (options.blend_wraps() && (chosen.range || blend.second.range || options.given.reverse)) {
        line_up(rig, clips, {chosen, blend.second}, options);
    }
    if (!blend.then.empty()) {
        // Those lengths are the whole sequence's.
        blend.duration.reset();
        blend.least_duration = 0;
    }
    return blend_layers(rig, clips[0], clips[1], options);
}

Layers lay_out_sequence(const Rig& rig, const Clip& first, const Excerpt& chosen,
                        const Edits& options) {
    std::vector<Excerpt> excerpts{chosen};
    append(excerpts, options.blend.then);
    std::vector<Clip> clips{first};
    for (const Excerpt& next : options.blend.then) {
        clips.push_back(edited("--then", next, options));
    }
    line_up(rig, clips, excerpts, options);
    return sequence_layers(rig, clips, options);
}

/// The chosen clip, blended with a second and then followed by others.
Prepared mixed(const Rig& rig, const Excerpt& chosen, const Edits& options) {
    const Mixing& blend = options.blend;
    Prepared prepared{edited("--range", chosen, options)};
    const auto take = [&](const Layers& layers, BlendReport report) {
        prepared = {mix_layers(rig, layers, options.given.blend.rotation), std::move(report)};
        prepared.clip.name = join(prepared.blend.clips, "+");
    };
    std::optional<Layers> opening;
    if (blend.second.clip != nullptr) {
        opening = lay_out_blend(rig, prepared.clip, chosen, options);
        take(*opening, report_layers(*opening));
    }
    if (!blend.then.empty()) {
        const Layers layers = lay_out_sequence(rig, prepared.clip, chosen, options);
        take(layers, opening ? report_layers(*opening, layers) : report_layers(layers));
    }
    return prepared;
}

Clip with_added(const Rig& rig, const Clip& base, const Edits& options) {
    const Mixing& blend = options.blend;
    Layer layer{edited("--add", blend.added, options), {}, steady_clock(blend.add_start)};
    const bool alone = blend.second.clip == nullptr && blend.then.empty();
    const double played =
        base.duration > 0
            ? base.duration
            : blend.add_start + layer.clip.duration * options.given.cycles.value_or(1);
    const double duration = alone ? blend.duration.value_or(played) : played;
    if (blend.add_start >= duration && blend.add_start > 0) {
        fail("--add-start: {:g} s is past the end of the motion, at {:g} s. Give an earlier time",
             blend.add_start, duration);
    }
    if (options.given.loop || options.given.cycles) {
        repeat_until(rig, layer, duration);
    }
    return add_layer(rig, base, layer, trimmed(blend.added, options),
                     curve_weights(options.eased(blend.add_weight)), duration);
}

/// The way that the feet of a blend's clips lead.
Vec3 heading_of_blend(const Rig& rig, const Clip& chosen, const Edits& options) {
    Vec3 sum = Vec3::Zero();
    for (const Excerpt& excerpt : {Excerpt{&chosen, options.range}, options.blend.second}) {
        const Clip clip = edited("", excerpt, options);
        if (!stays_in_place(rig, clip, options.root)) {
            fail("--travel speed: '{}' travels already, by its root. Leave it out", clip.name);
        }
        sum += stride_velocity(rig, options.given.mirror ? mirror_clip(rig, clip) : clip);
    }
    if (sum.norm() < 0.01) {
        fail("--travel speed: no foot pushes along the ground, so there is no way to go. Give a "
             "velocity, such as 0,0,3");
    }
    // A gait's feet toe out by a few degrees, and characters are made to face along an axis.
    constexpr double toe_out = 0.15;
    return Vec3((sum.array().abs() < toe_out * sum.norm()).select(0, sum)).normalized();
}

} // namespace

std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling) {
    using Mode = Resampling::Mode;
    if (resampling.mode == Mode::rate) {
        return resampling.rate;
    }
    const bool keyed = resampling.mode == Mode::file || resampling.mode == Mode::cubic ||
                       (resampling.mode == Mode::automatic && clip.resampled_by_engines);
    return keyed ? std::optional(clip.frame_rate) : std::nullopt;
}

Prepared prepare_clip(const Rig& rig, const Clip& chosen, const Edits& options) {
    Prepared prepared = mixed(rig, {&chosen, options.range}, options);
    Clip& clip = prepared.clip;
    // A blend has spent --cycles on its clips.
    std::optional<int> cycles =
        options.blend.second.clip == nullptr ? options.given.cycles : std::nullopt;
    if (options.blend.added.clip != nullptr) {
        clip = repeated(rig, clip, std::exchange(cycles, std::nullopt), false, options);
        clip = with_added(rig, clip, options);
    }
    clip = repeated(rig, clip, cycles, options.given.loop, options);
    if (options.given.mirror) {
        clip = mirror_clip(rig, clip);
    }
    if (const std::optional<Vec3> velocity = options.given.velocity()) {
        clip = add_travel(rig, clip, *velocity);
    } else if (options.given.travel) {
        clip = add_travel(rig, clip, heading_of_blend(rig, chosen, options),
                          options.eased(*options.blend.speed));
    }
    return prepared;
}

} // namespace trailbake
