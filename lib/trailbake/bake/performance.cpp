#include "trailbake/bake/performance.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/kinds.h"
#include "trailbake/core/context.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {
namespace {

/// An edit can turn the motion between two frames, where keys on frames cannot follow. So a new
/// clip of a copy is keyed first, and so is a trim or a mix that an effect's own skin is to follow,
/// and any clip if that skin's format holds nothing between frames.
std::optional<Clip> keyed_for_output(const Job& job, const Scene& scene, const Clip& clip) {
    const PlaybackOptions& playback = job.playback;
    if (playback.embed) {
        return keyed_for_copy(clip, scene, playback.key_rate);
    }
    const std::optional<double> rate = playback.key_rate.in_clip(clip.frame_rate);
    const bool is_skinned = kind_row(job.kind).prepare != nullptr &&
                            effect_format(job.output).holds(Playback::skinned) &&
                            playback.form.value_or(Playback::skinned) == Playback::skinned;
    if (!rate || !is_skinned || clip.duration == 0) {
        return std::nullopt;
    }
    if (effect_format(job.output).keys_on_frames && playback.key_rate == KeyRate()) {
        const double standard = standard_rate(*rate);
        return key_on_frames(clip.loop ? on_whole_frames(clip, standard) : clip, standard);
    }
    return job.motion.range || job.motion.blend.mixes() ? std::optional(key_on_frames(clip, *rate))
                                                        : std::nullopt;
}

/// A trail in its own file may be played beside a character that has the motion as it was.
void note_keying(const Rig& rig, int bone, const Clip& exact, const Clip& keyed) {
    const std::array motions{make_motion(rig, exact, {bone}), make_motion(rig, keyed, {bone})};
    double worst = 0;
    for (const double time : time_grid({0, exact.duration}, 2 * keyed.frame_rate)) {
        const Affine miss(motions[0].at(time)[0].matrix() - motions[1].at(time)[0].matrix());
        worst =
            std::max(worst, miss.translation().norm() +
                                axis_lengths(miss).cwiseQuotient(rest_scale(rig, bone)).maxCoeff());
    }
    constexpr double visible = 0.05; // Metres, at a metre from the bone.
    if (worst > visible) {
        note("{}: the trail follows this motion as keyed on its frames, which is up to {:.0f} cm "
             "from the edit between them. To follow the edit itself, give --key-rate adaptive",
             keyed.name, worst * 100);
    }
}

/// A weapon stays in its hand, so in a mirrored clip it makes the other hand's motion.
void note_other_side(const Rig& rig, int bone) {
    const std::vector<int> partners = find_partners(rig);
    int paired = bone;
    while (paired != no_node && partners[paired] == no_node) {
        paired = rig.nodes[paired].parent;
    }
    if (paired != no_node && partners[paired] != paired) {
        note("--mirror gives '{0}' the motion of '{1}'. To see the motion of '{0}' mirrored, put "
             "the blade on {2}",
             rig.nodes[paired].name, rig.nodes[partners[paired]].name,
             format_flag("bone", node_address(rig, partners[paired])));
    }
}

/// How likely each part of the motion is to be an attack, by the name of the clip that leads there.
/// The name of a clip's file counts only if the clip's own gives no hint.
std::vector<Expectation> expect_attacks(const Performed& made) {
    const double prior = attack_prior(made.sources);
    std::vector<Expectation> parts{
        {{0, HUGE_VAL}, prior != 0 ? prior : attack_prior(made.chosen->aliases)}};
    std::ptrdiff_t leader = -1;
    for (const BlendReport::Key& key : made.blend.keys) {
        const std::ptrdiff_t heaviest = std::ranges::max_element(key.weights) - key.weights.begin();
        if (!made.options.job.motion.blend.then.empty() &&
            std::exchange(leader, heaviest) != heaviest) {
            parts.back().span.to = parts.size() > 1 ? key.time : HUGE_VAL;
            parts.push_back({{key.time, HUGE_VAL}, attack_prior({&made.sources[heaviest], 1})});
        }
    }
    return parts;
}

Performed perform_clip(Resolved options, const Scene& scene, const Clip& chosen) {
    if (&chosen == &flight_clip()) {
        options.trail.flight = options.edits.given.velocity();
        options.edits.given.travel.reset();
    }
    Prepared prepared = prepare_clip(scene.rig, chosen, options.edits);
    Performed made{std::move(options), std::move(prepared.clip), {}, std::move(prepared.blend)};
    made.sources = made.blend.clips.empty() ? std::vector{chosen.name} : made.blend.clips;
    made.chosen = &chosen;
    made.options.trail.expectations = expect_attacks(made);
    const Job& job = made.options.job;
    Clip& clip = made.clip;
    if (job.sample.times.empty() || job.smooth.spline) {
        check_clip_length(clip);
    }
    if (kind_row(job.kind).poses == KindRow::Poses::never && clip.duration == 0) {
        fail("'{}' mixes only poses, so it has no length. Add --duration", clip.name);
    }
    if (job.playback.embed) {
        place_in_copy(clip, job.clip_name, scene, job.smooth.tolerance);
    } else if (!job.clip_name.empty()) {
        clip.name = job.clip_name;
    }
    if (std::optional<Clip> keyed = keyed_for_output(job, scene, clip)) {
        if (!job.playback.embed && job.kind == Kind::trail) {
            note_keying(scene.rig, made.options.trail.bones.front(), clip, *keyed);
        }
        made.unkeyed = std::exchange(clip, std::move(*keyed));
    }
    return made;
}

/// Whether the user chose the clip by its name, or as the only one, and not by a glob.
bool is_chosen_by_name(const Clip& clip, const std::vector<std::string>& chosen_by,
                       const Scene& scene) {
    return chosen_by.empty() || std::ranges::any_of(chosen_by, [&](const std::string& name) {
               return name == clip.name ||
                      (!is_glob(name) && &find_clip(scene.clips, name) == &clip);
           });
}

/// Empty if the clip lacks an event, and may be passed over for that.
std::optional<Resolved> resolve_marked(const Job& job, const Scene& scene, const Clip& clip,
                                       bool is_named) {
    try {
        return resolve(job, scene, clip);
    } catch (const MissingEvent& missing) {
        std::set<std::string> known;
        for (const Clip& each : scene.clips) {
            std::ranges::copy(names_of(each.events), std::inserter(known, known.end()));
        }
        if (!known.empty() && !known.contains(missing.name)) {
            fail("there is no event '@{}' in any clip. The events are {}", missing.name,
                 nearest_names(missing.name, std::vector(known.begin(), known.end()), 20));
        }
        if (known.empty() || is_named) {
            throw;
        }
        note("{}: has no event '@{}', so it gets no {}", clip.name, missing.name,
             kind_row(job.kind).name);
        return std::nullopt;
    }
}

} // namespace

