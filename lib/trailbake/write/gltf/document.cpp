#include "trailbake/write/gltf/document.h"

#include "trailbake/core/text.h"

namespace trailbake {

void pad_to_four(Bytes& bytes, char filler) {
    bytes.append((4 - bytes.size() % 4) % 4, filler);
}

std::string owner_of(const GltfJson& object) {
    const auto extras = object.find("extras");
    if (extras == object.end()) {
        return {};
    }
    const auto owner = extras->find(extras_key);
    return owner != extras->end() && owner->is_string() ? owner->get<std::string>() : "";
}

std::size_t add_object(GltfDocument& document, const char* table, GltfJson object) {
    if (!document.owner.empty()) {
        object["extras"][extras_key] = document.owner;
    }
    GltfJson& objects = document.json[table];
    objects.push_back(std::move(object));
    return objects.size() - 1;
}

std::size_t add_view(GltfDocument& document, std::string_view bytes, ViewTarget target) {
    if (document.binary.size() + bytes.size() > limits::file_bytes) {
        fail("the output is past the limit of {} MiB. Raise --tolerance, or bake less at once",
             limits::file_bytes >> 20U);
    }
    GltfJson view{
        {"buffer", 0}, {"byteOffset", document.binary.size()}, {"byteLength", bytes.size()}};
    if (target != ViewTarget::none) {
        view["target"] = static_cast<int>(target);
    }
    document.binary += bytes;
    pad_to_four(document.binary, '\0');
    return add_object(document, "bufferViews", std::move(view));
}

GltfJson float_accessor(std::size_t view, std::size_t first, std::size_t count, std::size_t width) {
    constexpr int float_type = 5126;
    GltfJson accessor;
    accessor["bufferView"] = view;
    if (first > 0) {
        accessor["byteOffset"] = first * sizeof(float);
    }
    accessor["componentType"] = float_type;
    accessor["count"] = count;
    accessor["type"] = width == 1 ? "SCALAR" : width == 16 ? "MAT4" : fmt::format("VEC{}", width);
    return accessor;
}

std::size_t add_floats(GltfDocument& document, const Floats& floats, std::size_t width,
                       ViewTarget target) {
    const std::size_t view = add_view(document, bytes_of(floats), target);
    GltfJson accessor = float_accessor(view, 0, floats.size() / width, width);
    if (width == 1 || (width == 3 && target == ViewTarget::vertices)) {
        const Eigen::Map<const Eigen::VectorXf> all(floats.data(), std::ssize(floats));
        const auto elements = all.reshaped(width, Eigen::AutoSize);
        for (const auto& component : elements.rowwise()) {
            accessor["min"].push_back(component.minCoeff());
            accessor["max"].push_back(component.maxCoeff());
        }
    }
    return add_object(document, "accessors", std::move(accessor));
}

GltfJson to_gltf_json(const Json& value) {
    return GltfJson::parse(format_json_line(value));
}

Bytes serialise(GltfDocument document, bool binary) {
    GltfJson& buffer = document.json["buffers"][0];
    buffer["byteLength"] = document.binary.size();
    if (!binary) {
        buffer["uri"] = "data:application/octet-stream;base64," + to_base64(document.binary);
    }
    Bytes text =
        document.json.dump(binary ? -1 : 1, ' ', false, GltfJson::error_handler_t::replace);
    if (!binary) {
        return text + '\n';
    }
    pad_to_four(text, ' ');
    constexpr std::size_t headers = 12 + 8 + 8;
    const std::size_t size = headers + text.size() + document.binary.size();
    Bytes file = "glTF";
    file.reserve(size);
    append_little_endian<std::uint32_t>(file, 2);
    append_little_endian<std::uint32_t>(file, size);
    append_little_endian<std::uint32_t>(file, text.size());
    file.append("JSON").append(text);
    append_little_endian<std::uint32_t>(file, document.binary.size());
    file.append("BIN", 4).append(document.binary);
    return file;
}

} // namespace trailbake
