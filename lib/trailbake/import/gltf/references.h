#pragma once

#include "trailbake/import/gltf/file.h"

namespace trailbake {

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

} // namespace trailbake
