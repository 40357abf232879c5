#include "trailbake/write/character.h"

#include "trailbake/core/image.h"
#include "trailbake/import/gltf/meshopt.h"

namespace trailbake {
namespace {

/// Where one of the source's buffers went.
struct MovedBuffer {
    std::size_t buffer = 0;
    std::size_t offset = 0;
};

void move_range(GltfJson& range, const std::vector<MovedBuffer>& moves) {
    const MovedBuffer& move = moves[gltf_index(range, "buffer", moves.size())];
    range["buffer"] = move.buffer;
    if (move.offset > 0) {
        range["byteOffset"] = gltf_size(range, "byteOffset", 0) + move.offset;
    }
}

/// A meshopt fallback has no data, and stays a buffer of its own.
void join_buffers(GltfDocument& document, const GltfFile& file) {
    const GltfJson& sources = gltf_array(file.json, "buffers");
    GltfJson buffers = GltfJson::array({GltfJson::object()});
    std::vector<MovedBuffer> moves;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (file.buffers[index].empty()) {
            moves.push_back({buffers.size(), 0});
            buffers.push_back(sources[index]);
            continue;
        }
        if (document.binary.empty()) {
            buffers[0] = sources[index];
            buffers[0].erase("uri");
        }
        moves.push_back({0, document.binary.size()});
        document.binary += file.buffers[index];
        pad_to_four(document.binary, '\0');
    }
    document.json["buffers"] = std::move(buffers);
    for (std::size_t index = 0; index < file.views.size(); ++index) {
        GltfJson& view = document.json["bufferViews"][index];
        move_range(view, moves);
        if (meshopt_extension(view) != nullptr) {
            move_range(view["extensions"]["EXT_meshopt_compression"], moves);
        }
    }
}

/// Only what is an image by its content is taken in, so that a URI cannot pull any other file of
/// the machine into the output.
void take_in_image(CharacterCopy& copy, GltfJson& image, const GltfFile& file) {
    const auto uri = image.at("uri").get<std::string>();
    const bool inline_data = uri.starts_with("data:");
    const std::optional<Path> path = uri_path(file, uri);
    std::error_code ignored;
    Bytes bytes;
    if (inline_data) {
        bytes = decode_data_uri(uri);
    } else if (path) {
        bytes = std::filesystem::is_regular_file(*path, ignored) ? read_file(*path) : Bytes();
        copy.image_files.push_back(*path);
    }
    const std::string type = image_type(bytes);
    if (!type.empty()) {
        image.erase("uri");
        image["mimeType"] = type;
        image["bufferView"] = add_view(copy.document, bytes);
    } else if (!inline_data) {
        copy.notes.push_back(fmt::format(
            "the texture '{}' is missing or of an unknown type, so its URI stays as it is", uri));
    }
}

} // namespace

CharacterCopy copy_character(const GltfFile& file) {
    CharacterCopy copy{{file.json}};
    join_buffers(copy.document, file);
    for (std::size_t index = 0; index < gltf_array(file.json, "images").size(); ++index) {
        GltfJson& image = copy.document.json["images"][index];
        if (image.contains("uri")) {
            take_in_image(copy, image, file);
        }
    }
    return copy;
}

} // namespace trailbake
