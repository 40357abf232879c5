#include "trailbake/import/gltf/materials.h"

#include "trailbake/core/context.h"
#include "trailbake/core/limits.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

/// Decodes each image once, and only if a material shows it.
struct ImageCache {
    const GltfFile& file;
    const tinygltf::Model& model;
    std::map<std::size_t, std::shared_ptr<const Image>> images;
    std::size_t decoded_bytes = 0;
};

Bytes image_bytes(ImageCache& cache, const GltfJson& image) {
    const GltfFile& file = cache.file;
    if (!image.contains("uri")) {
        return Bytes(view_bytes(file, gltf_index(image, "bufferView", file.views.size())));
    }
    const auto& uri = image.at("uri").get_ref<const std::string&>();
    if (uri.starts_with("data:")) {
        return decode_data_uri(uri);
    }
    const std::optional<Path> path = uri_path(file, uri);
    if (!path) {
        fail("'{}' is not a relative path. Put the image beside the file", uri);
    }
    return read_file(*path);
}

std::shared_ptr<const Image> cached_image(ImageCache& cache, const tinygltf::Texture& texture) {
    if (texture.source < 0) {
        note("a texture is left out: it has no PNG or JPEG image");
        return nullptr;
    }
    const GltfJson& images = gltf_array(cache.file.json, "images");
    const std::size_t index = checked_index(texture.source, images.size(), "image");
    const auto [place, is_new] = cache.images.try_emplace(index);
    if (is_new) {
        try {
            if (cache.decoded_bytes > limits::file_bytes) {
                fail("the images are past the limit of {} MiB", limits::file_bytes >> 20U);
            }
            place->second =
                std::make_shared<const Image>(decode_image(image_bytes(cache, images[index])));
            cache.decoded_bytes += place->second->rgba.size();
        } catch (const Error& error) {
            note("image {} is left out: {}", index, error.what());
        }
    }
    return place->second;
}

Wrap read_wrap(int wrap) {
    return wrap == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? Wrap::clamp
           : wrap == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror
                                                           : Wrap::repeat;
}

void read_base_texture(ImageCache& cache, const tinygltf::TextureInfo& reference,
                       const GltfJson& material, GltfMaterial& result) {
    const tinygltf::Texture& texture =
        checked_item(cache.model.textures, reference.index, "texture");
    result.surface.texture = cached_image(cache, texture);
    if (texture.sampler >= 0) {
        const tinygltf::Sampler& sampler =
            checked_item(cache.model.samplers, texture.sampler, "sampler");
        result.surface.wraps = {read_wrap(sampler.wrapS), read_wrap(sampler.wrapT)};
    }
    const GltfJson transform = material.value(
        GltfJson::json_pointer(
            "/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform"),
        GltfJson::object());
    result.uv_set = gltf_size(transform, "texCoord", reference.texCoord);
    result.uv_transform.translate(Vec2(transform.value("offset", std::array{0.0, 0.0}).data()))
        .rotate(-transform.value("rotation", 0.0))
        .scale(Vec2(transform.value("scale", std::array{1.0, 1.0}).data()));
}

/// A Surface can give off only its own colour. Any other emission is left to `others`.
void read_glow(Surface& surface, const tinygltf::Material& material, const GltfJson& json) {
    const Vec3 emission(json.value("emissiveFactor", std::array{0.0, 0.0, 0.0}).data());
    const bool is_black = surface.color.head<3>().isZero(0);
    if (!surface.lit || emission.isZero(0) || !(is_black || emission == surface.color.head<3>()) ||
        material.emissiveTexture.index != material.pbrMetallicRoughness.baseColorTexture.index) {
        return;
    }
    surface.lit = !is_black;
    surface.color.head<3>() = emission;
    surface.glow = json.value(
        GltfJson::json_pointer("/extensions/KHR_materials_emissive_strength/emissiveStrength"),
        1.0);
}

/// Whether the value at a path in a material is in the Surface already, or changes no pixel.
bool is_accounted_for(std::string_view path) {
    constexpr std::array starts{"/name",
                                "/extras",
                                "/alpha",
                                "/doubleSided",
                                "/pbrMetallicRoughness/baseColor",
                                "/extensions/KHR_materials_unlit"};
    return path.ends_with("Texture/index") ||
           std::ranges::any_of(starts, [&](const char* start) { return path.starts_with(start); });
}

/// `json` is the material as the file has it.
GltfMaterial read_gltf_material(ImageCache& cache, const tinygltf::Material& material,
                                const GltfJson& json) {
    GltfMaterial result;
    Surface& surface = result.surface;
    surface.lit = !material.extensions.contains("KHR_materials_unlit");
    surface.double_sided = material.doubleSided;
    surface.alpha_mode = alpha_mode_of(material.alphaMode == "BLEND", material.alphaMode == "MASK",
                                       material.extras.Has(additive_key));
    surface.alpha_cutoff = material.alphaCutoff;
    const tinygltf::PbrMetallicRoughness& base = material.pbrMetallicRoughness;
    std::copy_n(base.baseColorFactor.begin(), std::min<std::size_t>(base.baseColorFactor.size(), 4),
                surface.color.begin());
    if (base.baseColorTexture.index >= 0) {
        read_base_texture(cache, base.baseColorTexture, json, result);
    }
    read_glow(surface, material, json);
    auto& others = surface.others.emplace();
    const GltfJson flat = json.flatten();
    for (const auto& item : flat.items()) {
        if (!item.value().is_null() && !is_accounted_for(item.key())) {
            const GltfJson& value = item.value();
            others[item.key()] =
                value.is_number() ? fmt::format("{:.5g}", value.get<double>()) : value.dump();
        }
    }
    return result;
}

} // namespace

std::vector<GltfMaterial> read_gltf_materials(const GltfFile& file, const tinygltf::Model& model) {
    std::ranges::for_each(file.notes, add_note);
    ImageCache cache{file, model};
    return tabulate(model.materials.size(), [&](std::size_t index) {
        return within(fmt::format("material {}", index), [&] {
            return read_gltf_material(cache, model.materials[index],
                                      file.json.at("materials").at(index));
        });
    });
}

} // namespace trailbake
