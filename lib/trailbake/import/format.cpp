#include "trailbake/import/format.h"

#include "trailbake/core/error.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/record.h"

#include <algorithm>
#include <array>

namespace trailbake {
namespace {

using namespace std::string_view_literals;

struct KnownFormat {
    Format format;
    std::string_view name;
    std::string_view extension;
};

/// VRM is GLB with extensions that leave the nodes alone.
constexpr std::array<KnownFormat, 7> known_formats{{{Format::gltf, "glTF", ".glb"},
                                                    {Format::gltf, "glTF", ".gltf"},
                                                    {Format::gltf, "glTF", ".vrm"},
                                                    {Format::gltf, "glTF", ".vrma"},
                                                    {Format::fbx, "FBX", ".fbx"},
                                                    {Format::bvh, "BVH", ".bvh"},
                                                    {Format::collada, "Collada", ".dae"}}};

/// Enough to pass the comments at the top of a text file.
std::string_view opening_text(std::string_view bytes) {
    return trim(without_byte_order_mark(bytes).substr(0, std::size_t{1} << 16U));
}

std::optional<Format> format_of_content(std::string_view bytes) {
    const std::string_view text = opening_text(bytes);
    const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
    if (bytes.starts_with("glTF") || text.starts_with('{')) {
        return Format::gltf;
    }
    if (text.starts_with('<')) {
        return has("<COLLADA") ? std::optional(Format::collada) : std::nullopt;
    }
    if (fbx::is_binary_fbx(bytes) || text.starts_with("; FBX") || has("FBXHeaderExtension:")) {
        return Format::fbx;
    }
    return text.starts_with("HIERARCHY") ? std::optional(Format::bvh) : std::nullopt;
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

template <class Matches>
const KnownFormat* find_format(const Matches& matches) {
    const auto found = std::find_if(known_formats.begin(), known_formats.end(), matches);
    return found == known_formats.end() ? nullptr : &*found;
}

} // namespace

Format detect_format(std::string_view bytes, const Path& path) {
    const std::string extension = extension_of(path);
    const std::optional<Format> content = format_of_content(bytes);
    const KnownFormat* named =
        find_format([&](const KnownFormat& known) { return known.extension == extension; });
    const KnownFormat* found =
        find_format([&](const KnownFormat& known) { return known.format == content; });
    if (named != nullptr && named->format == content) {
        return named->format;
    }
    const bool only_json = content == Format::gltf && bytes.find("\"asset\"") == bytes.npos;
    if (found != nullptr && !only_json) {
        fail("the content is {}, but the extension is '{}'. Rename the file to end in {}",
             found->name, extension, found->extension);
    }
    if (named == nullptr) {
        fail("trailbake does not read '{}' files. Export it as .glb, .gltf, .fbx, .bvh or .dae",
             extension);
    }
    fail("this is not {}: it holds {}", named->name, describe_stranger(bytes));
}

} // namespace trailbake
