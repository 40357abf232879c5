#include "trailbake/write/gltf/effect.h"

namespace trailbake {
namespace {

constexpr std::array owned_tables{"nodes",  "meshes",   "skins",     "materials",  "textures",
                                  "images", "samplers", "accessors", "bufferViews"};

/// What a removal does to one table.
struct TableChange {
    Renumbering numbers;
    std::vector<bool> foreign; ///< For each old item, whether someone else than we added it.
};
using TableChanges = std::map<std::string, TableChange>;

Renumbering numbers_without(const GltfJson& items,
                            const std::function<bool(const GltfJson&)>& goes) {
    std::size_t next = 0;
    return mapped(items, [&](const GltfJson& item) {
        return goes(item) ? std::nullopt : std::optional(next++);
    });
}

bool is_removed(const Renumbering& numbers, std::size_t index) {
    return index < numbers.size() && !numbers[index];
}

/// glTF allows no empty array, so one that loses all its items goes too.
void remove_items(GltfJson& holder, const std::string& key, const Renumbering& numbers) {
    GltfJson kept = GltfJson::array();
    for (std::size_t index = 0; index < gltf_array(holder, key).size(); ++index) {
        if (!is_removed(numbers, index)) {
            kept.push_back(std::move(holder[key][index]));
        }
    }
    if (!kept.empty()) {
        holder[key] = std::move(kept);
    } else if (!numbers.empty()) {
        holder.erase(key);
    }
}

/// Takes removed nodes out of the list `key` of each item of `table`.
void unlist_nodes(GltfJson& json, const char* table, const char* key, const Renumbering& nodes) {
    const auto goes = [&](const GltfJson& node) {
        return is_removed(nodes, node.get<std::size_t>());
    };
    for (GltfJson& item : gltf_items(json, table)) {
        remove_items(item, key, numbers_without(gltf_array(item, key), goes));
    }
}

void remove_channels(GltfJson& animation, const Renumbering& accessors) {
    const Renumbering samplers =
        numbers_without(gltf_array(animation, "samplers"), [&](const GltfJson& sampler) {
            return is_removed(accessors, gltf_size(sampler, "output"));
        });
    const Renumbering channels =
        numbers_without(gltf_array(animation, "channels"), [&](const GltfJson& channel) {
            return !samplers[gltf_index(channel, "sampler", samplers.size())];
        });
    for (GltfJson& channel : gltf_items(animation, "channels")) {
        channel["sampler"] = samplers[gltf_size(channel, "sampler")].value_or(0);
    }
    remove_items(animation, "samplers", samplers);
    remove_items(animation, "channels", channels);
}

[[noreturn]] void refuse_unknown(const GltfReference& reference, std::string_view table) {
    fail("the extension {} may point into '{}' by the number {}, which replacing the effect would "
         "change. Embed into the original character",
         reference.unknown_extension, table, reference.index);
}

/// Throws if a number in an unknown extension may be an index that changes. If its key names no
/// table, it counts only as the index of an object that we did not add: small numbers are
/// everywhere, and would otherwise keep any effect from being replaced.
void check_unknown(const GltfReference& reference, const TableChanges& changes) {
    for (const auto& change : changes) {
        const Renumbering& numbers = change.second.numbers;
        const std::size_t index = reference.index;
        if (index < numbers.size() && numbers[index] != index &&
            (reference.table.empty() ? change.second.foreign[index]
                                     : reference.table == change.first)) {
            refuse_unknown(reference, change.first);
        }
    }
}

void renumber(const GltfReference& reference, const TableChanges& changes) {
    const auto change = changes.find(reference.table);
    if (change == changes.end() || reference.index >= change->second.numbers.size()) {
        return;
    }
    const std::optional<std::size_t> number = change->second.numbers[reference.index];
    if (!number) {
        fail("another tool has tied the embedded effect to the rest of the file, so it cannot be "
             "replaced. Embed into the original character");
    }
    set_index(reference, *number);
}

/// Cuts the bytes of each of the owner's views, except any that another view shares. Cuts are
/// multiples of 4 bytes, to keep alignment. Returns whether bytes that we did not add have moved.
bool remove_bytes(GltfDocument& document, const std::string& owner) {
    std::vector<GltfJson*> ranges = buffer_ranges(document.json);
    std::erase_if(ranges, [](const GltfJson* range) { return gltf_size(*range, "buffer") != 0; });
    std::ranges::stable_sort(
        ranges, {}, [](const GltfJson* range) { return gltf_size(*range, "byteOffset", 0); });
    Bytes kept;
    std::size_t done = 0;       // Of the old bytes, those that are copied or cut.
    std::size_t needed_end = 0; // Of the ranges so far that stay.
    bool moved_foreign = false;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        GltfJson& range = *ranges[index];
        const std::size_t offset = gltf_size(range, "byteOffset", 0);
        const std::size_t end = offset + gltf_size(range, "byteLength");
        if (owner_of(range) != owner) {
            needed_end = std::max(needed_end, end);
            if (done > kept.size()) {
                range["byteOffset"] = offset - (done - kept.size());
                moved_foreign = moved_foreign || owner_of(range).empty();
            }
            continue;
        }
        const std::size_t next = index + 1 < ranges.size()
                                     ? gltf_size(*ranges[index + 1], "byteOffset", 0)
                                     : document.binary.size();
        const std::size_t from = (std::max({offset, needed_end, done}) + 3) / 4 * 4;
        const std::size_t to = std::min({end + 3, next, document.binary.size()}) / 4 * 4;
        if (from < to) {
            kept.append(document.binary, done, from - done);
            done = to;
        }
    }
    document.binary = kept.append(document.binary, done);
    return moved_foreign;
}

} // namespace

