#include "trailbake/import/gltf/file.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

/// Elements in a buffer view, checked to lie within it.
struct Elements {
    const char* first = nullptr;
    std::size_t stride = 0;
    std::size_t type = 0;
};

std::size_t element_width(const GltfJson& accessor) {
    static const std::map<std::string, std::size_t> widths{{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3},
                                                           {"VEC4", 4},   {"MAT2", 4}, {"MAT3", 9},
                                                           {"MAT4", 16}};
    const auto found = widths.find(accessor.at("type").get_ref<const std::string&>());
    if (found == widths.end()) {
        fail("'{}' is not a type of accessor", accessor.at("type").get<std::string>());
    }
    return found->second;
}

/// `place` has the view and offset, and `typed` has the component type.
Elements find_elements(const GltfFile& file, const GltfJson& place, const GltfJson& typed,
                       std::size_t count, std::size_t width) {
    const std::size_t type = gltf_size(typed, "componentType");
    if (type < TINYGLTF_COMPONENT_TYPE_BYTE || type > TINYGLTF_COMPONENT_TYPE_FLOAT ||
        type == TINYGLTF_COMPONENT_TYPE_INT) {
        fail("{} is not a component type", type);
    }
    const std::size_t view = gltf_index(place, "bufferView", file.views.size());
    const std::string_view bytes = view_bytes(file, view);
    const std::size_t offset = gltf_size(place, "byteOffset", 0);
    const std::size_t size = width * tinygltf::GetComponentSizeInBytes(type);
    const std::size_t stride = file.views[view].stride == 0 ? size : file.views[view].stride;
    if (stride < size || offset + size > bytes.size() ||
        count - 1 > (bytes.size() - offset - size) / stride) {
        fail("a count of {} elements of {} bytes from byte {} runs past the end of bufferView {}, "
             "which holds {}",
             count, size, offset, view, bytes.size());
    }
    return {bytes.data() + offset, stride, type};
}

template <class Integer>
double load_integer(const char* element, std::size_t part, bool normalised) {
    const double value = load<Integer>(element + part * sizeof(Integer));
    return normalised ? std::max(value / std::numeric_limits<Integer>::max(), -1.0) : value;
}

double component(const Elements& elements, std::size_t element, std::size_t part, bool normalised) {
    const char* bytes = elements.first + element * elements.stride;
    switch (elements.type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
        return load_integer<std::int8_t>(bytes, part, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return load_integer<std::uint8_t>(bytes, part, normalised);
    case TINYGLTF_COMPONENT_TYPE_SHORT:
        return load_integer<std::int16_t>(bytes, part, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return load_integer<std::uint16_t>(bytes, part, normalised);
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return load_integer<std::uint32_t>(bytes, part, false);
    default:
        return load<float>(bytes + part * sizeof(float));
    }
}

struct AccessorLayout {
    std::size_t count = 0;
    std::size_t width = 0;
    std::optional<Elements> dense;
    std::size_t sparse_count = 0;
    Elements sparse_indices;
    Elements sparse_values;
};

AccessorLayout find_layout(const GltfFile& file, const GltfJson& accessor) {
    AccessorLayout layout{gltf_size(accessor, "count"), element_width(accessor)};
    if (layout.count == 0) {
        fail("its count is 0");
    }
    if (accessor.contains("bufferView")) {
        layout.dense = find_elements(file, accessor, accessor, layout.count, layout.width);
    }
    if (const auto sparse = accessor.find("sparse"); sparse != accessor.end()) {
        layout.sparse_count = gltf_size(*sparse, "count");
        const GltfJson& indices = sparse->at("indices");
        layout.sparse_indices = find_elements(file, indices, indices, layout.sparse_count, 1);
        layout.sparse_values =
            find_elements(file, sparse->at("values"), accessor, layout.sparse_count, layout.width);
    }
    return layout;
}

Accessor decode_accessor(const GltfFile& file, const GltfJson& accessor) {
    const AccessorLayout layout = find_layout(file, accessor);
    if (layout.count > limits::array_bytes / sizeof(double) / layout.width) {
        fail("{} elements are past the limit of {} MiB", layout.count, limits::array_bytes >> 20U);
    }
    const bool normalised = accessor.value("normalized", false);
    Accessor result{layout.count, layout.width, std::vector<double>(layout.count * layout.width)};
    const auto copy = [&](const Elements& elements, std::size_t from, std::size_t to) {
        for (std::size_t part = 0; part < layout.width; ++part) {
            const double number = component(elements, from, part, normalised);
            if (!std::isfinite(number)) {
                fail("element {} is {}", to, number);
            }
            result.numbers[to * layout.width + part] = number;
        }
    };
    for (std::size_t element = 0; layout.dense && element < layout.count; ++element) {
        copy(*layout.dense, element, element);
    }
    for (std::size_t element = 0; element < layout.sparse_count; ++element) {
        const double target = component(layout.sparse_indices, element, 0, false);
        if (!(target >= 0 && target < static_cast<double>(layout.count))) {
            fail("sparse index {} is out of range: there are only {}", target, layout.count);
        }
        copy(layout.sparse_values, element, static_cast<std::size_t>(target));
    }
    return result;
}

} // namespace

void check_accessors(const GltfFile& file) {
    const GltfJson& accessors = gltf_array(file.json, "accessors");
    for (std::size_t index = 0; index < accessors.size(); ++index) {
        in_item("accessor", index, [&] { return find_layout(file, accessors[index]); });
    }
}

Accessor read_accessor(const GltfFile& file, const GltfJson& owner, std::string_view key) {
    return read_accessor(file, gltf_index(owner, key, gltf_array(file.json, "accessors").size()));
}

Accessor read_accessor(const GltfFile& file, std::size_t index) {
    const GltfJson& accessors = gltf_array(file.json, "accessors");
    checked_index(static_cast<double>(index), accessors.size(), "accessor");
    return reading_gltf([&] {
        return in_item("accessor", index, [&] { return decode_accessor(file, accessors[index]); });
    });
}

} // namespace trailbake
