#include "trailbake/import/gltf/file.h"

#include "trailbake/core/context.h"
#include "trailbake/core/text.h"

#include <tiny_gltf.h>

#include <charconv>

namespace trailbake {
namespace {

struct GlbChunks {
    std::string_view json;
    std::optional<std::string_view> binary;
};

GlbChunks split_glb(std::string_view bytes) {
    constexpr std::size_t header = 12;
    constexpr std::size_t chunk_header = 8;
    if (bytes.size() < header + chunk_header || load<std::uint32_t>(&bytes[8]) > bytes.size()) {
        fail("the file ends early, after {} bytes. Copy it again", bytes.size());
    }
    if (load<std::uint32_t>(&bytes[4]) != 2) {
        fail("this is GLB version {}. Export it as glTF 2.0", load<std::uint32_t>(&bytes[4]));
    }
    GlbChunks chunks;
    bytes = bytes.substr(0, std::max<std::size_t>(load<std::uint32_t>(&bytes[8]), header));
    for (bytes.remove_prefix(header); bytes.size() >= chunk_header;) {
        const std::size_t length = load<std::uint32_t>(bytes.data());
        const std::string_view type = bytes.substr(4, 4);
        bytes.remove_prefix(chunk_header);
        if (length > bytes.size()) {
            fail("a chunk runs past the end of the file. Export or copy it again");
        }
        if (type == "JSON") {
            chunks.json = bytes.substr(0, length);
        } else if (type.starts_with("BIN")) {
            chunks.binary = bytes.substr(0, length);
        }
        bytes.remove_prefix(length);
    }
    return chunks;
}

/// Refuses deep nesting before the parser has spent memory on it. Returns the top-level array of
/// animations, if the file spells its key plainly.
std::string_view scan_document(std::string_view text) {
    std::string_view animations;
    std::size_t depth = 0;
    std::size_t member = 0; // Where the current top-level array or object starts.
    bool in_string = false;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        if (letter == '"') {
            in_string = !in_string;
        } else if (in_string) {
            index += letter == '\\' ? 1 : 0;
        } else if (letter == '[' || letter == '{') {
            check_json_nesting(++depth);
            member = depth == 2 ? index : member;
        } else if ((letter == ']' || letter == '}') && depth > 0 && --depth == 1 &&
                   text.substr(0, member).ends_with(",\"animations\":")) {
            animations = text.substr(member, index + 1 - member);
        }
    }
    return animations;
}

/// Animations are about half of a character's document, so another thread parses them meanwhile.
GltfJson parse_document(std::string_view text) {
    constexpr std::size_t worth_a_thread = 100'000; // Bytes.
    if (const std::string_view animations = scan_document(text);
        animations.size() > worth_a_thread) {
        std::string rest(text);
        rest.replace(animations.data() - text.data(), animations.size(), "0");
        GltfJson document;
        GltfJson clips;
        in_parallel(2, [&](std::size_t part) {
            (part == 0 ? document : clips) =
                GltfJson::parse(part == 0 ? rest : animations, nullptr, false);
        });
        if (document.is_object() && clips.is_array()) {
            document["animations"] = std::move(clips);
            return document;
        }
    }
    return GltfJson::parse(text); // Only this knows the place of a fault.
}

/// An extension that the file cannot be read without must be one we decode, or one that leaves
/// nodes and their motion alone.
void check_required_extensions(const GltfJson& json) {
    constexpr std::array harmless{"*_materials_*",
                                  "*_texture_*",
                                  "*_lights_*",
                                  "KHR_draco_mesh_compression",
                                  "KHR_mesh_quantization",
                                  "???_meshopt_compression",
                                  "EXT_mesh_gpu_instancing",
                                  "KHR_animation_pointer",
                                  "KHR_node_visibility",
                                  "GODOT_single_root",
                                  "VRM",
                                  "VRMC_*"};
    for (const GltfJson& required : gltf_array(json, "extensionsRequired")) {
        const auto name = required.get<std::string>();
        if (std::ranges::none_of(
                harmless, [&](const char* pattern) { return matches_glob(pattern, name); })) {
            fail("the file requires the extension {}, which trailbake cannot read. Export it "
                 "without that",
                 name);
        }
    }
}

void load_buffers(GltfFile& file, std::optional<std::string_view> binary) {
    std::size_t total = 0;
    for (const GltfJson& buffer : gltf_array(file.json, "buffers")) {
        within(fmt::format("buffer {}", file.buffers.size()), [&] {
            const std::size_t length = gltf_size(buffer, "byteLength");
            Bytes bytes;
            if (buffer.contains("uri")) {
                const auto& uri = buffer.at("uri").get_ref<const std::string&>();
                bytes = uri.starts_with("data:") ? decode_data_uri(uri)
                                                 : read_buffer_file(file, uri, length);
            } else if (file.buffers.empty() && binary) {
                bytes = *binary;
            } else {
                file.buffers.emplace_back(); // A fallback: only a view into it is an error.
                return;
            }
            if (bytes.size() < length) {
                fail("it holds {} bytes of the {} stated. Copy it again", bytes.size(), length);
            }
            total += bytes.size();
            if (total > limits::file_bytes) {
                fail("the buffers are past the limit of {} MiB", limits::file_bytes >> 20U);
            }
            bytes.resize(length);
            file.buffers.push_back(std::move(bytes));
        });
    }
}

GltfFile::View checked_view(const GltfFile& file, const GltfJson& view, std::size_t buffers) {
    const GltfFile::View range{gltf_index(view, "buffer", buffers),
                               gltf_size(view, "byteOffset", 0), gltf_size(view, "byteLength"),
                               gltf_size(view, "byteStride", 0)};
    const std::size_t size = file.buffers[range.buffer].size();
    if (range.offset > size || range.length > size - range.offset) {
        fail("{} bytes from byte {} run past the end of buffer {}, which holds {}", range.length,
             range.offset, range.buffer, size);
    }
    return range;
}

std::string_view bytes_in(const GltfFile& file, const GltfFile::View& range) {
    return std::string_view(file.buffers[range.buffer]).substr(range.offset, range.length);
}

void load_views(GltfFile& file) {
    const std::size_t buffers = file.buffers.size();
    std::size_t decoded = 0;
    for (const GltfJson& view : gltf_array(file.json, "bufferViews")) {
        in_item("bufferView", file.views.size(), [&] {
            const GltfJson* compressed = meshopt_extension(view);
            if (compressed == nullptr) {
                file.views.push_back(checked_view(file, view, buffers));
                return;
            }
            const std::string_view source =
                bytes_in(file, checked_view(file, *compressed, buffers));
            Bytes bytes = decode_meshopt(*compressed, source, limits::file_bytes - decoded);
            decoded += bytes.size();
            file.views.push_back(
                {file.buffers.size(), 0, bytes.size(), gltf_size(view, "byteStride", 0)});
            file.buffers.push_back(std::move(bytes));
        });
    }
}

} // namespace

