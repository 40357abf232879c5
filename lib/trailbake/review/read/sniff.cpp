#include "trailbake/core/text.h"
#include "trailbake/review/read/readers.h"

#include <cstring>

namespace trailbake {
namespace {

bool is_baked_text(std::string_view bytes, const Path& path) {
    const auto has = [&](std::string_view key) { return bytes.find(key) != bytes.npos; };
    const std::string extension = extension_of(path);
    return holds_bone_paths(bytes, path) || (extension == ".gltf" && has("\"asset\"")) ||
           (extension == ".json" && has("\"metadata\"") && has("\"mesh\""));
}

bool names_side_file(std::string_view text) {
    for (std::size_t key = 0; (key = text.find("\"uri\"", key)) != text.npos; ++key) {
        if (text.substr(key, 16).find("\"data:") == text.npos) {
            return true;
        }
    }
    return false;
}

} // namespace

bool is_baked_file(const Path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".json" || extension == ".csv") {
        return !std::filesystem::is_empty(path) && is_baked_text(read_file(path), path);
    }
    return extension == ".glb" || extension == ".gltf" || extension == ".vrm" ||
           extension == ".fbx";
}

bool stands_alone(std::string_view bytes, const Path& path) {
    if (bytes.starts_with("glTF") && bytes.size() >= 20) {
        std::array<std::uint32_t, 2> lengths{}; // Of the file, and of its JSON.
        std::memcpy(lengths.data(), &bytes[8], sizeof lengths);
        return lengths[0] == bytes.size() && !names_side_file(bytes.substr(20, lengths[1]));
    }
    return bytes.starts_with("Kaydara FBX") ||
           (is_baked_text(bytes, path) && !names_side_file(bytes) &&
            (extension_of(path) == ".csv" || trim(bytes).ends_with('}')));
}

} // namespace trailbake
