#pragma once

#include "trailbake/import/gltf/file.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// A glTF document under construction, with all its data in buffer 0. Effects are only ever
/// appended, to an empty document or to a copy of a character's.
struct GltfDocument {
    GltfJson json = GltfJson::object();
    Bytes binary; ///< Always a multiple of four bytes.
    /// Unless empty, each added object is marked as this owner's, for `remove_owned` to find.
    std::string owner;
};

/// The key in `extras` that holds the metadata, or an object's owner.
constexpr const char* extras_key = "trailbake";

/// Empty if the object is not ours.
std::string owner_of(const GltfJson& object);

/// Appends to a top-level array, and returns the index.
std::size_t add_object(GltfDocument& document, const char* table, GltfJson object);

/// glTF aligns views and chunks to four bytes.
void pad_to_four(Bytes& bytes, char filler);

enum class ViewTarget { none = 0, vertices = 34962, indices = 34963 };

std::size_t add_view(GltfDocument& document, std::string_view bytes,
                     ViewTarget target = ViewTarget::none);

/// Numbers as they are written.
using Floats = std::vector<float>;

template <class Vector>
void append_floats(Floats& floats, const Vector& vector) {
    for (Eigen::Index index = 0; index < vector.size(); ++index) {
        floats.push_back(narrow(vector(index)));
    }
}

/// An accessor of `count` elements of `width` floats, from float `first` of a view on.
GltfJson float_accessor(std::size_t view, std::size_t first, std::size_t count, std::size_t width);

/// Adds a view and its accessor, and returns the accessor's index. Scalars and vertex data of
/// width 3 get the minimum and maximum that glTF wants for times and positions.
std::size_t add_floats(GltfDocument& document, const Floats& floats, std::size_t width,
                       ViewTarget target = ViewTarget::none);

/// Our JSON as a part of a document, with its numbers as format_json prints them.
GltfJson to_gltf_json(const Json& value);

/// One self-contained file: GLB if `binary`, otherwise glTF with its buffer in a data URI.
Bytes serialise(GltfDocument document, bool binary);

} // namespace trailbake