const Clip& flight_clip() {
    static const Clip clip{
        .name = "Flight", .duration = 1, .track = rest_clip().track, .marked_as_loop = true};
    return clip;
}

Performance perform(const Job& job, const Casting& casting, const Scene& scene) {
    Performance performance{scene.rig};
    if (casting.clips.empty()) {
        performance.common = resolve(job, scene, rest_clip());
    }
    for (const Clip* chosen : casting.clips) {
        const Clip& clip = *chosen;
        within(fmt::format("clip '{}'", clip.name), [&] {
            const Job& own = casting.clip_jobs.empty() ? job : casting.clip_jobs.at(chosen);
            const bool is_named = is_chosen_by_name(clip, casting.chosen_by, scene);
            std::optional<Resolved> options = resolve_marked(own, scene, clip, is_named);
            if (!options) {
                return;
            }
            options->trail.is_named = is_named;
            options->trail.in_pack = casting.in_pack;
            if (performance.clips.empty()) {
                try {
                    performance.common = &own == &job ? *options : resolve(job, scene, clip);
                } catch (const MissingEvent&) {
                    performance.common = *options; // Only its override fits the first clip.
                }
            }
            performance.clips.push_back(perform_clip(std::move(*options), scene, clip));
        });
    }
    if (const std::vector<int>& bones = performance.common.trail.bones;
        job.motion.mirror && !bones.empty() && !job.trail.blade.mesh.empty()) {
        note_other_side(scene.rig, bones.front());
    }
    return performance;
}

} // namespace trailbake
