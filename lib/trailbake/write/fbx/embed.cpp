#include "trailbake/core/context.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/take.h"
#include "trailbake/import/parts.h"
#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

/// Places in a document's `objects`.
using Places = std::set<std::size_t>;

/// Connections lead from a part to what it serves: a texture to its material, a curve to its node.
void add_orphans(Places& places, const Document& document) {
    std::vector<std::size_t> uses(document.objects.size());
    for (const Link& link : document.links) {
        ++uses[link.source];
    }
    std::vector<std::size_t> waiting(places.begin(), places.end());
    while (!waiting.empty()) {
        const std::size_t target = waiting.back();
        waiting.pop_back();
        auto link = std::ranges::lower_bound(document.links, target, {}, &Link::target);
        for (; link != document.links.end() && link->target == target; ++link) {
            const Object& source = document.objects[link->source];
            if (source.record.name == "Model") {
                if (document.objects[target].record.name == "Model" &&
                    !places.contains(link->source)) {
                    fail("'{}' hangs from the effect that is being replaced. Give another --name",
                         name_of(source));
                }
                continue;
            }
            // A curve node needs both its layer and the node that it moves.
            const bool orphan =
                --uses[link->source] == 0 || source.record.name == "AnimationCurveNode";
            if (orphan && places.insert(link->source).second) {
                waiting.push_back(link->source);
            }
        }
    }
}

/// A tool that has saved the file since may have put our joints in a pose of its own.
void remove_from_pose(Element& pose, const std::set<Id>& ids) {
    const auto removed = [&](const Element& record) {
        return std::ranges::any_of(record.children, [&](const Element& child) {
            return child.name == "Node" && ids.contains(values_in(child).integer(0));
        });
    };
    if (std::erase_if(pose.children, removed) > 0) {
        const auto left = std::ranges::count(pose.children, "PoseNode", &Element::name);
        child_named(pose, "NbPoseNodes") = element("NbPoseNodes", static_cast<int>(left));
    }
}

/// The nodes and bind poses of the effects that are replaced, and the takes that are.
Places replaced_objects(const Embedding& embedding, const std::vector<Take>& takes) {
    const Document& document = *embedding.scene.fbx;
    Places places;
    for (std::size_t place = 0; place < document.objects.size(); ++place) {
        const Object& object = document.objects[place];
        const auto owns = [&](const EffectFile& effect) {
            return (object.record.name == "Model" && effect_of(document, place) == effect.name) ||
                   (object.record.name == "Pose" && name_of(object) == bind_pose_name(effect.name));
        };
        if (std::ranges::any_of(embedding.effects, owns)) {
            places.insert(place);
        }
    }
    for (const AddedClip& added : embedding.added) {
        if (added.replaces) {
            places.insert(takes[*added.replaces].object);
        }
    }
    return places;
}

/// Takes these objects out of a fresh copy of the document, with all that serves only them and
/// every mention of them. Throws if another node hangs from one.
void remove_objects(Builder& copy, const Document& document, Places places) {
    add_orphans(places, document);
    std::set<Id> ids;
    for (const std::size_t place : places) {
        const Object& object = document.objects[place];
        ids.insert(object.id);
        if (object.record.name == "AnimationStack") {
            std::erase_if(child_named(copy.root, "Takes").children, [&](const Element& entry) {
                return entry.name == "Take" && values_in(entry).text(0) == name_of(object);
            });
        }
    }
    ids.erase(0);
    std::erase_if(child_named(copy.root, "Connections").children, [&](const Element& connection) {
        const Values values = values_in(connection);
        return ids.contains(values.integer(1)) || ids.contains(values.integer(2));
    });
    std::vector<Element>& objects = child_named(copy.root, "Objects").children;
    std::erase_if(
        objects, [&](const Element& object) { return ids.contains(values_in(object).integer(0)); });
    for (Element& object : objects) {
        if (object.name == "Pose") {
            remove_from_pose(object, ids);
        }
    }
}

/// Lets a fresh copy be in any folder. As in glTF, only what is an image by its content is taken.
void take_in_textures(Builder& copy, const Scene& character) {
    const Document& document = *character.fbx;
    std::set<std::string> seen;
    for (const std::size_t video : objects_of(document, "Video")) {
        const std::string name = relative_name(document.objects[video].record);
        if (!seen.insert(name).second || !embedded_image(document, name).empty()) {
            continue;
        }
        if (const Bytes image = read_beside(character.path, name); !image_type(image).empty()) {
            child_named(child_named(copy.root, "Objects").children.at(video), "Content") =
                element("Content", Blob{image});
        } else {
            note("the texture '{}' is no PNG or JPEG in the model's folder, so it stays a path",
                 name);
        }
    }
}

/// A clip that the character does not have, such as a blend, as keys of its own nodes and of every
/// other property that the clip animates.
Timeline add_new_take(Builder& file, const Scene& character, const Clip& clip) {
    const Document& document = *character.fbx;
    const Timeline timeline =
        add_take(file, clip.name, clip.duration, {user_text(marks::motion, "added")});
    const std::vector<double> times = frame_times(file, clip.duration);
    int index = 0;
    for (const Node& node : character.rig.nodes) {
        const std::optional<Track> track = node.of_effect ? std::nullopt : clip.track(index);
        ++index;
        if (!track) {
            continue;
        }
        const std::size_t model = document.models[node.number];
        const NodeKeys keys =
            to_node_keys(read_placement(properties_of(document, model)), mapped(times, track->at));
        for (std::size_t part = 0; part < keys.size(); ++part) {
            add_curves(file, timeline, part_of(document.objects[model].id, part), times,
                       keys[part]);
        }
    }
    for (const AnimatedProperty& property : read_animated_properties(document)) {
        if (const std::optional<Track> track = clip.track(index++)) {
            const auto values =
                mapped(times, [&](double time) { return track->at(time).translation; });
            add_curves(file, timeline,
                       {document.objects[property.object].id, property.name, property.name,
                        property.is_vector, !track->steps.empty()},
                       times, values);
        }
    }
    return timeline;
}

