#include "trailbake/import/gltf/compression.h"

#include <draco/compression/decode.h>

namespace trailbake {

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
