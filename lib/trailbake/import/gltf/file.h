#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/core/files.h"
#include "trailbake/core/json.h"

#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <memory>
#include <span>

namespace trailbake {

/// A glTF document. Its keys are sorted, which parses faster than keeping their order.
using GltfJson = nlohmann::json;

/// A glTF or GLB file with its buffers loaded, and every view and accessor checked against them.
struct GltfFile {
    struct View {
        std::size_t buffer = 0; ///< Into `buffers`.
        std::size_t offset = 0;
        std::size_t length = 0;
        std::size_t stride = 0; ///< 0 when packed.
    };

    GltfJson json;
    Path folder; ///< Where relative URIs start.
    /// The document's buffers in order, empty for a meshopt fallback; then each decoded view.
    std::vector<Bytes> buffers;
    std::vector<View> views;
    std::size_t side_bytes = 0;     ///< Of the buffers that are files of their own.
    std::vector<std::string> notes; ///< On its side files, for whoever publishes their content.

    bool uses(std::string_view extension) const;
};

/// `path` only locates side files. Errors do not name it.
GltfFile read_gltf_file(std::string_view bytes, const Path& path);

/// A top-level array, or a member array of any object; empty if absent.
const GltfJson& gltf_array(const GltfJson& object, std::string_view key);
std::span<GltfJson> gltf_items(GltfJson& object, std::string_view key); ///< The same, to edit.

/// The accessor that is a sampler's "input" or "output".
const GltfJson& sampler_accessor(const GltfJson& json, const GltfJson& sampler, const char* key);

/// The parts of a node's transform, as a channel names them.
inline constexpr std::array channel_paths{"translation", "rotation", "scale"};

/// A member that must be a whole number of 0 or more. With a `fallback` it may be absent.
std::size_t gltf_size(const GltfJson& object, std::string_view key,
                      std::optional<std::size_t> fallback = std::nullopt);

/// A member that must be an index into a table of `count` items.
std::size_t gltf_index(const GltfJson& object, std::string_view key, std::size_t count);

/// The same for a number that is already read. `what` names the table's items.
std::size_t checked_index(double number, std::size_t count, std::string_view what);

template <class Item>
const Item& checked_item(const std::vector<Item>& items, int index, std::string_view what) {
    return items[checked_index(index, items.size(), what)];
}

std::string_view view_bytes(const GltfFile& file, std::size_t view);

/// The file that a relative URI names; empty for a data URI, a URL or an absolute path.
std::optional<Path> uri_path(const GltfFile& file, std::string_view uri);

/// The content of a base64 data URI.
Bytes decode_data_uri(std::string_view uri);

/// Runs `work`, and names the item in any Error. That is formatted only on failure: files have
/// thousands of accessors.
template <class Work>
auto in_item(const char* kind, std::size_t index, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        fail("{} {}: {}. Export the file again", kind, index, error.what());
    }
}

/// Runs `work`, and reports a missing or mistyped member of the document as an Error.
template <class Work>
decltype(auto) reading_gltf(Work&& work) {
    return reading_json("not valid glTF", "Export or copy it again", work);
}

/// A number in a document that is, or may be, an index into one of its top-level arrays.
struct GltfReference {
    /// Such as "nodes". In an unknown extension it is a guess from the key, and may be empty.
    std::string table;
    std::size_t index = 0;
    GltfJson* value = nullptr; ///< The number, or a JSON pointer that has it as its second step.
    std::string holder_table;  ///< The top-level member that it is in,
    std::size_t holder = 0;    ///< and the item of that.
    std::string unknown_extension; ///< Empty if the number is certainly an index.
};

/// Those of glTF itself and of the extensions that we know, and each whole number in any other
/// extension. They last until the document's structure changes.
std::vector<GltfReference> find_references(GltfJson& document);

/// The table and index at which a JSON pointer such as "/materials/2/emissiveFactor" starts.
std::optional<GltfReference> pointer_reference(GltfJson& pointer);

void set_index(const GltfReference& reference, std::size_t index);

// A model names files beside it, and --embed and previews publish what they read. So a model from
// a stranger must not be able to bring in just any file of the machine.

/// Puts a blank in place of each buffer and image in another file that the model does not use, so
/// that nothing opens it and all indices stay. Notes those, and each file outside its folder.
void forget_unused_files(GltfFile& file);

/// The bytes of a buffer that is another file. Throws unless that file's real name has a buffer's
/// extension, or it is binary, of the stated `length`, and in the model's folder but not hidden.
Bytes read_buffer_file(GltfFile& file, const std::string& uri, std::size_t length);

/// Zeroes what no view covers in the buffers from outside the model's folder, which are not the
/// model's as a whole. The views must have been checked.
void clear_unused_bytes(GltfFile& file);

/// A little-endian number at any alignment.
template <class Number>
Number load(const char* bytes) {
    static_assert(std::endian::native == std::endian::little);
    Number number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

/// An accessor's numbers, after normalisation and sparse substitution. All are finite.
struct Accessor {
    std::size_t count = 0;
    std::size_t width = 1; ///< Numbers in each element.
    std::vector<double> numbers;
};

/// Throws unless every accessor lies within its view.
void check_accessors(const GltfFile& file);

Accessor read_accessor(const GltfFile& file, std::size_t index);

/// Reads the accessor that the member `key` of `owner` points to. One with no view is zeros,
/// which is also what a Draco mesh looks like.
Accessor read_accessor(const GltfFile& file, const GltfJson& owner, std::string_view key);

constexpr const char* draco_extension = "KHR_draco_mesh_compression";

inline bool is_draco(const GltfJson& primitive) {
    return primitive.contains("extensions") && primitive.at("extensions").contains(draco_extension);
}

/// A primitive's attributes by name, and its "indices", from its object for that extension.
std::map<std::string, Accessor> decode_draco(const GltfFile& file, const GltfJson& extension);

inline constexpr std::array meshopt_names{"EXT_meshopt_compression", "KHR_meshopt_compression"};

/// A buffer view's object of either name, or null.
const GltfJson* meshopt_extension(const GltfJson& view);

/// Decodes the bytes that `extension` describes. Throws if they would be more than `room`.
Bytes decode_meshopt(const GltfJson& extension, std::string_view source, std::size_t room);

// What KHR_meshopt_compression adds to the EXT_ extension, after appendices A and B of its
// specification. Debian 12's meshoptimizer 0.18 has neither; with 0.25 or later, this file can go.

/// Fills `elements`, a whole number of `stride` bytes, from attributes in version 1 of the stream.
void decode_meshopt_version_1(std::string_view source, std::size_t stride, Bytes& elements);

/// The COLOR filter: YCoCg and alpha to RGBA, in place. `stride` is 4 or 8.
void decode_meshopt_colors(Bytes& elements, std::size_t stride);

/// A mesh's morph weights, or the value at a KHR_animation_pointer. Each of its numbers is one
/// Property of the rig.
struct GltfProperty {
    std::string pointer;
    GltfJson channel; ///< The first that animates it, or one that would.
    std::map<std::size_t, const GltfJson*> samplers; ///< By animation.
    int node = no_node;                              ///< In the file, if the property is a node's.
    int first = 0;                                   ///< Among the rig's properties.
    int count = 0;
};

/// In the order of the rig's properties. They point into the document.
std::vector<GltfProperty> find_gltf_properties(const GltfJson& json);

void add_gltf_properties(Rig& rig, const GltfJson& json, const std::vector<GltfProperty>& found);

} // namespace trailbake
