#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/take.h"
#include "trailbake/import/import.h"

namespace trailbake::fbx {
namespace {

/// A constraint, IK handle or character rig. We do not evaluate these: we only notice them.
struct Constraint {
    std::string name;
    std::vector<std::size_t> models;     ///< Those that it drives.
    std::vector<std::string_view> parts; ///< A baked model has curves on one of these.
    /// A character rig links bones that it leaves alone, so it is baked if any of them is.
    bool is_character = false;
};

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

std::vector<std::string_view> driven_parts(std::string_view type) {
    if (type.starts_with("Position")) {
        return {part_names[translation]};
    }
    if (type.starts_with("Scale")) {
        return {part_names[scaling]};
    }
    if (type.starts_with("Rotation") || type == "Aim" || type.ends_with("IK")) {
        return {part_names[rotation]};
    }
    return {part_names[translation], part_names[rotation]};
}

Constraint read_constraint(const Object& object, const std::vector<Link>& links,
                           const ParentModels& parents) {
    const std::string_view stated = child_values(object.record, "Type").text(0);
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

/// The constraints that are switched on.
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
    for (const auto& [object, links] : models_by_constraint) {
        const Properties properties = properties_of(document, object);
        const bool keyed = !links_to(document, object, "AnimationCurveNode").empty();
        if (keyed || (properties.integer("Active", 1) != 0 && properties.real("Weight", 100) > 0)) {
            constraints.push_back(read_constraint(document.objects[object], links, parents));
        }
    }
    return constraints;
}

/// Throws, saying how to bake it, if a constraint drives `model` and the take has no keys for that.
void check_baked(const Document& document, const std::vector<Constraint>& constraints,
                 const Take& take, std::size_t model) {
    for (const Constraint& constraint : constraints) {
        const std::vector<std::size_t>& models = constraint.models;
        const auto baked = [&](std::size_t driven) {
            const std::vector<Link> links = links_to(document, driven, "AnimationCurveNode");
            return std::ranges::any_of(links, [&](const Link& link) {
                return contains(constraint.parts, link.property) &&
                       take.curve_nodes.contains(link.source) &&
                       !links_to(document, link.source, "AnimationCurve").empty();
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

/// What the clips of one file share.
struct ClipSource {
    std::shared_ptr<const Document> document;
    std::vector<Constraint> constraints;
    std::vector<Take> takes;
    std::vector<AnimatedProperty> properties;
    std::vector<std::size_t> models; ///< The object of each node, by its index in the rig.
};

/// The file's axis that `name` states, as a signed unit vector.
Vec3 read_axis(const Properties& settings, const std::string& name, int usual) {
    const std::int64_t axis = settings.integer(name, usual);
    if (axis < 0 || axis > 2) {
        fail("its {} is {}, not 0, 1 or 2. Export the file again", name, axis);
    }
    return Vec3::Unit(axis) * (settings.integer(name + "Sign", 1) < 0 ? -1 : 1);
}

Affine read_space(const Properties& settings, Scene& scene) {
    const Vec3 up = read_axis(settings, "UpAxis", 1);
    Mat3 axes;
    axes << read_axis(settings, "CoordAxis", 0), up, read_axis(settings, "FrontAxis", 2);
    if (axes.determinant() == 0) {
        fail("its right, up and front axes are not three different ones. Export the file again");
    }
    Eigen::Index letter = 0;
    up.cwiseAbs().maxCoeff(&letter);
    scene.up_axis = {up.sum() < 0 ? '-' : '+', "XYZ"[letter]};
    scene.metres_per_unit = settings.real("UnitScaleFactor", 1) / 100;
    if (scene.metres_per_unit <= 0) {
        fail("its UnitScaleFactor is {}. Export the file again", scene.metres_per_unit * 100);
    }
    Affine to_world = Affine::Identity();
    to_world.linear() = axes.transpose() * scene.metres_per_unit;
    return to_world;
}

std::vector<Node> read_nodes(const Document& document) {
    const std::vector<std::size_t>& models = document.models;
    std::vector<Node> nodes(models.size());
    for (std::size_t number = 0; number < nodes.size(); ++number) {
        const Object& model = document.objects[models[number]];
        Node& node = nodes[number];
        node.name = name_of(model);
        within(node.name, [&] {
            const Properties properties = properties_of(document, model.record);
            node.rest = local_transform(read_placement(properties));
            constexpr std::array inherits{Inherit::scale_apart, Inherit::matrix,
                                          Inherit::without_scale};
            const auto type = static_cast<std::uint64_t>(properties.integer("InheritType", 1));
            node.inherit = type < inherits.size() ? inherits[type] : Inherit::matrix;
            node.of_effect = properties.own.contains(marks::effect);
        });
        for (const Link& link : links_to(document, models[number], "Geometry")) {
            if (document.objects[link.source].subtype == "Mesh") {
                node.has_mesh = true;
                node.mesh_name = name_of(document.objects[link.source]);
            }
        }
        for (const Link& link : links_to(document, models[number], "Model", "")) {
            const auto child = std::ranges::lower_bound(models, link.source);
            nodes[child - models.begin()].parent = static_cast<int>(number);
        }
    }
    return nodes;
}

/// Bad keys here, as on a bone that is not in use, must not stop a bake that does not need them.
std::vector<Event> property_events(const ClipSource& source, const Take& take) {
    std::vector<Event> events;
    for (const AnimatedProperty& property : source.properties) {
        if (!property.is_event) {
            continue;
        }
        const std::string name = to_utf8(property.name);
        try {
            for (const Span& span : spans_switched_on(*source.document, take, property)) {
                events.push_back({name, span.from, span.to});
            }
        } catch (const Error& error) {
            note("{}: the property '{}' gives no events: {}", take.name, name, error.what());
        }
    }
    sort_by_time(events);
    return events;
}

/// Gives the scene its clips, and its rig the properties that they animate.
void add_takes(Scene& scene, double frame_rate) {
    const Document& document = *scene.fbx;
    auto source = std::make_shared<ClipSource>(ClipSource{scene.fbx, read_constraints(document),
                                                          read_takes(document),
                                                          read_animated_properties(document)});
    source->models =
        mapped(scene.rig.nodes, [&](const Node& node) { return document.models[node.number]; });
    // A blend shape serves a deformer, that a geometry, and that a node.
    std::vector<std::size_t> served(document.objects.size());
    for (const Link& link : document.links) {
        served[link.source] = link.target;
    }
    for (const AnimatedProperty& property : source->properties) {
        std::size_t owner = property.object;
        for (int step = 0; step < 3 && document.objects[owner].record.name != "Model"; ++step) {
            owner = served[owner];
        }
        const auto node = std::ranges::find(source->models, owner);
        scene.rig.properties.push_back(
            {fmt::format("{}/{}", name_of(document.objects[property.object]), property.name),
             node != source->models.end() ? static_cast<int>(node - source->models.begin())
                                          : no_node,
             property.rest});
    }
    // Mixamo and MotionBuilder leave an empty "Take 001" beside the real take.
    const auto is_placeholder = [](const Take& take) {
        return take.curve_nodes.empty() && is_generic_clip_name(take.name);
    };
    const bool has_real_take = !std::ranges::all_of(source->takes, is_placeholder);
    for (const Take& take : source->takes) {
        if (has_real_take && is_placeholder(take)) {
            continue;
        }
        const auto track = [source, played = &take](int node) {
            if (node >= std::ssize(source->models)) {
                return read_track(*source->document, *played,
                                  source->properties[node - source->models.size()]);
            }
            check_baked(*source->document, source->constraints, *played, source->models[node]);
            return read_track(*source->document, *played, source->models[node]);
        };
        scene.clips.push_back({.name = take.name,
                               .duration = take.ticks.length() / document.ticks_per_second,
                               .frame_rate = frame_rate,
                               .animation = static_cast<int>(&take - source->takes.data()),
                               .resampled_by_engines = true,
                               .track = track,
                               .start = take.ticks.from / document.ticks_per_second,
                               .events = property_events(*source, take)});
    }
    make_names_unique(scene.clips);
}

} // namespace
} // namespace trailbake::fbx

trailbake::Scene trailbake::read_fbx_scene(Bytes&& bytes, const Path& path) {
    using namespace fbx;
    Scene scene{.path = path, .fbx = read_document(std::move(bytes))};
    const Document& document = *scene.fbx;
    const std::int64_t version = document.container.version;
    scene.format = fmt::format("FBX {}.{} {}", version / 1000, version % 1000 / 100,
                               document.container.root.syntax.binary ? "binary" : "ASCII");
    const Properties settings = properties_of(document, section_of(document, "GlobalSettings"));
    const Affine to_world = read_space(settings, scene);
    scene.rig = make_rig(read_nodes(document), to_world);
    add_takes(scene, read_frame_rate(document));
    return scene;
}
