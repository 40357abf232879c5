#pragma once

#include "trailbake/import/gltf/file.h"

#include <bit>
#include <cstring>

namespace trailbake {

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

} // namespace trailbake
