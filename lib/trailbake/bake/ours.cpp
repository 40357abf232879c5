#include "trailbake/bake/ours.h"

#include "trailbake/write/fbx/builder.h"
#include "trailbake/write/gltf/document.h"

#include <fstream>

namespace trailbake {
namespace {

Contents fbx_contents(const Bytes& bytes) {
    const auto document = fbx::read_document(bytes);
    Contents contents;
    for (const std::size_t model : document->models) {
        contents.effects.insert(fbx::effect_of(*document, model));
    }
    contents.is_bare = contents.effects.erase("") == 0 && !contents.effects.empty();
    return contents;
}

Contents gltf_contents(const Bytes& bytes, const Path& path) {
    const GltfJson json = read_gltf_file(bytes, path).json;
    const GltfJson& metadata = json.at("asset").at("extras").at(extras_key);
    if (!metadata.contains("effects")) {
        return {std::ranges::none_of(json.at("nodes"),
                                     [](const GltfJson& node) {
                                         return node.contains("mesh") && owner_of(node).empty();
                                     }),
                {metadata.at("name").get<std::string>()}};
    }
    Contents contents;
    for (const auto& effect : metadata.at("effects").items()) {
        contents.effects.insert(effect.key());
    }
    return contents;
}

Contents json_contents(const Bytes& bytes) {
    const Json json = parse_json(bytes);
    if (json.contains("samples")) {
        return {json.at("version").is_number() && json.at("samples").at(0).contains("matrix")};
    }
    const Json& metadata = json.at("metadata");
    return {metadata.contains("playback") && (json.contains("mesh") || json.contains("nodes")),
            {metadata.at("name").get<std::string>()}};
}

} // namespace

Contents contents_of(const Bytes& bytes, const Path& path) {
    const std::string extension = extension_of(path);
    try {
        if (extension == ".csv") {
            const std::string_view header =
                std::string_view(bytes).substr(0, bytes.find_first_of("\r\n"));
            return {std::string(header) + '\n' == write_samples_csv({})};
        }
        if (extension == ".json") {
            return json_contents(bytes);
        }
        return extension == ".fbx" ? fbx_contents(bytes) : gltf_contents(bytes, path);
    } catch (const Error&) {
        return {};
    } catch (const Json::exception&) {
        return {};
    }
}

bool may_replace(const Path& given, const IsOurs& is_ours) {
    const Path path = real_path(given); // Saving goes there, also through a folder that is missing.
    std::error_code missing;
    if (!std::filesystem::exists(path, missing) || std::filesystem::file_size(path, missing) == 0) {
        return true;
    }
    try {
        return is_ours(read_file(path));
    } catch (const Error&) {
        std::string start(lfs_pointer.size(), '\0');
        return std::filesystem::is_regular_file(path, missing) &&
               std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
               start == lfs_pointer;
    }
}

void refuse_foreign_file(const Path& path, const IsOurs& is_ours, std::string_view remedy) {
    if (!may_replace(path, is_ours)) {
        fail("{} is there already, and is not as trailbake wrote it. {}", to_text(path), remedy);
    }
}

bool holds_effect(const Path& path) {
    std::error_code missing;
    return std::filesystem::is_regular_file(path, missing) &&
           may_replace(
               path, [&](const Bytes& bytes) { return !contents_of(bytes, path).effects.empty(); });
}

bool has_added_clip(const Bytes& bytes, const Path& path) {
    const std::vector<StoredClip> clips =
        extension_of(path) == ".fbx"
            ? stored_clips(*fbx::read_document(bytes))
            : reading_gltf([&] { return stored_clips(read_gltf_file(bytes, path)); });
    return std::ranges::any_of(clips, &StoredClip::is_added);
}

} // namespace trailbake
