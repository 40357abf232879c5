#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

#include <charconv>
#include <unordered_map>

namespace trailbake {
namespace {

struct IndexPlace {
    std::string_view table;
    std::string_view path; ///< A glob. `#` stands for the number of any item of a list.
};

constexpr auto index_places = std::to_array<IndexPlace>({
    {"nodes", "/scenes/#/nodes/#"},
    {"nodes", "/nodes/#/children/#"},
    {"nodes", "/skins/#/joints/#"},
    {"nodes", "/skins/#/skeleton"},
    {"nodes", "/animations/#/channels/#/target/node"},
    {"meshes", "/nodes/#/mesh"},
    {"skins", "/nodes/#/skin"},
    {"materials", "/meshes/#/primitives/#/material"},
    {"textures", "/materials/#/*Texture/index"},
    {"images", "/textures/#/source"},
    {"samplers", "/textures/#/sampler"},
    {"accessors", "/meshes/#/primitives/#/attributes/*"},
    {"accessors", "/meshes/#/primitives/#/targets/#/*"},
    {"accessors", "/meshes/#/primitives/#/indices"},
    {"accessors", "/skins/#/inverseBindMatrices"},
    {"accessors", "/animations/#/samplers/#/input"},
    {"accessors", "/animations/#/samplers/#/output"},
    {"bufferViews", "/accessors/#/bufferView"},
    {"bufferViews", "/accessors/#/sparse/indices/bufferView"},
    {"bufferViews", "/accessors/#/sparse/values/bufferView"},
    {"bufferViews", "/images/#/bufferView"},
    {"buffers", "/bufferViews/#/buffer"},

    {"images", "/textures/#/extensions/*/source"},
    {"materials", "*/KHR_materials_variants/mappings/#/material"},
    {"accessors", "*/EXT_mesh_gpu_instancing/attributes/*"},
    {"bufferViews", "*/KHR_draco_mesh_compression/bufferView"},
    {"buffers", "*_meshopt_compression/buffer"},
    {"nodes", "/nodes/#/extensions/MSFT_lod/ids/#"},
    {"materials", "/materials/#/extensions/MSFT_lod/ids/#"},

    // VRM 0.x, and the VRMC_ extensions of 1.0.
    {"nodes", "/extensions/VRM*/node"},
    {"nodes", "/extensions/VRM*/center"},
    {"nodes", "/extensions/VRM/firstPerson/firstPersonBone"},
    {"nodes", "/extensions/VRM/secondaryAnimation/boneGroups/#/bones/#"},
    {"nodes", "*/VRMC_node_constraint/constraint/*/source"},
    {"meshes", "/extensions/VRM/*/mesh"},
    {"materials", "/extensions/VRMC_vrm/expressions/*/material"},
    {"textures", "/extensions/VRM/meta/texture"},
    {"textures", "/extensions/VRM/materialProperties/#/textureProperties/*"},
    {"images", "/extensions/VRMC_vrm/meta/thumbnailImage"},
});

/// Extensions whose indices into glTF's own tables, if any, are all in `index_places`.
constexpr std::array known_extensions{"KHR_materials_*",
                                      "KHR_texture_*",
                                      "KHR_node_*ability",
                                      "KHR_node_visibility",
                                      "KHR_lights_punctual",
                                      "KHR_animation_pointer",
                                      "KHR_draco_mesh_compression",
                                      "KHR_xmp*",
                                      "???_meshopt_compression",
                                      "EXT_texture_*",
                                      "EXT_mesh_gpu_instancing",
                                      "MSFT_lod",
                                      "MSFT_texture_dds",
                                      "VRM",
                                      "VRMC_*"};

std::string_view table_at(std::string_view path) {
    const auto found = std::ranges::find_if(
        index_places, [&](const IndexPlace& place) { return matches_glob(place.path, path); });
    return found == index_places.end() ? "" : found->table;
}

/// Extensions name their keys as glTF does: "bufferView", "specularImages", "maskTexture/index".
std::string_view guess_table(std::string_view path) {
    constexpr auto endings = std::to_array<IndexPlace>({{"bufferViews", "bufferview"},
                                                        {"buffers", "buffer"},
                                                        {"accessors", "accessor"},
                                                        {"images", "image"},
                                                        {"textures", "texture"},
                                                        {"materials", "material"},
                                                        {"meshes", "mesh"},
                                                        {"meshes", "meshe"},
                                                        {"skins", "skin"},
                                                        {"nodes", "node"}});
    const std::string lower = lower_case(path);
    std::string_view key = lower;
    // Strips list items, "index" or "id", and a plural "s", which leaves "meshe" of "meshes".
    for (const std::string_view tail : {"/#", "/#", "index", "id", "/", "_", "s"}) {
        key.remove_suffix(key.ends_with(tail) ? tail.size() : 0);
    }
    const auto found = std::ranges::find_if(
        endings, [&](const IndexPlace& ending) { return key.ends_with(ending.path); });
    return found == endings.end() ? "" : found->table;
}

struct ReferenceSearch {
    std::vector<GltfReference> found;
    GltfReference here; ///< The holder and the extension that the search is in.
    std::string path;
    std::unordered_map<std::string, std::string_view> tables; ///< By path, of which there are few.
};

void consider_number(ReferenceSearch& search, GltfJson& number) {
    const double index = number.get<double>();
    if (index < 0 || index > std::numeric_limits<std::uint32_t>::max() ||
        index != std::floor(index)) {
        return;
    }
    const auto [entry, is_new] = search.tables.try_emplace(search.path);
    if (is_new) {
        entry->second = table_at(search.path);
    }
    const bool certain = !entry->second.empty();
    if (certain || (!search.here.unknown_extension.empty() && number.is_number_integer())) {
        GltfReference& reference = search.found.emplace_back(search.here);
        reference.table = certain ? entry->second : guess_table(search.path);
        reference.index = static_cast<std::size_t>(index);
        reference.value = &number;
        if (certain) {
            reference.unknown_extension.clear();
        }
    }
}

void search_value(ReferenceSearch& search, GltfJson& value);

void search_member(ReferenceSearch& search, const std::string& key, GltfJson& value) {
    const auto is_this = [&](const char* pattern) { return matches_glob(pattern, key); };
    const bool unknown = search.path.ends_with("/extensions") &&
                         search.here.unknown_extension.empty() &&
                         std::ranges::none_of(known_extensions, is_this);
    if (unknown) {
        search.here.unknown_extension = key;
    }
    const std::size_t length = search.path.size();
    search.path.append("/").append(key);
    search_value(search, value);
    search.path.resize(length);
    if (unknown) {
        search.here.unknown_extension.clear();
    }
}

void search_value(ReferenceSearch& search, GltfJson& value) {
    if (value.is_number()) {
        consider_number(search, value);
    } else if (value.is_object()) {
        for (auto member = value.begin(); member != value.end(); ++member) {
            if (member.key() != "extras") {
                search_member(search, member.key(), *member);
            }
        }
    } else if (value.is_array()) {
        const bool is_table = search.path.rfind('/') == 0;
        for (std::size_t index = 0; index < value.size(); ++index) {
            search.here.holder = is_table ? index : search.here.holder;
            search_member(search, "#", value[index]);
        }
    } else if (search.path.find("/extensions/") != std::string::npos) {
        if (std::optional<GltfReference> pointer = pointer_reference(value)) {
            pointer->holder_table = search.here.holder_table;
            pointer->holder = search.here.holder;
            search.found.push_back(std::move(*pointer));
        }
    }
}

} // namespace

std::vector<GltfReference> find_references(GltfJson& document) {
    ReferenceSearch search;
    for (auto member = document.begin(); member != document.end(); ++member) {
        if (member.key() != "extras") {
            search.here = {.holder_table = member.key()};
            search_member(search, member.key(), *member);
        }
    }
    return std::move(search.found);
}

std::optional<GltfReference> pointer_reference(GltfJson& pointer) {
    if (!pointer.is_string()) {
        return std::nullopt;
    }
    const auto steps = split(pointer.get_ref<const std::string&>(), '/');
    if (steps.size() < 3 || !steps[0].empty()) {
        return std::nullopt;
    }
    GltfReference reference{.table = std::string(steps[1]), .value = &pointer};
    const char* const end = steps[2].data() + steps[2].size();
    const auto read = std::from_chars(steps[2].data(), end, reference.index);
    return read.ec == std::errc() && read.ptr == end ? std::optional(reference) : std::nullopt;
}

void set_index(const GltfReference& reference, std::size_t index) {
    if (!reference.value->is_string()) {
        *reference.value = index;
        return;
    }
    auto& pointer = reference.value->get_ref<std::string&>();
    const std::size_t first = pointer.find('/', 1) + 1;
    pointer.replace(first, pointer.find('/', first) - first, std::to_string(index));
}

} // namespace trailbake