const GltfJson& gltf_array(const GltfJson& object, std::string_view key) {
    static const GltfJson none = GltfJson::array();
    const auto found = object.find(key);
    if (found == object.end()) {
        return none;
    }
    if (!found->is_array()) {
        fail("'{}' is not an array", key);
    }
    return *found;
}

std::span<GltfJson> gltf_items(GltfJson& object, std::string_view key) {
    const std::size_t count = gltf_array(object, key).size();
    return {count > 0 ? &object.at(key).front() : nullptr, count};
}

const GltfJson& sampler_accessor(const GltfJson& json, const GltfJson& sampler, const char* key) {
    return json.at("accessors").at(gltf_size(sampler, key));
}

bool GltfFile::uses(std::string_view extension) const {
    return contains(gltf_array(json, "extensionsUsed"), GltfJson(extension));
}

std::size_t gltf_size(const GltfJson& object, std::string_view key,
                      std::optional<std::size_t> fallback) {
    const auto found = object.find(key);
    if (found == object.end()) {
        if (!fallback) {
            fail("'{}' is missing", key);
        }
        return *fallback;
    }
    // The specification lets a whole number be written as 2.0.
    const double value = found->is_number() ? found->get<double>() : -1;
    if (value < 0 || value > std::numeric_limits<std::uint32_t>::max() ||
        value != std::floor(value)) {
        fail("'{}' is {:.40}, not a count or an index", key, found->dump());
    }
    return static_cast<std::size_t>(value);
}

std::size_t gltf_index(const GltfJson& object, std::string_view key, std::size_t count) {
    const std::size_t index = gltf_size(object, key);
    if (index >= count) {
        fail("'{}' is {}, out of range: there are only {}", key, index, count);
    }
    return index;
}

std::size_t checked_index(double number, std::size_t count, std::string_view what) {
    if (!(number >= 0 && number < static_cast<double>(count))) {
        fail("{} {} is out of range: there are only {}. Export the file again", what, number,
             count);
    }
    return static_cast<std::size_t>(number);
}

std::string_view view_bytes(const GltfFile& file, std::size_t view) {
    return bytes_in(file, file.views[view]);
}

std::optional<Path> uri_path(const GltfFile& file, std::string_view uri) {
    if (uri.starts_with("data:")) {
        return std::nullopt;
    }
    // tinygltf's decoder is for web forms, and would read "+" as a space.
    std::string text;
    for (std::size_t index = 0; index < uri.size(); ++index) {
        const char* digits = uri.data() + index + 1;
        unsigned code = 0;
        const bool escaped = uri[index] == '%' && index + 2 < uri.size() &&
                             std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        text += escaped ? static_cast<char>(code) : uri[index];
        index += escaped ? 2 : 0;
    }
    if (text.find_first_of(std::string_view(":\0", 2)) != std::string::npos ||
        to_path(text).has_root_path()) {
        return std::nullopt;
    }
    return plain_path(file.folder / to_path(text));
}

Bytes decode_data_uri(std::string_view uri) {
    const std::size_t start = uri.find(";base64,");
    std::vector<unsigned char> bytes;
    std::string type;
    // tinygltf knows only a few media types, and the type does not matter to us.
    if (start == std::string_view::npos ||
        !tinygltf::DecodeDataURI(&bytes, type,
                                 "data:application/octet-stream" + std::string(uri.substr(start)),
                                 0, false)) {
        fail("a data URI is not base64. Export the file again");
    }
    return {bytes.begin(), bytes.end()};
}

GltfFile read_gltf_file(std::string_view bytes, const Path& path) {
    const GlbChunks chunks = bytes.starts_with("glTF") ? split_glb(bytes) : GlbChunks{bytes};

    return reading_gltf([&] {
        GltfFile file{parse_document(chunks.json), plain_path(path.parent_path())};
        if (!file.json.contains("asset")) {
            fail("this is JSON, but not glTF: it has no 'asset'");
        }
        const auto version = file.json.at("asset").at("version").get<std::string>();
        if (!version.starts_with("2.")) {
            fail("this is glTF {}. Export it as glTF 2.0", version);
        }
        check_required_extensions(file.json);
        forget_unused_files(file);
        load_buffers(file, chunks.binary);
        load_views(file);
        clear_unused_bytes(file);
        check_accessors(file);
        return file;
    });
}

} // namespace trailbake
