#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {
namespace {

/// What glTF and its extensions take for a member that is left out.
double default_number(std::string_view pointer) {
    const std::string name = fmt::format(" {} ", pointer.substr(pointer.rfind('/') + 1));
    constexpr auto defaults = std::to_array<std::pair<std::string_view, double>>(
        {{" baseColorFactor metallicFactor roughnessFactor scale strength emissiveStrength color "
          "intensity specularFactor specularColorFactor attenuationColor "
          "diffuseTransmissionColorFactor visible selectable hoverable ",
          1},
         {" alphaCutoff ", 0.5},
         {" outerConeAngle ", std::numbers::pi / 4},
         {" ior ", 1.5},
         {" iridescenceIor ", 1.3},
         {" iridescenceThicknessMinimum ", 100},
         {" iridescenceThicknessMaximum ", 400}});
    const auto found = std::ranges::find_if(
        defaults, [&](const auto& entry) { return entry.first.find(name) != name.npos; });
    return found == defaults.end() ? 0 : found->second;
}

/// One of a property's numbers where no clip animates it.
double rest_number(const GltfJson& json, const GltfProperty& property, std::size_t lane) {
    std::vector<std::string> places{property.pointer};
    if (const std::size_t weights = property.pointer.find("/weights");
        property.node != no_node && weights != std::string::npos) {
        places.push_back(fmt::format(
            "/meshes/{}{}", json.at("nodes").at(property.node).value("mesh", GltfJson()).dump(),
            property.pointer.substr(weights)));
    }
    for (const std::string& place : places) {
        for (const std::string& text : {fmt::format("{}/{}", place, lane), place}) {
            const GltfJson::json_pointer at(text);
            if (json.contains(at) && (json.at(at).is_number() || json.at(at).is_boolean())) {
                return json.at(at).is_number() ? json.at(at).get<double>() : json.at(at) == true;
            }
        }
    }
    return default_number(property.pointer);
}

/// How many numbers each of a sampler's keys has.
std::size_t count_lanes(const GltfJson& json, const GltfJson& sampler) {
    const GltfJson& output = sampler_accessor(json, sampler, "output");
    const std::size_t keys = gltf_size(sampler_accessor(json, sampler, "input"), "count");
    const std::size_t rows = keys * (sampler.value("interpolation", "") == "CUBICSPLINE" ? 3 : 1);
    const auto& type = output.at("type").get_ref<const std::string&>();
    const std::size_t width =
        type.starts_with("VEC") ? static_cast<std::size_t>(type.back() - '0') : 1;
    return gltf_size(output, "count") * width / std::max<std::size_t>(rows, 1);
}

} // namespace

std::vector<GltfProperty> find_gltf_properties(const GltfJson& json) {
    std::map<std::string, GltfProperty> by_pointer;
    const GltfJson& nodes = gltf_array(json, "nodes");
    const auto add = [&](const GltfJson& channel, std::size_t count) -> GltfProperty* {
        const GltfJson& target = channel.at("target");
        GltfJson pointer =
            target.contains("node")
                ? GltfJson(
                      fmt::format("/nodes/{}/weights", gltf_index(target, "node", nodes.size())))
                : target.value(GltfJson::json_pointer("/extensions/KHR_animation_pointer/pointer"),
                               GltfJson(""));
        const auto text = pointer.get<std::string>();
        const std::optional<GltfReference> object = pointer_reference(pointer);
        const bool of_node = object && object->table == "nodes" && object->index < nodes.size();
        if (!text.starts_with('/') ||
            (of_node && split(text, '/').size() == 4 && !text.ends_with("/weights"))) {
            return nullptr;
        }
        GltfProperty added{text, channel};
        added.node = of_node ? static_cast<int>(object->index) : no_node;
        added.count = static_cast<int>(std::min(count, limits::nodes));
        return &by_pointer.try_emplace(text, std::move(added)).first->second;
    };
    const GltfJson& animations = gltf_array(json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        for (const GltfJson& channel : gltf_array(animations[index], "channels")) {
            const auto& path = channel.at("target").at("path").get_ref<const std::string&>();
            if (path != "weights" && path != "pointer") {
                continue;
            }
            const GltfJson& sampler =
                animations[index].at("samplers").at(gltf_size(channel, "sampler"));
            if (GltfProperty* property = add(channel, count_lanes(json, sampler))) {
                property->samplers[index] = &sampler;
            }
        }
    }
    // A clip from another file may move weights that none of these does.
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const GltfJson mesh = nodes[node].value("mesh", GltfJson());
        const GltfJson::json_pointer targets(
            mesh.is_number_unsigned() ? fmt::format("/meshes/{}/primitives/0/targets", mesh.dump())
                                      : "/");
        if (json.contains(targets)) {
            add({{"target", {{"node", node}, {"path", "weights"}}}}, json.at(targets).size());
        }
    }
    std::vector<GltfProperty> properties;
    int first = 0;
    for (auto& entry : by_pointer) {
        entry.second.first = std::exchange(first, first + entry.second.count);
        if (first > static_cast<int>(limits::nodes)) {
            fail("its morph targets are past the limit of {}. Export it without them",
                 limits::nodes);
        }
        properties.push_back(std::move(entry.second));
    }
    return properties;
}

void add_gltf_properties(Rig& rig, const GltfJson& json, const std::vector<GltfProperty>& found) {
    const std::vector<int> rig_indices = indices_by_number(rig);
    for (const GltfProperty& property : found) {
        const int node = property.node == no_node ? no_node : rig_indices[property.node];
        const bool is_morph = node != no_node && property.pointer.ends_with("/weights");
        for (int lane = 0; lane < property.count; ++lane) {
            rig.properties.push_back(
                {is_morph ? fmt::format("{}/weights/{}", rig.nodes[node].name, lane) : "", node,
                 Vec3(rest_number(json, property, lane), 0, 0)});
        }
    }
}

} // namespace trailbake
