#include "trailbake/import/fbx/marks.h"
#include "trailbake/write/fbx/copy.h"
#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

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

} // namespace

Id id_of(const Document& document, std::size_t object) {
    return values_of(document.objects[object].record).integer(0);
}

std::string effect_of(const Document& document, std::size_t model) {
    return properties_of(document, model).text(marks::effect);
}

Places effect_objects(const Document& document, const std::string& effect) {
    Places places;
    for (std::size_t place = 0; place < document.objects.size(); ++place) {
        const Object& object = document.objects[place];
        if ((object.record.name == "Model" && effect_of(document, place) == effect) ||
            (object.record.name == "Pose" && name_of(object) == bind_pose_name(effect))) {
            places.insert(place);
        }
    }
    return places;
}

void remove_objects(Tree& copy, const Document& document, Places places) {
    add_orphans(places, document);
    std::set<Id> ids;
    for (const std::size_t place : places) {
        ids.insert(id_of(document, place));
        if (const Object& object = document.objects[place];
            object.record.name == "AnimationStack") {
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

} // namespace trailbake::fbx
