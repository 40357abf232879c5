#include "trailbake/write/removal.h"

#include "trailbake/core/text.h"

#include <map>

namespace trailbake {
namespace {

/// A place that holds indices into a table. A `*` stands for any items or members.
struct Reference {
    const char* table;
    const char* place;
};

/// Ours are the last objects of each table, so an extension that is not listed here points only at
/// objects that keep their numbers.
constexpr std::array<Reference, 21> references{{
    {"nodes", "scenes/*/nodes/*"},
    {"nodes", "nodes/*/children/*"},
    {"nodes", "skins/*/joints/*"},
    {"nodes", "skins/*/skeleton"},
    {"nodes", "animations/*/channels/*/target/node"},
    {"meshes", "nodes/*/mesh"},
    {"skins", "nodes/*/skin"},
    {"materials", "meshes/*/primitives/*/material"},
    {"textures", "materials/*/*Texture/index"},
    {"textures", "materials/*/pbrMetallicRoughness/*Texture/index"},
    {"textures", "materials/*/extensions/*/*Texture/index"},
    {"images", "textures/*/source"},
    {"samplers", "textures/*/sampler"},
    {"accessors", "meshes/*/primitives/*/attributes/*"},
    {"accessors", "meshes/*/primitives/*/targets/*/*"},
    {"accessors", "meshes/*/primitives/*/indices"},
    {"accessors", "skins/*/inverseBindMatrices"},
    {"accessors", "animations/*/samplers/*/*put"},
    {"bufferViews", "accessors/*/bufferView"},
    {"bufferViews", "accessors/*/sparse/*/bufferView"},
    {"bufferViews", "images/*/bufferView"},
}};

/// For each old index, the new one; empty for an item that went.
using Renumbering = std::vector<std::optional<std::size_t>>;

void visit(GltfJson& value, std::span<const std::string_view> steps,
           const std::function<void(GltfJson&)>& action) {
    if (steps.empty()) {
        action(value);
        return;
    }
    for (auto item = value.begin(); value.is_structured() && item != value.end(); ++item) {
        if (matches_glob(steps.front(), value.is_object() ? std::string_view(item.key()) : "")) {
            visit(*item, steps.subspan(1), action);
        }
    }
}

/// glTF allows no empty array, so one that loses all its items goes too.
Renumbering remove_items(GltfJson& holder, const char* key,
                         const std::function<bool(const GltfJson&)>& goes) {
    Renumbering numbers;
    if (gltf_array(holder, key).empty()) {
        return numbers;
    }
    GltfJson kept = GltfJson::array();
    for (GltfJson& item : holder[key]) {
        numbers.push_back(goes(item) ? std::nullopt : std::optional(kept.size()));
        if (numbers.back()) {
            kept.push_back(std::move(item));
        }
    }
    holder[key] = std::move(kept);
    if (holder[key].empty()) {
        holder.erase(key);
    }
    return numbers;
}

bool went(const Renumbering& numbers, const GltfJson& index) {
    return index.get<std::size_t>() < numbers.size() && !numbers[index.get<std::size_t>()];
}

void renumber(GltfJson& index, const Renumbering& numbers) {
    if (went(numbers, index)) {
        fail("another tool has tied the embedded effect to the rest of the file, so it cannot be "
             "replaced. Embed into the original character");
    }
    if (index.get<std::size_t>() < numbers.size()) {
        index = *numbers[index.get<std::size_t>()];
    }
}

void remove_channels(GltfJson& animation, const Renumbering& accessors) {
    const Renumbering samplers = remove_items(animation, "samplers", [&](const GltfJson& sampler) {
        return went(accessors, sampler.at("output"));
    });
    remove_items(animation, "channels",
                 [&](const GltfJson& channel) { return went(samplers, channel.at("sampler")); });
    visit(animation, split("channels/*/sampler", '/'),
          [&](GltfJson& index) { renumber(index, samplers); });
}

/// An owner's views were written in one run, which closes up.
void remove_bytes(GltfDocument& document, const std::string& owner) {
    std::size_t first = document.binary.size();
    std::size_t end = 0;
    for (const GltfJson& view : gltf_array(document.json, "bufferViews")) {
        if (owner_of(view) == owner) {
            const std::size_t offset = gltf_size(view, "byteOffset", 0);
            first = std::min(first, offset / 4 * 4);
            end = std::max(end, (offset + gltf_size(view, "byteLength") + 3) / 4 * 4);
        }
    }
    std::vector<GltfJson*> later;
    bool shared = false;
    const auto sort_range = [&](GltfJson& range) {
        if (range.at("buffer") != 0 || owner_of(range) == owner) {
            return;
        }
        const std::size_t offset = gltf_size(range, "byteOffset", 0);
        if (offset >= end) {
            later.push_back(&range);
        } else if (offset + gltf_size(range, "byteLength") > first) {
            shared = true;
        }
    };
    visit(document.json, split("bufferViews/*", '/'), sort_range);
    visit(document.json, split("bufferViews/*/extensions/EXT_meshopt_compression", '/'),
          sort_range);
    if (shared || end <= first) {
        return;
    }
    document.binary.erase(first, end - first);
    for (GltfJson* range : later) {
        (*range)["byteOffset"] = gltf_size(*range, "byteOffset") - (end - first);
    }
}

} // namespace

void remove_owned(GltfDocument& document, const std::string& owner) {
    GltfJson& json = document.json;
    const auto owned = [&](const GltfJson& object) { return owner_of(object) == owner; };
    const GltfJson& accessors = gltf_array(json, "accessors");
    if (std::none_of(accessors.begin(), accessors.end(), owned)) {
        return;
    }
    remove_bytes(document, owner);
    std::map<std::string_view, Renumbering> numbers;
    for (const Reference& reference : references) {
        if (!numbers.contains(reference.table)) {
            numbers[reference.table] = remove_items(json, reference.table, owned);
        }
    }
    const auto node_went = [&](const GltfJson& index) { return went(numbers["nodes"], index); };
    visit(json, split("scenes/*", '/'),
          [&](GltfJson& scene) { remove_items(scene, "nodes", node_went); });
    visit(json, split("nodes/*", '/'),
          [&](GltfJson& node) { remove_items(node, "children", node_went); });
    visit(json, split("animations/*", '/'),
          [&](GltfJson& animation) { remove_channels(animation, numbers["accessors"]); });
    for (const Reference& reference : references) {
        const Renumbering& table = numbers[reference.table];
        visit(json, split(reference.place, '/'), [&](GltfJson& index) { renumber(index, table); });
    }
}

} // namespace trailbake
