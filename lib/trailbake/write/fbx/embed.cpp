#include "trailbake/core/context.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/take.h"
#include "trailbake/write/bounds.h"
#include "trailbake/write/embedding.h"
#include "trailbake/write/fbx/copy.h"
#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

/// The world matrix of each node that the character's own bind poses list.
std::map<Id, Affine> read_bind_poses(const Document& document, const Places& leaving) {
    std::map<Id, Affine> matrices;
    for (const std::size_t place : objects_of(document, "Pose")) {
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
        if (leaving.contains(document.models[number])) {
            fail("the bone belongs to the effect that is being replaced. Give another --name");
        }
        const Id model = id_of(document, document.models[number]);
        above = bound.contains(model) ? bound.at(model) : above * to_matrix(rig.nodes[node].rest);
        site.parents.push_back({model, above});
    }
    return site;
}

Timeline timeline_of(Builder& file, const Document& document, const Take& take, std::size_t stack) {
    constexpr double farthest_start = 0x1p62; // Ticks. Keys after it must still fit in 64 bits.
    if (std::abs(take.ticks.from) > farthest_start) {
        fail("the take '{}' starts too far from time 0. Export the file again", take.name);
    }
    return {take.layers.empty() ? add_layer(file, id_of(document, stack))
                                : id_of(document, take.layers.front().object),
            to_integer(take.ticks.from)};
}

/// Keys the effect as shrunk in a take. Without this it freezes in the air when takes switch.
void hide(Builder& file, const Timeline& timeline, const Hider& hider) {
    add_curves(file, timeline, hider.model, scaling, {0}, {Vec3::Constant(hider.scale)});
}

Bytes embed_effects(Embedding& embedding) {
    const Document& document = *embedding.scene.fbx;
    const std::vector<Take> takes = read_takes(document);
    const std::vector<std::size_t> stacks = objects_of(document, "AnimationStack");
    Places leaving;
    for (const EffectFile& effect : embedding.effects) {
        leaving.merge(effect_objects(document, effect.name));
    }
    for (const AddedClip& added : embedding.added) {
        if (added.replaces) {
            leaving.insert(stacks[*added.replaces]);
        }
    }
    Tree copy = copy_records(document);
    remove_objects(copy, document, leaving);
    Builder file =
        continue_file(std::move(copy), read_frame_rate(document), document.ticks_per_second);

    // The file's own takes come first, and each gets its timeline when it is first needed.
    std::vector<std::optional<Timeline>> timelines(takes.size());
    const auto timeline = [&](std::size_t take) {
        return timelines[take] ? *timelines[take]
                               : timelines[take].emplace(
                                     timeline_of(file, document, takes[take], stacks[take]));
    };
    for (const AddedClip& added : embedding.added) {
        timelines.emplace_back(add_new_take(file, embedding.scene, added.source.clip));
        for (const std::size_t model : document.models) {
            const double scale = properties_of(document, model).real(marks::hidden);
            if (scale > 0 && !leaving.contains(model)) {
                hide(file, timeline(timelines.size() - 1), {id_of(document, model), scale});
            }
        }
    }
    for (std::size_t index = 0; index < embedding.effects.size(); ++index) {
        EffectFile& effect = embedding.effects[index];
        std::vector<Timeline> own;
        std::set<std::size_t> played;
        for (const ClipSlot& slot : embedding.slots[index]) {
            own.push_back(
                timeline(*played.insert(slot.index + (slot.is_added ? takes.size() : 0)).first));
        }
        const Site site = find_site(embedding.scene, effect.baked.parent, leaving);
        const Affine carrier = site.to_file.inverse() *
                               (site.parents.empty() ? site.to_file : site.parents.back().matrix);
        add_bounds_triangle(effect.baked, site.parents.empty() ? nullptr : &carrier);
        const std::optional<Hider> hider = add_effect(file, effect, site, own);
        for (std::size_t take = 0; hider && take < timelines.size(); ++take) {
            // Importers skip a take with no curves, and a key of ours would bring it to life.
            const bool is_gone = take < takes.size() && (leaving.contains(stacks[take]) ||
                                                         takes[take].curve_nodes.empty());
            if (!played.contains(take) && !is_gone) {
                hide(file, timeline(take), *hider);
            }
        }
    }
    if (std::ranges::any_of(document.objects, [](const Object& object) {
            return object.record.name == "Video" && child_of(object.record, "Content").name.empty();
        })) {
        note("the character's textures stay as paths. Keep the copy where they lead to them");
    }
    return finish_file(std::move(file));
}

} // namespace
} // namespace trailbake::fbx

namespace trailbake {

std::vector<StoredClip> stored_clips(const fbx::Document& document) {
    // Another take keys only the joint that hides an effect.
    std::map<std::size_t, std::string> moved;
    for (const std::size_t model : document.models) {
        const fbx::Properties properties = properties_of(document, model);
        if (properties.own.contains(fbx::marks::effect) &&
            !properties.own.contains(fbx::marks::hidden)) {
            for (const fbx::Link& link : links_to(document, model, "AnimationCurveNode")) {
                moved[link.source] = properties.text(fbx::marks::effect);
            }
        }
    }
    std::vector<StoredClip> clips;
    for (const std::size_t stack : objects_of(document, "AnimationStack")) {
        clips.push_back({name_of(document.objects[stack]),
                         properties_of(document, stack).own.contains(fbx::marks::motion)});
        for (const fbx::Link& layer : links_to(document, stack, "AnimationLayer")) {
            for (const fbx::Link& node : links_to(document, layer.source, "AnimationCurveNode")) {
                if (moved.contains(node.source)) {
                    clips.back().effects.insert(moved.at(node.source));
                }
            }
        }
    }
    return clips;
}

Bytes embed_in_fbx(Embedding&& embedding) {
    return fbx::embed_effects(embedding);
}

} // namespace trailbake
