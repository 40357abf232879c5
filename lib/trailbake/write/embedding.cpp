#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/playback/keys.h"
#include "trailbake/write/formats.h"

namespace trailbake {
namespace {

std::vector<StoredClip> stored_in(const Scene& scene) {
    return scene.gltf ? reading_gltf([&] { return stored_clips(*scene.gltf); })
                      : stored_clips(*scene.fbx);
}

const Clip* find_stored(const Scene& scene, std::size_t animation) {
    const auto found =
        std::ranges::find(scene.stored, static_cast<int>(animation), &Clip::animation);
    return found != scene.stored.end() ? &*found : nullptr;
}

/// Whether on each frame of `clip`, each node of the character is within `tolerance` metres of
/// where `other` has it, up to a metre from the node.
bool is_same_motion(const Rig& rig, const Clip& clip, const Clip& other, double tolerance) {
    if (std::abs(clip.duration - other.duration) > 0.01 / clip.frame_rate) {
        return false;
    }
    const std::vector<double> times = time_grid({0, clip.duration}, clip.frame_rate);
    for (int node = 0; node < std::ssize(rig.nodes); ++node) {
        if (rig.nodes[node].of_effect) {
            continue;
        }
        const std::array tracks{track_or_rest(rig, clip, node), track_or_rest(rig, other, node)};
        const double unit = rest_scale(rig, rig.nodes[node].parent).maxCoeff();
        const auto differs = [&](double time) {
            const std::array poses{tracks[0].at(time), tracks[1].at(time)};
            return distance(poses[0].translation, poses[1].translation) * unit > tolerance ||
                   poses[0].rotation.angularDistance(poses[1].rotation) > tolerance ||
                   distance(poses[0].scale, poses[1].scale) > tolerance * poses[0].scale.norm();
        };
        if (std::ranges::any_of(times, differs)) {
            return false;
        }
    }
    return true;
}

/// For two keyings of one motion, whatever tolerance each had.
constexpr double keying_tolerance = 0.01;

[[noreturn]] void refuse_shared_clip(const Clip& clip) {
    fail("another effect is embedded in the clip '{}', which holds a different motion. Give this "
         "one its own --clip-name, or embed both again into the original character",
         clip.name);
}

ClipSlot find_slot(Embedding& embedding, const std::vector<StoredClip>& stored,
                   const HostClip& host) {
    const Clip& clip = host.clip;
    const Rig& rig = embedding.scene.rig;
    if (clip.animation) {
        return *clip.animation;
    }
    const auto twin = std::ranges::find(embedding.added, clip.name, &AddedClip::name);
    if (twin != embedding.added.end()) {
        const Clip& added = twin->source.clip;
        if (!(clip.borrowed && added.borrowed) &&
            !is_same_motion(rig, clip, added, keying_tolerance)) {
            refuse_shared_clip(clip);
        }
        return stored.size() + (twin - embedding.added.begin());
    }
    const auto old = std::ranges::find(stored, clip.name, &StoredClip::name);
    const auto number = static_cast<std::size_t>(old - stored.begin());
    if (old != stored.end() && !old->is_added) {
        fail("the motion is not one of the character's own clips, so --embed adds it as a new one, "
             "but the name '{}' is taken. Give another with --clip-name",
             clip.name);
    }
    const auto stays = [&](const std::string& effect) {
        return !contains(embedding.effects, effect, &EffectFile::name);
    };
    if (old != stored.end() && std::ranges::any_of(old->effects, stays)) {
        const Clip* earlier = find_stored(embedding.scene, number);
        if (earlier == nullptr ||
            !is_same_motion(rig, clip, *earlier, keying_tolerance + host.tolerance)) {
            refuse_shared_clip(clip);
        }
        return number;
    }
    embedding.added.push_back({host, old != stored.end() ? std::optional(number) : std::nullopt});
    return stored.size() + embedding.added.size() - 1;
}

/// One animation for a whole take, from those of its slices, in order. It is hidden between them.
Animation spliced(const EffectFile& effect, const std::vector<std::size_t>& slices,
                  const Clip& take, const Rig& rig) {
    const Baked& baked = effect.baked;
    const double frame = 1 / take.frame_rate;
    const auto span_of = [&](std::size_t slice) {
        const Clip& clip = effect.clips[slice].clip;
        return Span{clip.start - take.start, clip.start - take.start + clip.duration};
    };
    for (std::size_t place = 1; place < slices.size(); ++place) {
        const Clip& earlier = effect.clips[slices[place - 1]].clip;
        const Clip& later = effect.clips[slices[place]].clip;
        const double shared = span_of(slices[place - 1]).to - span_of(slices[place]).from;
        if (shared > (earlier.loop || later.loop ? -frame / 2 : frame / 2)) {
            fail("'{}' and '{}' share frames of the take '{}', which can hold one effect there. "
                 "Bake one of them with --clip-name, which gives it a take of its own",
                 earlier.name, later.name, take.name);
        }
    }
    const double unit = baked.parent == no_node ? 1 : rest_scale(rig, baked.parent).maxCoeff();
    Animation whole{.name = take.name, .duration = take.duration, .rate = take.frame_rate};
    for (std::size_t joint = 0; joint < baked.joints.size(); ++joint) {
        JointKeys keys;
        for (const double time : time_grid({0, take.duration}, take.frame_rate)) {
            const auto next =
                std::ranges::upper_bound(slices, time + step_margin, {},
                                         [&](std::size_t slice) { return span_of(slice).from; });
            const std::size_t slice = next == slices.begin() ? *next : next[-1];
            const Span span = span_of(slice);
            Transform pose = decode_joint(baked.animations[slice], joint, narrow(time - span.from));
            if (hides_effect(baked, joint) &&
                (time < span.from - step_margin || time > span.to + step_margin)) {
                pose.scale.setConstant(hidden_scale / unit);
            }
            keys.push_back({narrow(time), pose});
        }
        add_track(whole, without_holds(keys));
    }
    return whole;
}

/// An engine cuts the slices of a .meta from their takes, so that is where the effect must play.
void splice_slices(Embedding& embedding, std::size_t which) {
    EffectFile& effect = embedding.effects[which];
    std::vector<Animation> animations;
    std::vector<ClipSlot> slots;
    std::map<const Clip*, std::vector<std::size_t>> by_take;
    for (std::size_t index = 0; index < effect.baked.animations.size(); ++index) {
        const Clip& clip = effect.clips[index].clip;
        const Clip* take = clip.animation ? find_stored(embedding.scene, *clip.animation) : nullptr;
        if (take != nullptr &&
            (clip.name != take->name || clip.duration < take->duration - step_margin)) {
            by_take[take].push_back(index);
            embedding.slices += fmt::format("; '{}' is in the take '{}' from frame {:g}", clip.name,
                                            take->name, clip.start * take->frame_rate);
        } else {
            animations.push_back(std::move(effect.baked.animations[index]));
            slots.push_back(embedding.slots[which][index]);
        }
    }
    for (auto& entry : by_take) {
        const auto number = static_cast<std::size_t>(*entry.first->animation);
        if (effect.baked.playback != Playback::skinned || contains(slots, number)) {
            fail("a slice of the take '{}' can hold only a skin, and not beside one of the whole "
                 "take. Bake it with --clip-name, which gives it a take of its own",
                 entry.first->name);
        }
        std::ranges::sort(entry.second, {},
                          [&](std::size_t slice) { return effect.clips[slice].clip.start; });
        animations.push_back(spliced(effect, entry.second, *entry.first, embedding.scene.rig));
        slots.push_back(number);
    }
    effect.baked.animations = std::move(animations);
    embedding.slots[which] = std::move(slots);
}

} // namespace

void place_in_copy(Clip& clip, const std::string& name, const Scene& scene, double tolerance) {
    if (!name.empty() && name != clip.name) {
        clip = as_edited(clip);
        clip.name = name;
    } else if (name.empty() && clip.mirrored_on_import) {
        fail("Unity mirrors this clip as it imports it, which would part the effect from its bone. "
             "Give it a take of its own with --clip-name, or leave out --embed");
    }
    if (clip.animation) {
        return;
    }
    const std::vector<StoredClip> stored = stored_in(scene);
    const auto old = std::ranges::find(stored, clip.name, &StoredClip::name);
    if (old != stored.end() && old->is_added) {
        return;
    }
    bool is_taken = old != stored.end();
    for (const std::vector<Clip>* clips : {&scene.clips, &scene.stored}) {
        const auto other = std::ranges::find(*clips, clip.name, &Clip::name);
        if (other != clips->end() && other->animation &&
            is_same_motion(scene.rig, clip, *other, tolerance)) {
            std::tie(clip.animation, clip.start) = std::tie(other->animation, other->start);
            return;
        }
        is_taken = is_taken || (other != clips->end() && !clip.borrowed);
    }
    clip.name += is_taken && name.empty() ? "_edited" : "";
}

std::optional<Clip> keyed_for_copy(const Clip& clip, const Scene& scene, const KeyRate& key_rate) {
    if (!scene.fbx) {
        const std::optional<double> rate = key_rate.in_clip(clip.frame_rate);
        return rate && !clip.animation ? std::optional(key_on_frames(clip, *rate)) : std::nullopt;
    }
    const double rate = fbx::read_frame_rate(*scene.fbx);
    if (const double wanted = key_rate.in_clip(rate).value_or(rate);
        std::abs(wanted - rate) > 1e-9) {
        fail("--key-rate {:g}: the character states {:g} frames a second, and engines read no keys "
             "between those. Export it at {:g}, or leave out --key-rate or --embed",
             wanted, rate, wanted);
    }
    // Unreal skips a take that does not end on a frame.
    return clip.animation ? std::nullopt
                          : std::optional(key_on_frames(on_whole_frames(clip, rate), rate));
}

Embedding plan_embedding(std::vector<EffectFile> effects, const Scene& scene) {
    const std::vector<StoredClip> stored = stored_in(scene);
    Embedding embedding{scene, std::move(effects)};
    for (const EffectFile& effect : embedding.effects) {
        const std::vector<std::string> earlier = names_of(filtered(
            stored, [&](const StoredClip& clip) { return clip.effects.contains(effect.name); }));
        if (!earlier.empty()) {
            note("replaces the effect '{}', which played in {}. To keep both, give another --name",
                 effect.name, join(earlier));
        }
        embedding.slots.push_back(mapped(effect.clips, [&](const HostClip& host) {
            return find_slot(embedding, stored, host);
        }));
        splice_slices(embedding, embedding.slots.size() - 1);
    }
    // The copy is the whole character, so it also has the clips that no effect plays in.
    const EffectFile& first = embedding.effects.front();
    const HostClip usual = first.clips.empty() ? HostClip() : first.clips.front();
    for (Clip clip : scene.clips) {
        if (clip.borrowed) {
            within(fmt::format("clip '{}'", clip.name), [&] {
                place_in_copy(clip, "", scene, usual.tolerance);
                if (!contains(embedding.added, clip.name, &AddedClip::name)) {
                    find_slot(embedding, stored,
                              {keyed_for_copy(clip, scene, usual.key_rate).value_or(clip),
                               {},
                               usual.tolerance,
                               usual.key_rate});
                }
            });
        }
    }
    if (first.name.empty()) {
        embedding.effects.clear();
    }
    return embedding;
}

std::string describe_embedding(const Embedding& embedding) {
    const auto names = mapped(
        embedding.added, [](const auto& added) { return fmt::format("{:.60}", added.name()); });
    return embedding.slices +
           (names.empty()
                ? ""
                : fmt::format("; new clip{}: {}", names.size() > 1 ? "s" : "", join(names)));
}

} // namespace trailbake
