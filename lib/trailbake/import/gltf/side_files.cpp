#include "trailbake/core/image.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

#include <set>

namespace trailbake {
namespace {

/// For each table, the items in use.
using UsedItems = std::map<std::string, std::set<std::size_t>>;

/// An item of these tables is in use only if something in use points to it. A table comes before
/// those that it points into. Items of all other tables count as in use.
constexpr std::array dependent_tables{"textures", "images", "accessors", "bufferViews"};

UsedItems find_used(GltfJson& json) {
    const std::vector<GltfReference> references = find_references(json);
    UsedItems used;
    for (const GltfReference& reference : references) {
        if (!contains(dependent_tables, reference.holder_table)) {
            used[reference.table].insert(reference.index);
        }
    }
    for (const char* table : dependent_tables) {
        for (const GltfReference& reference : references) {
            if (reference.holder_table == table && used[table].contains(reference.holder)) {
                used[reference.table].insert(reference.index);
            }
        }
    }
    return used;
}

/// The file that a buffer or an image is in, if it has one of its own.
std::optional<Path> own_file(const GltfFile& file, const GltfJson& item) {
    return item.contains("uri") ? uri_path(file, item.at("uri").get_ref<const std::string&>())
                                : std::nullopt;
}

GltfJson blank_picture(GltfJson image) {
    image.erase("bufferView");
    image.erase("mimeType");
    image["uri"] = "data:image/png;base64," + to_base64(encode_png(blank_image(1, 1)));
    return image;
}

GltfJson blank_buffer() {
    return {{"byteLength", 4}, {"uri", "data:application/octet-stream;base64,AAAAAA=="}};
}

/// Shrinks each unused view into one of `buffers` to the first bytes of a blank buffer, and takes
/// it from the accessors and images that had it, which are unused too.
void blank_unused_views(GltfJson& json, UsedItems& used, const std::set<std::size_t>& buffers) {
    const std::vector<GltfReference> references = find_references(json);
    std::set<std::size_t> views;
    for (const GltfReference& reference : references) {
        if (reference.holder_table == "bufferViews" && reference.table == "buffers" &&
            buffers.contains(reference.index) && !used["bufferViews"].contains(reference.holder)) {
            views.insert(reference.holder);
        }
    }
    if (views.empty()) {
        return;
    }
    for (const GltfReference& reference : references) {
        if (reference.table != "bufferViews" || !views.contains(reference.index)) {
            continue;
        }
        if (reference.holder_table == "images") {
            json["images"][reference.holder] = blank_picture(json["images"][reference.holder]);
        } else if (reference.holder_table == "accessors") {
            for (const char* key : {"bufferView", "byteOffset", "sparse", "min", "max"}) {
                json["accessors"][reference.holder].erase(key);
            }
        }
    }
    for (const std::size_t view : views) {
        json["bufferViews"][view] = {{"buffer", json["buffers"].size()}, {"byteLength", 4}};
    }
    json["buffers"].push_back(blank_buffer());
}

bool is_hidden(const Path& path) {
    return std::ranges::any_of(path,
                               [](const Path& step) { return to_text(step).starts_with('.'); });
}

} // namespace

void forget_unused_files(GltfFile& file) {
    std::optional<UsedItems> used; // Most models name no file, and are spared the search.
    std::set<std::size_t> not_own;
    for (const std::string table : {"images", "buffers"}) {
        for (std::size_t index = 0; index < gltf_array(file.json, table).size(); ++index) {
            GltfJson& item = file.json[table][index];
            const std::optional<Path> path = own_file(file, item);
            if (!path) {
                continue;
            }
            if (!used) {
                used = find_used(file.json);
            }
            const bool unused = !(*used)[table].contains(index);
            const bool outside = !lies_within(*path, file.folder);
            if (table == "buffers" && (unused || outside)) {
                not_own.insert(index);
            }
            std::error_code missing;
            const auto uri = item.at("uri").get<std::string>();
            if (unused) {
                file.notes.push_back(
                    fmt::format("'{}' is left out, since the model does not use it", uri));
                item = table == "images" ? blank_picture(item) : blank_buffer();
            } else if (outside && std::filesystem::exists(*path, missing)) {
                file.notes.push_back(fmt::format("the model uses '{}' from outside its folder: {}",
                                                 uri, to_text(real_path(*path))));
            }
        }
    }
    if (!not_own.empty()) {
        blank_unused_views(file.json, *used, not_own);
    }
}

Bytes read_buffer_file(GltfFile& file, const std::string& uri, std::size_t length) {
    const std::optional<Path> path = uri_path(file, uri);
    const Path real = path ? real_path(*path) : Path();
    const std::string extension = extension_of(real);
    const bool named_so = extension == ".bin" || extension == ".glbin" || extension == ".glbuf";
    if (named_so || (path && !is_hidden(real.lexically_proximate(real_path(file.folder))) &&
                     lies_within(real, file.folder))) {
        Bytes bytes = read_file(*path);
        file.side_bytes += bytes.size();
        const bool is_text = bytes.find('\0') == Bytes::npos;
        if (named_so || (!is_text && bytes.size() < length + 4)) {
            return bytes;
        }
    }
    fail("'{}' is not a .bin file at a relative path. Put the buffer beside the file", uri);
}

void clear_unused_bytes(GltfFile& file) {
    const GltfJson& buffers = gltf_array(file.json, "buffers");
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        const std::optional<Path> path = own_file(file, buffers[index]);
        if (!path || lies_within(*path, file.folder)) {
            continue;
        }
        const Bytes& whole = file.buffers[index];
        Bytes kept(whole.size(), '\0');
        for (const GltfJson& view : gltf_array(file.json, "bufferViews")) {
            for (const GltfJson* range : {&view, meshopt_extension(view)}) {
                if (range != nullptr && gltf_size(*range, "buffer") == index) {
                    const std::size_t offset =
                        std::min(gltf_size(*range, "byteOffset", 0), whole.size());
                    whole.copy(kept.data() + offset, gltf_size(*range, "byteLength"), offset);
                }
            }
        }
        file.buffers[index] = std::move(kept);
    }
}

} // namespace trailbake
