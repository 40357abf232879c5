#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/frame_rate.h"
#include "trailbake/write/bounds.h"
#include "trailbake/write/fbx/copy.h"
#include "trailbake/write/fbx/effect.h"
#include "trailbake/write/fbx/format.h"
#include "trailbake/write/fbx/marks.h"
#include "trailbake/write/fbx/new_take.h"
#include "trailbake/write/fbx/removal.h"

namespace trailbake::fbx {
namespace {

/// For each clip, the index of the character's take that plays it, or a take to add.
using Casting = std::vector<std::variant<std::size_t, NewTake>>;

/// The hiders of the effects that stay in the file, by their place among its objects.
using OtherEffects = std::map<std::size_t, Hider>;

OtherEffects other_effects(const Document& document, const Places& leaving) {
    OtherEffects hiders;
    for (const std::size_t model : document.models) {
        const double scale = properties_of(document, model).real(marks::hidden);
        if (scale > 0 && !leaving.contains(model)) {
            hiders[model] = {id_of(document, model), scale};
        }
    }
    return hiders;
}

/// Whether the take does more to the joints of an effect that stays than hide them.
bool plays_other_effect(const Document& document, const Take& take, const Places& leaving) {
    const OtherEffects hiders = other_effects(document, leaving);
    return std::ranges::any_of(document.links, [&](const Link& link) {
        return take.curve_nodes.contains(link.source) && !leaving.contains(link.target) &&
               !hiders.contains(link.target) && !effect_of(document, link.target).empty();
    });
}

/// A take that an earlier bake added is used again if its motion is the same. Otherwise it joins
/// `leaving`, the objects that the copy will not have.
Casting cast_clips(const Host& host, const std::vector<OldTake>& takes, Places& leaving) {
    Casting casting;
    for (const Clip* clip : host.clips) {
        if (clip->animation) {
            casting.emplace_back(static_cast<std::size_t>(*clip->animation));
            continue;
        }
        NewTake added = make_take(host.scene, *clip);
        const auto old = std::ranges::find_if(
            takes, [&](const OldTake& other) { return other.take.name == clip->name; });
        if (old != takes.end() && old->motion == added.motion) {
            casting.emplace_back(static_cast<std::size_t>(old - takes.begin()));
            continue;
        }
        if (old != takes.end()) {
            if (old->motion.empty()) {
                fail("the motion is not one of the character's own takes, so --embed adds it as a "
                     "new one, but the name '{}' is taken. Give another with --clip-name",
                     clip->name);
            }
            if (plays_other_effect(*host.scene.fbx, old->take, leaving)) {
                fail("another effect is embedded in the take '{}', which holds a different motion. "
                     "Give this one its own --clip-name, "
                     "or embed both again into the original character",
                     clip->name);
            }
            leaving.insert(old->stack);
        }
        casting.emplace_back(std::move(added));
    }
    return casting;
}

/// The world matrix of each node that the character's own bind poses list.
std::map<Id, Affine> read_bind_poses(const Document& document, const Places& leaving) {
    std::map<Id, Affine> matrices;
    for (std::size_t place = 0; place < document.objects.size(); ++place) {
        if (document.objects[place].subtype != "BindPose" || leaving.contains(place)) {
            continue;
        }
        for_each_child(document.objects[place].record, [&](const Record& node) {
            const Record matrix = child_of(node, "Matrix");
            if (const auto numbers =
                    matrix.name.empty() ? std::vector<double>() : read_reals(matrix);
                numbers.size() == 16) {
                matrices.emplace(values_of(child_of(node, "Node")).integer(0),
                                 Affine(Eigen::Matrix4d(numbers.data())));
            }
        });
    }
    return matrices;
}

/// Our bind pose must list the bone's ancestors, and must not contradict the character's.
Site find_site(const Scene& character, int parent, const Places& leaving) {
    const Document& document = *character.fbx;
    const Rig& rig = character.rig;
    Site site{rig.to_world.inverse(), {}, hidden_scale};
    if (parent == no_node) {
        return site;
    }
    site.hiding_scale = hidden_scale / rest_scale(rig, parent).maxCoeff();
    const std::map<Id, Affine> bound = read_bind_poses(document, leaving);
    Affine above = Affine::Identity();
    for (const int node : make_skeleton(rig, {parent}).nodes) {
        const auto number = static_cast<std::size_t>(rig.nodes[node].number);
        if (number >= document.models.size() || leaving.contains(document.models[number])) {
            fail("the bone belongs to the effect that is being replaced. Give another --name");
        }
        const Id model = id_of(document, document.models[number]);
        above = bound.contains(model) ? bound.at(model) : above * to_matrix(rig.nodes[node].rest);
        site.parents.push_back({model, above});
    }
    return site;
}

Timeline timeline_of(Builder& file, const Document& document, const OldTake& old) {
    const Take& take = old.take;
    constexpr double farthest_start = 0x1p62; // Ticks. Keys after it must still fit in 64 bits.
    if (std::abs(take.ticks.from) > farthest_start) {
        fail("the take '{}' starts too far from time 0. Export the file again", take.name);
    }
    return {take.layers.empty() ? add_layer(file, id_of(document, old.stack))
                                : id_of(document, take.layers.front().object),
            to_integer(take.ticks.from)};
}

/// Keys the effect as shrunk in a take. Without this it freezes in the air when takes switch.
void hide(Builder& file, const Timeline& timeline, const Hider& hider) {
    add_curves(file, timeline, hider.model, scaling, {0}, {Vec3::Constant(hider.scale)});
}

std::vector<std::string> texture_notes(const Document& document) {
    const bool linked = std::ranges::any_of(document.objects, [](const Object& object) {
        return object.record.name == "Video" && child_of(object.record, "Content").name.empty();
    });
    if (!linked) {
        return {};
    }
    return {"the character's textures stay as paths. Keep the copy where they lead to them"};
}

} // namespace

Written embed_in_copy(EffectFile&& effect, const Host& host) {
    const Document& document = *host.scene.fbx;
    const std::vector<OldTake> takes = read_old_takes(document);
    Places leaving = effect_objects(document, effect.name);
    const Casting casting = cast_clips(host, takes, leaving);
    Tree copy = copy_records(document);
    remove_objects(copy, document, leaving);
    Builder file =
        continue_file(std::move(copy), read_frame_rate(document), document.ticks_per_second);

    std::vector<Timeline> timelines;
    std::set<std::size_t> played;
    for (const auto& role : casting) {
        if (const auto* old = std::get_if<std::size_t>(&role)) {
            timelines.push_back(timeline_of(file, document, takes.at(*old)));
            played.insert(*old);
            continue;
        }
        timelines.push_back(add_new_take(file, std::get<NewTake>(role)));
        for (const auto& other : other_effects(document, leaving)) {
            hide(file, timelines.back(), other.second);
        }
    }
    const Site site = find_site(host.scene, effect.baked.parent, leaving);
    const Affine carrier =
        site.to_file.inverse() * (site.parents.empty() ? site.to_file : site.parents.back().matrix);
    add_bounds_triangle(effect.baked, site.parents.empty() ? nullptr : &carrier);
    const std::optional<Hider> hider = add_effect(file, effect, site, timelines);
    for (std::size_t index = 0; hider && index < takes.size(); ++index) {
        // Importers skip a take with no curves, and a key of ours would bring it to life.
        if (!played.contains(index) && !leaving.contains(takes[index].stack) &&
            !takes[index].take.curve_nodes.empty()) {
            hide(file, timeline_of(file, document, takes[index]), *hider);
        }
    }
    return {finish_file(std::move(file)), {}, texture_notes(document)};
}

} // namespace trailbake::fbx
