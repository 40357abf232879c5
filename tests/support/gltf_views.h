#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/json.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

#include <map>

namespace trailbake::test {

/// Adds a buffer with one view of it, and returns the view's index.
template <class Number>
std::size_t add_view(Json& document, const std::vector<Number>& numbers) {
    const Bytes bytes(reinterpret_cast<const char*>(numbers.data()),
                      numbers.size() * sizeof(Number));
    document["bufferViews"].push_back(
        {{"buffer", document["buffers"].size()}, {"byteLength", bytes.size()}});
    document["buffers"].push_back(
        {{"byteLength", bytes.size()},
         {"uri", "data:application/gltf-buffer;base64," + to_base64(bytes)}});
    return document["bufferViews"].size() - 1;
}

/// Adds an accessor with a view of its own, and returns its index.
template <class Number>
std::size_t add_accessor(Json& document, const std::vector<Number>& numbers, std::string_view type,
                         int component_type = 5126 /* FLOAT */) {
    const std::map<std::string_view, std::size_t> widths{
        {"SCALAR", 1}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const std::size_t view = add_view(document, numbers);
    document["accessors"].push_back({{"bufferView", view},
                                     {"componentType", component_type},
                                     {"count", numbers.size() / widths.at(type)},
                                     {"type", type}});
    return document["accessors"].size() - 1;
}

} // namespace trailbake::test
