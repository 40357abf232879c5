#include "trailbake/import/fbx/constraints.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"

namespace trailbake::fbx {
namespace {

/// For each object, the model that is its parent.
using ParentModels = std::map<std::size_t, std::size_t>;

/// An IK solver turns the joints from the first down to the parent of the last.
std::vector<std::size_t> solved_joints(const ParentModels& parents, std::size_t first,
                                       std::size_t last) {
    std::vector<std::size_t> joints;
    while (last != first && parents.contains(last) && joints.size() < limits::nesting) {
        last = parents.at(last);
        joints.push_back(last);
    }
    return last == first ? joints : std::vector{first};
}

std::vector<Component> driven_parts(std::string_view type) {
    if (type.starts_with("Position")) {
        return {translation};
    }
    if (type.starts_with("Scale")) {
        return {scaling};
    }
    if (type.starts_with("Rotation") || type == "Aim" || type.ends_with("IK")) {
        return {rotation};
    }
    return {translation, rotation};
}

Constraint read_constraint(const Object& object, const std::vector<Link>& links,
                           const ParentModels& parents) {
    const std::string_view stated = values_of(child_of(object.record, "Type")).text(0);
    const std::string_view type = stated.empty() ? object.subtype : stated;
    Constraint constraint{name_of(object), {}, driven_parts(type), type == "Character"};
    std::optional<std::size_t> first_joint;
    std::optional<std::size_t> end_joint;
    for (const Link& link : links) {
        const std::string role = lower_case(link.property);
        if (role.starts_with("constrained object") ||
            (constraint.is_character && role.ends_with("link") && role != "referencelink")) {
            constraint.models.push_back(link.source);
        } else if (role == "first joint") {
            first_joint = link.source;
        } else if (role == "end joint") {
            end_joint = link.source;
        }
    }
    if (first_joint && end_joint) {
        constraint.models = solved_joints(parents, *first_joint, *end_joint);
    }
    return constraint;
}

} // namespace

std::vector<Constraint> read_constraints(const Document& document) {
    const auto is = [&](std::size_t object, std::string_view type) {
        return document.objects[object].record.name == type;
    };
    ParentModels parents;
    std::map<std::size_t, std::vector<Link>> models_by_constraint;
    for (const Link& link : document.links) {
        if (is(link.source, "Model") && is(link.target, "Model") && link.property.empty()) {
            parents.emplace(link.source, link.target);
        } else if (is(link.source, "Model") && is(link.target, "Constraint")) {
            models_by_constraint[link.target].push_back(link);
        } else if (is(link.source, "Constraint") && is(link.target, "Model")) {
            // Some exporters write these links the other way round.
            models_by_constraint[link.source].push_back({link.target, link.source, link.property});
        }
    }
    std::vector<Constraint> constraints;
    for (const auto& entry : models_by_constraint) {
        const Object& object = document.objects[entry.first];
        const Properties properties = properties_of(document, object.record);
        const bool keyed = !links_to(document, entry.first, "AnimationCurveNode").empty();
        if (keyed || (properties.integer("Active", 1) != 0 && properties.real("Weight", 100) > 0)) {
            constraints.push_back(read_constraint(object, entry.second, parents));
        }
    }
    return constraints;
}

void check_baked(const Document& document, const std::vector<Constraint>& constraints,
                 const Take& take, std::size_t model) {
    for (const Constraint& constraint : constraints) {
        const std::vector<std::size_t>& models = constraint.models;
        const auto baked = [&](std::size_t driven) {
            return std::ranges::any_of(constraint.parts, [&](Component part) {
                return has_curves(document, take, driven, part);
            });
        };
        if (!contains(models, model) || baked(model) ||
            (constraint.is_character &&
             (take.curve_nodes.empty() || std::ranges::any_of(models, baked)))) {
            continue;
        }
        fail("'{}' is driven by the constraint '{}' and has no keys of its own. Export the file "
             "with Bake Animation on, or in MotionBuilder plot to the skeleton first",
             name_of(document.objects[model]), constraint.name);
    }
}

} // namespace trailbake::fbx