void remove_owned(GltfDocument& document, const std::string& owner) {
    GltfJson& json = document.json;
    const auto owned = [&](const GltfJson& object) { return owner_of(object) == owner; };
    if (std::ranges::none_of(gltf_array(json, "accessors"), owned)) {
        return;
    }
    const bool moved_bytes = remove_bytes(document, owner);
    TableChanges changes;
    for (const char* table : owned_tables) {
        TableChange& change = changes[table];
        change.numbers = numbers_without(gltf_array(json, table), owned);
        change.foreign = mapped(gltf_array(json, table),
                                [](const GltfJson& item) { return owner_of(item).empty(); });
        remove_items(json, table, change.numbers);
    }
    if (json.contains(GltfJson::json_pointer(vrm_material_list))) {
        remove_items(json["extensions"]["VRM"], "materialProperties", changes["materials"].numbers);
    }
    unlist_nodes(json, "scenes", "nodes", changes["nodes"].numbers);
    unlist_nodes(json, "nodes", "children", changes["nodes"].numbers);
    for (GltfJson& animation : gltf_items(json, "animations")) {
        remove_channels(animation, changes["accessors"].numbers);
    }
    for (const GltfReference& reference : find_references(json)) {
        if (reference.unknown_extension.empty()) {
            renumber(reference, changes);
        } else if (reference.table == "buffers" && moved_bytes) {
            refuse_unknown(reference, "buffers");
        } else {
            check_unknown(reference, changes);
        }
    }
}

// Objects of one owner keep their order.
Renumbering numbers_in_copy(const GltfJson& source, const GltfJson& copy, std::string_view table) {
    std::map<std::string, std::vector<std::size_t>> left;
    const GltfJson& copied = gltf_array(copy, table);
    for (std::size_t index = copied.size(); index-- > 0;) {
        left[owner_of(copied[index])].push_back(index);
    }
    Renumbering numbers;
    for (const GltfJson& item : gltf_array(source, table)) {
        std::vector<std::size_t>& same_owner = left[owner_of(item)];
        numbers.emplace_back();
        if (!same_owner.empty()) {
            numbers.back() = same_owner.back();
            same_owner.pop_back();
        }
    }
    return numbers;
}

std::vector<GltfJson*> buffer_ranges(GltfJson& json) {
    std::vector<GltfJson*> ranges;
    for (GltfJson& view : gltf_items(json, "bufferViews")) {
        ranges.push_back(&view);
        for (const char* name : meshopt_names) {
            if (view.contains("extensions") && view["extensions"].contains(name)) {
                ranges.push_back(&view["extensions"][name]);
            }
        }
    }
    return ranges;
}

} // namespace trailbake
