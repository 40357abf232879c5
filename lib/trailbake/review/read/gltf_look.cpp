#include "trailbake/review/read/gltf_look.h"

#include "trailbake/core/limits.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

/// Decodes each image once, and only if a material shows it.
struct ImageCache {
    const GltfFile& file;
    std::vector<std::string>& warnings;
    std::vector<Path>& side_files;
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
    cache.side_files.push_back(*path);
    return read_file(*path);
}

std::shared_ptr<const Image> cached_image(ImageCache& cache, const GltfJson& texture) {
    if (!texture.contains("source")) {
        cache.warnings.emplace_back("a texture is left out: it has no PNG or JPEG image");
        return nullptr;
    }
    const GltfJson& images = gltf_array(cache.file.json, "images");
    const std::size_t index = gltf_index(texture, "source", images.size());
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
            cache.warnings.push_back(fmt::format("image {} is left out: {}", index, error.what()));
        }
    }
    return place->second;
}

Wrap read_wrap(const GltfJson& sampler, std::string_view key) {
    switch (gltf_size(sampler, key, TINYGLTF_TEXTURE_WRAP_REPEAT)) {
    case TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE:
        return Wrap::clamp;
    case TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT:
        return Wrap::mirror;
    default:
        return Wrap::repeat;
    }
}

/// A member object, or an empty one.
GltfJson member_object(const GltfJson& owner, const char* key) {
    return owner.value(key, GltfJson::object());
}

void read_base_texture(ImageCache& cache, const GltfJson& reference, GltfLook& result) {
    const GltfJson& textures = gltf_array(cache.file.json, "textures");
    const GltfJson& texture = textures[gltf_index(reference, "index", textures.size())];
    result.look.texture = cached_image(cache, texture);
    if (texture.contains("sampler")) {
        const GltfJson& samplers = gltf_array(cache.file.json, "samplers");
        const GltfJson& sampler = samplers[gltf_index(texture, "sampler", samplers.size())];
        result.look.wraps = {read_wrap(sampler, "wrapS"), read_wrap(sampler, "wrapT")};
    }
    const GltfJson transform =
        member_object(member_object(reference, "extensions"), "KHR_texture_transform");
    result.uv_set = gltf_size(transform, "texCoord", gltf_size(reference, "texCoord", 0));
    result.uv_transform.translate(Vec2(transform.value("offset", std::array{0.0, 0.0}).data()))
        .rotate(-transform.value("rotation", 0.0))
        .scale(Vec2(transform.value("scale", std::array{1.0, 1.0}).data()));
}

/// Whether the value at a path in a material is in the Look already, or changes no pixel.
bool is_accounted_for(std::string_view path) {
    constexpr std::array starts{"/name",
                                "/extras",
                                "/alpha",
                                "/doubleSided",
                                "/pbrMetallicRoughness/baseColor",
                                "/extensions/KHR_materials_unlit"};
    return path.ends_with("Texture/index") ||
           std::any_of(starts.begin(), starts.end(),
                       [&](const char* start) { return path.starts_with(start); });
}

GltfLook read_gltf_look(ImageCache& cache, const GltfJson& material) {
    GltfLook result;
    Look& look = result.look;
    look.lit = !member_object(material, "extensions").contains("KHR_materials_unlit");
    look.double_sided = material.value("doubleSided", false);
    const std::string mode = material.value("alphaMode", "OPAQUE");
    if (mode != "OPAQUE") {
        look.alpha_mode = mode == "MASK" ? AlphaMode::mask : AlphaMode::blend;
    }
    look.alpha_cutoff = material.value("alphaCutoff", look.alpha_cutoff);
    const GltfJson surface = member_object(material, "pbrMetallicRoughness");
    look.color = Vec4(surface.value("baseColorFactor", std::array{1.0, 1.0, 1.0, 1.0}).data());
    if (surface.contains("baseColorTexture")) {
        read_base_texture(cache, surface.at("baseColorTexture"), result);
    }
    auto& others = look.others.emplace();
    const GltfJson flat = material.flatten();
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

std::vector<GltfLook> read_gltf_looks(PlayedFile& played) {
    const GltfFile& file = *played.scene.gltf;
    ImageCache cache{file, played.warnings, played.scene.side_files};
    const GltfJson& materials = gltf_array(file.json, "materials");
    std::vector<GltfLook> looks;
    looks.reserve(materials.size());
    for (const GltfJson& material : materials) {
        looks.push_back(within(fmt::format("material {}", looks.size()),
                               [&] { return read_gltf_look(cache, material); }));
    }
    return looks;
}

} // namespace trailbake
