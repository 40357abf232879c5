#include "trailbake/core/fail.h"
#include "trailbake/core/paths.h"
#include "trailbake/core/text.h"
#include "trailbake/review/read/fbx_parts.h"
#include "trailbake/write/fbx/marks.h"

namespace trailbake::fbx {
namespace {

std::string relative_name(const Record& record) {
    const Record stored = child_of(record, "RelativeFilename");
    std::string name = as_utf8(plain_text(stored, values_of(stored).text(0)));
    std::ranges::replace(name, '\\', '/');
    return name;
}

/// Of several Video objects for one file, only one holds it.
Bytes embedded_image(const Document& document, const std::string& name) {
    for (const Object& object : document.objects) {
        if (object.record.name == "Video" && relative_name(object.record) == name) {
            if (Bytes content = read_blob(child_of(object.record, "Content")); !content.empty()) {
                return content;
            }
        }
    }
    return {};
}

/// Only the file's own folder is searched, so that it cannot pull other pictures into a preview.
Bytes image_beside(PlayedFile& file, const std::string& name) {
    std::error_code missing;
    const Path folder = file.scene.path.parent_path();
    for (const Path& path : {folder / to_path(name), folder / to_path(name).filename()}) {
        if (lies_within(path, folder) && std::filesystem::is_regular_file(path, missing)) {
            file.scene.side_files.push_back(path);
            return read_file(path);
        }
    }
    return {};
}

std::shared_ptr<const Image> load_texture(PlayedFile& file, const std::string& name) {
    try {
        Bytes bytes = embedded_image(*file.scene.fbx, name);
        bytes = bytes.empty() ? image_beside(file, name) : bytes;
        if (bytes.empty()) {
            fail("it is neither in the file nor in its folder");
        }
        return std::make_shared<const Image>(decode_image(bytes));
    } catch (const Error& error) {
        file.warnings.push_back(
            fmt::format("the texture '{}' is left out: {}", name, error.what()));
        return nullptr;
    }
}

} // namespace

Surface Materials::read(std::size_t material) {
    const Document& document = *file.scene.fbx;
    const Properties properties = properties_of(document, material);
    const bool ours = properties.own.contains(marks::blended);
    Surface surface{.lit = properties.integer(marks::unlit) == 0,
                    .double_sided = properties.integer(marks::double_sided, 1) != 0,
                    .alpha_mode = alpha_mode_of(properties.integer(marks::blended) != 0,
                                                properties.integer(marks::masked) != 0,
                                                properties.integer(additive_key) != 0),
                    .glow = properties.real(marks::glow, 0)};
    // Exporters disagree on what the properties of transparency mean, so only ours are believed.
    surface.color << properties.vector("DiffuseColor", Vec3::Ones()),
        ours ? properties.real("Opacity", 1) : 1;
    surface.color = surface.color.unaryExpr(&saturate);
    for (const Link& link : links_to(document, material, "Texture")) {
        if (link.property != "DiffuseColor") {
            continue;
        }
        const Record& texture = document.objects[link.source].record;
        const auto image = images.try_emplace(relative_name(texture));
        if (image.second) {
            image.first->second = load_texture(file, image.first->first);
        }
        surface.texture = image.first->second;
        const Properties sampling = properties_of(document, texture);
        surface.wraps = {sampling.integer("WrapModeU") == 0 ? Wrap::repeat : Wrap::clamp,
                         sampling.integer("WrapModeV") == 0 ? Wrap::repeat : Wrap::clamp};
        if (surface.texture && !ours) {
            surface.color = Vec4::Ones(); // In the authoring tools a texture replaces the colour.
        }
    }
    return surface;
}

} // namespace trailbake::fbx
