#include "trailbake/import/format.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/record.h"

#include <algorithm>
#include <array>

namespace trailbake {
namespace {

using namespace std::string_view_literals;

struct KnownFormat {
    SceneReader* read;
    std::string_view name;
    std::string_view extension;
};

/// VRM is GLB with extensions that leave the nodes alone.
constexpr std::array<KnownFormat, 7> known_formats{{{read_gltf_scene, "glTF", ".glb"},
                                                    {read_gltf_scene, "glTF", ".gltf"},
                                                    {read_gltf_scene, "glTF", ".vrm"},
                                                    {read_gltf_scene, "glTF", ".vrma"},
                                                    {read_fbx_scene, "FBX", ".fbx"},
                                                    {read_bvh_scene, "BVH", ".bvh"},
                                                    {read_collada_scene, "Collada", ".dae"}}};

/// The first 64 KiB, which is enough to pass the comments at the top of a text file.
std::string_view opening_text(std::string_view bytes) {
    return trim(without_byte_order_mark(bytes).substr(0, std::size_t{1} << 16U));
}

SceneReader* format_of_content(std::string_view bytes) {
    const std::string_view text = opening_text(bytes);
    const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
    if (bytes.starts_with("glTF") || text.starts_with('{')) {
        return read_gltf_scene;
    }
    if (text.starts_with('<')) {
        return has("<COLLADA") ? read_collada_scene : nullptr;
    }
    if (fbx::is_binary_fbx(bytes) || text.starts_with("; FBX") || has("FBXHeaderExtension:")) {
        return read_fbx_scene;
    }
    return text.starts_with("HIERARCHY") ? read_bvh_scene : nullptr;
}

/// What files that arrive under a model's name usually turn out to be, and what to do.
std::string_view describe_stranger(std::string_view bytes) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> signatures{
        {{"PK\3\4", "a ZIP archive. Unpack it first"},
         {"\x1F\x8B", "a gzip archive. Unpack it first"},
         {"\x89PNG", "a PNG image. Check the path"},
         {"\xFF\xD8\xFF", "a JPEG image. Check the path"},
         {"BLENDER", "a Blender file. Export it from Blender"},
         {"\xFF\xFE", "UTF-16 text. Save it as UTF-8"},
         {"\xFE\xFF", "UTF-16 text. Save it as UTF-8"},
         {"\0\0\0\0"sv, "zeros, as a copy that did not finish leaves. Copy it again"},
         {"<", "a web page or other XML, as a failed download leaves. Download it again"}}};
    for (const auto& signature : signatures) {
        if (opening_text(bytes).starts_with(signature.first)) {
            return signature.second;
        }
    }
    return "something else, or is cut short. Export or copy it again";
}

} // namespace

SceneReader* detect_format(std::string_view bytes, const Path& path) {
    const std::string extension = extension_of(path);
    SceneReader* const content = format_of_content(bytes);
    const auto named = std::ranges::find(known_formats, extension, &KnownFormat::extension);
    const auto found = std::ranges::find(known_formats, content, &KnownFormat::read);
    if (named != known_formats.end() && named->read == content) {
        return content;
    }
    if (content == nullptr && (extension == ".obj" || extension == ".ply" || extension == ".stl")) {
        return read_mesh_scene;
    }
    const bool only_json = content == read_gltf_scene && bytes.find("\"asset\"") == bytes.npos;
    if (found != known_formats.end() && !only_json) {
        fail("the content is {}, but the extension is '{}'. Rename the file to end in {}",
             found->name, extension, found->extension);
    }
    if (named == known_formats.end()) {
        fail("trailbake does not read '{}' files. Export it as .glb, .gltf, .fbx, .bvh or .dae",
             extension);
    }
    fail("this is not {}: it holds {}", named->name, describe_stranger(bytes));
}

} // namespace trailbake
