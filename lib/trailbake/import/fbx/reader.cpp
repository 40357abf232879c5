#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/constraints.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/import.h"

namespace trailbake::fbx {
namespace {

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

Inherit read_inherit(const Properties& properties) {
    const std::int64_t type = properties.integer("InheritType", 1);
    return type == 0 ? Inherit::scale_apart : type == 2 ? Inherit::without_scale : Inherit::matrix;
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
            node.inherit = read_inherit(properties);
            node.of_effect = properties.own.contains(marks::effect);
        });
        for (const Link& link : links_to(document, models[number], "Geometry")) {
            if (const Object& geometry = document.objects[link.source];
                geometry.subtype == "Mesh") {
                node.has_mesh = true;
                node.mesh_name = name_of(geometry);
            }
        }
        for (const Link& link : links_to(document, models[number], "Model")) {
            if (link.property.empty()) {
                const auto child = std::lower_bound(models.begin(), models.end(), link.source);
                nodes[child - models.begin()].parent = static_cast<int>(number);
            }
        }
    }
    return nodes;
}

/// Mixamo and MotionBuilder leave an empty "Take 001" beside the real take.
void drop_placeholders(std::vector<Take>& takes) {
    const auto placeholder = [](const Take& take) {
        return take.curve_nodes.empty() && is_generic_clip_name(take.name);
    };
    if (!std::ranges::all_of(takes, placeholder)) {
        std::erase_if(takes, placeholder);
    }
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
    std::ranges::stable_sort(events, {}, &Event::time);
    return events;
}

std::vector<Clip> make_clips(Scene& scene, double frame_rate) {
    const Document& document = *scene.fbx;
    auto source = std::make_shared<ClipSource>(ClipSource{scene.fbx, read_constraints(document),
                                                          read_takes(document),
                                                          read_animated_properties(document)});
    drop_placeholders(source->takes);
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
    std::vector<Clip> clips;
    for (const Take& take : source->takes) {
        const auto track = [source, played = &take](int node) {
            if (node >= std::ssize(source->models)) {
                return read_track(*source->document, *played,
                                  source->properties[node - source->models.size()]);
            }
            check_baked(*source->document, source->constraints, *played, source->models[node]);
            return read_track(*source->document, *played, source->models[node]);
        };
        clips.push_back({.name = take.name,
                         .duration = take.ticks.length() / document.ticks_per_second,
                         .frame_rate = frame_rate,
                         .animation = take.number,
                         .resampled_by_engines = true,
                         .track = track,
                         .start = take.ticks.from / document.ticks_per_second,
                         .events = property_events(*source, take)});
    }
    make_names_unique(clips);
    return clips;
}

} // namespace
} // namespace trailbake::fbx

namespace trailbake {

Scene read_fbx_scene(Bytes&& bytes, const Path& path) {
    Scene scene{path};
    scene.fbx = fbx::read_document(std::move(bytes));
    const fbx::Document& document = *scene.fbx;
    const std::int64_t version = document.container.version;
    scene.format = fmt::format("FBX {}.{} {}", version / 1000, version % 1000 / 100,
                               document.container.root.syntax.binary ? "binary" : "ASCII");
    const fbx::Properties settings =
        fbx::properties_of(document, fbx::section_of(document, "GlobalSettings"));
    scene.rig = make_rig(fbx::read_nodes(document), fbx::read_space(settings, scene));
    scene.clips = fbx::make_clips(scene, fbx::read_frame_rate(document));
    return scene;
}

} // namespace trailbake