/// The world matrix of each node that the character's own bind poses list.
std::map<Id, Affine> read_bind_poses(const Document& document, const Places& leaving) {
    std::map<Id, Affine> matrices;
    for (const std::size_t place : objects_of(document, "Pose")) {
        if (document.objects[place].subtype != "BindPose" || leaving.contains(place)) {
            continue;
        }
        for_each_child(document.objects[place].record, [&](const Record& node) {
            if (const auto numbers = read_reals(child_of(node, "Matrix")); numbers.size() == 16) {
                matrices.emplace(child_values(node, "Node").integer(0),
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
        const std::size_t object = document.models[rig.nodes[node].number];
        if (leaving.contains(object)) {
            fail("the bone belongs to the effect that is being replaced. Give another --name");
        }
        const Id model = document.objects[object].id;
        above = bound.contains(model) ? bound.at(model) : above * to_matrix(rig.nodes[node].rest);
        site.parents.push_back({model, above});
    }
    return site;
}

Timeline timeline_of(Builder& file, const Document& document, const Take& take) {
    constexpr double farthest_start = 0x1p62; // Ticks. Keys after it must still fit in 64 bits.
    if (std::abs(take.ticks.from) > farthest_start) {
        fail("the take '{}' starts too far from time 0. Export the file again", take.name);
    }
    return {take.layers.empty() ? add_layer(file, document.objects[take.object].id)
                                : document.objects[take.layers.front().object].id,
            to_integer(take.ticks.from)};
}

/// Keys the effect as shrunk in a take. Without this it freezes in the air when takes switch.
void hide(Builder& file, const Timeline& timeline, const HidingJoint& hiding) {
    constexpr std::size_t scale = 2;
    add_curves(file, timeline, part_of(hiding.model, scale), {0}, {Vec3::Constant(hiding.scale)});
}

} // namespace
} // namespace trailbake::fbx

namespace trailbake {

std::vector<StoredClip> stored_clips(const fbx::Document& document) {
    using namespace fbx;
    // Another take keys only the joint that hides an effect.
    std::map<std::size_t, std::string> moved;
    for (const std::size_t model : document.models) {
        const Properties properties = properties_of(document, model);
        if (properties.own.contains(marks::effect) && !properties.own.contains(marks::hidden)) {
            for (const Link& link : links_to(document, model, "AnimationCurveNode")) {
                moved[link.source] = properties.text(marks::effect);
            }
        }
    }
    std::vector<StoredClip> clips;
    for (const std::size_t stack : objects_of(document, "AnimationStack")) {
        clips.push_back({name_of(document.objects[stack]),
                         properties_of(document, stack).own.contains(marks::motion)});
        for (const Link& layer : links_to(document, stack, "AnimationLayer")) {
            for (const Link& node : links_to(document, layer.source, "AnimationCurveNode")) {
                if (moved.contains(node.source)) {
                    clips.back().effects.insert(moved.at(node.source));
                }
            }
        }
    }
    return clips;
}

Bytes embed_in_fbx(Embedding&& embedding) {
    using namespace fbx;
    const Document& document = *embedding.scene.fbx;
    const std::vector<Take> takes = read_takes(document);
    const Places leaving = replaced_objects(embedding, takes);
    Builder file = copy_records(document);
    take_in_textures(file, embedding.scene);
    remove_objects(file, document, leaving);
    for (const Element& section : file.root.children) {
        if (contains(std::array{"Documents", "Objects", "Connections"}, section.name)) {
            for (const Values& values : mapped(section.children, values_in)) {
                file.taken.insert({values.integer(0), values.integer(1), values.integer(2)});
            }
        }
    }

    // By slot. Each of the file's own takes gets its timeline when it is first needed.
    std::vector<std::optional<Timeline>> timelines(takes.size());
    const auto timeline = [&](std::size_t take) {
        return timelines[take] ? *timelines[take]
                               : timelines[take].emplace(timeline_of(file, document, takes[take]));
    };
    for (const AddedClip& added : embedding.added) {
        timelines.emplace_back(add_new_take(file, embedding.scene, added.source.clip));
        for (const std::size_t model : document.models) {
            const double scale = properties_of(document, model).real(marks::hidden);
            if (scale > 0 && !leaving.contains(model)) {
                hide(file, timeline(timelines.size() - 1), {document.objects[model].id, scale});
            }
        }
    }
    for (std::size_t index = 0; index < embedding.effects.size(); ++index) {
        EffectFile& effect = embedding.effects[index];
        const std::vector<std::size_t>& played = embedding.slots[index];
        const std::vector<Timeline> own = mapped(played, timeline);
        const Site site = find_site(embedding.scene, effect.baked.parent, leaving);
        const Affine carrier = site.to_file.inverse() *
                               (site.parents.empty() ? site.to_file : site.parents.back().matrix);
        add_bounds_triangle(effect.baked, site.parents.empty() ? nullptr : &carrier);
        const std::optional<HidingJoint> hiding = add_effect(file, effect, site, own);
        for (std::size_t take = 0; hiding && take < timelines.size(); ++take) {
            // Importers skip a take with no curves, and a key of ours would bring it to life.
            const bool is_gone = take < takes.size() && (leaving.contains(takes[take].object) ||
                                                         takes[take].curve_nodes.empty());
            if (!contains(played, take) && !is_gone) {
                hide(file, timeline(take), *hiding);
            }
        }
    }
    return finish_file(std::move(file));
}

} // namespace trailbake
