#include "trailbake/core/context.h"
#include "trailbake/write/gltf/effect.h"

namespace trailbake {
namespace {

/// Where one of the source's buffers went.
struct MovedBuffer {
    std::size_t buffer = 0;
    std::size_t offset = 0;
};

/// We could mend the index that an unknown extension holds, but not the offset that goes with it.
void refuse_unknown_ranges(GltfJson& json, const std::vector<MovedBuffer>& moves) {
    if (moves.size() < 2) {
        return;
    }
    for (const GltfReference& reference : find_references(json)) {
        const bool may_be_buffer =
            reference.table == "buffers" ||
            (reference.table.empty() && reference.holder_table.starts_with("buffer"));
        const std::size_t index = reference.index;
        const bool has_moved =
            index < moves.size() && (moves[index].buffer != index || moves[index].offset > 0);
        if (!reference.unknown_extension.empty() && may_be_buffer && has_moved) {
            fail("the extension {} may point into buffer {}, which a copy must move. Export the "
                 "character with one buffer, or without that extension",
                 reference.unknown_extension, index);
        }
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
            // The joined buffer is like the first, but no longer another file, or only a fallback.
            buffers[0] = sources[index];
            buffers[0].erase("uri");
            if (meshopt_extension(buffers[0]) != nullptr) {
                buffers[0].erase("extensions");
            }
        }
        moves.push_back({0, document.binary.size()});
        document.binary += file.buffers[index];
        pad_to_four(document.binary, '\0');
    }
    refuse_unknown_ranges(document.json, moves);
    document.json["buffers"] = std::move(buffers);
    for (GltfJson* range : buffer_ranges(document.json)) {
        const MovedBuffer& move = moves[gltf_index(*range, "buffer", moves.size())];
        (*range)["buffer"] = move.buffer;
        if (move.offset > 0) {
            (*range)["byteOffset"] = gltf_size(*range, "byteOffset", 0) + move.offset;
        }
    }
}

/// Only what is an image by its content is taken in, so that a URI cannot pull any other file of
/// the machine into the output.
void take_in_image(GltfDocument& copy, GltfJson& image, const GltfFile& file) {
    const auto uri = image.at("uri").get<std::string>();
    const bool inline_data = uri.starts_with("data:");
    const std::optional<Path> path = uri_path(file, uri);
    std::error_code ignored;
    Bytes bytes;
    if (inline_data) {
        bytes = decode_data_uri(uri);
    } else if (path) {
        bytes = std::filesystem::is_regular_file(*path, ignored) ? read_file(*path) : Bytes();
        depend_on(*path);
    }
    const std::string type = image_type(bytes);
    if (!type.empty()) {
        image.erase("uri");
        image["mimeType"] = type;
        image["bufferView"] = add_view(copy, bytes);
    } else if (!inline_data) {
        note("the texture '{}' is missing or of an unknown type, so its URI stays as it is", uri);
    }
}

} // namespace

GltfDocument copy_character(const GltfFile& file) {
    std::ranges::for_each(file.notes, add_note);
    GltfDocument copy{file.json};
    join_buffers(copy, file);
    for (GltfJson& image : gltf_items(copy.json, "images")) {
        if (image.contains("uri")) {
            take_in_image(copy, image, file);
        }
    }
    return copy;
}

} // namespace trailbake
