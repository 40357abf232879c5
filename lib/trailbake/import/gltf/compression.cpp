#include "trailbake/import/gltf/file.h"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

namespace trailbake {

const GltfJson* meshopt_extension(const GltfJson& view) {
    const auto extensions = view.find("extensions");
    if (extensions == view.end()) {
        return nullptr;
    }
    for (const char* name : meshopt_names) {
        if (const auto found = extensions->find(name); found != extensions->end()) {
            return &*found;
        }
    }
    return nullptr;
}

Bytes decode_meshopt(const GltfJson& extension, std::string_view source, std::size_t room) {
    const std::size_t count = gltf_size(extension, "count");
    const std::size_t stride = gltf_size(extension, "byteStride");
    const auto mode = extension.at("mode").get<std::string>();
    const std::string filter = extension.value("filter", "NONE");

    // meshoptimizer asserts these rules of the extension, so they are checked first.
    const bool attributes = mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0;
    const bool indices = (stride == 2 || stride == 4) && filter == "NONE" &&
                         (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
    const bool filtered = filter == "NONE" || filter == "EXPONENTIAL" ||
                          ((filter == "OCTAHEDRAL" || filter == "COLOR") && stride <= 8) ||
                          (filter == "QUATERNION" && stride == 8);
    if (!(attributes || indices) || !filtered) {
        fail("meshopt mode {} and filter {} do not fit a stride of {}", mode, filter, stride);
    }
    if (count > std::min(room, limits::array_bytes) / stride) {
        fail("{} meshopt elements are past the limit of {} MiB", count, limits::array_bytes >> 20U);
    }

    Bytes bytes(count * stride, '\0');
    auto* decode = meshopt_decodeVertexBuffer;
    if (mode == "INDICES") {
        decode = meshopt_decodeIndexSequence;
    } else if (mode == "TRIANGLES") {
        decode = meshopt_decodeIndexBuffer;
    }
    const auto* data = reinterpret_cast<const unsigned char*>(source.data());
    constexpr char version_1_header = '\xA1';
    if (attributes && source.starts_with(version_1_header)) {
        decode_meshopt_version_1(source, stride, bytes);
    } else if (decode(bytes.data(), count, stride, data, source.size()) != 0) {
        fail("the meshopt data is damaged");
    }
    if (filter == "OCTAHEDRAL") {
        meshopt_decodeFilterOct(bytes.data(), count, stride);
    } else if (filter == "QUATERNION") {
        meshopt_decodeFilterQuat(bytes.data(), count, stride);
    } else if (filter == "EXPONENTIAL") {
        meshopt_decodeFilterExp(bytes.data(), count, stride);
    } else if (filter == "COLOR") {
        decode_meshopt_colors(bytes, stride);
    }
    return bytes;
}

std::map<std::string, Accessor> decode_draco(const GltfFile& file, const GltfJson& extension) {
    const std::string_view bytes =
        view_bytes(file, gltf_index(extension, "bufferView", file.views.size()));
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) {
        fail("its Draco data is damaged: {}. Export the file again", decoded.status().error_msg());
    }
    const draco::Mesh& mesh = *decoded.value();
    std::map<std::string, Accessor> streams;
    Accessor& indices = streams["indices"] = {3 * std::size_t{mesh.num_faces()}};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face)) {
            indices.numbers.push_back(corner.value());
        }
    }
    const GltfJson& ids = extension.at("attributes");
    for (const auto& item : ids.items()) {
        const draco::PointAttribute* attribute =
            mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(gltf_size(ids, item.key())));
        if (attribute == nullptr) {
            fail("its Draco data has no {}. Export the file again", item.key());
        }
        Accessor& stream = streams[item.key()] = {mesh.num_points(), attribute->num_components()};
        stream.numbers.resize(stream.count * stream.width);
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            attribute->ConvertValue(attribute->mapped_index(point),
                                    &stream.numbers[point.value() * stream.width]);
        }
    }
    return streams;
}

} // namespace trailbake
