#include "trailbake/core/text.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/parts.h"

namespace trailbake::fbx {
namespace {

std::string relative_name(const Record& record) {
    const Record stored = child_of(record, "RelativeFilename");
    std::string name = to_utf8(plain_text(stored, values_of(stored).text(0)));
    std::ranges::replace(name, '\\', '/');
    return name;
}

/// Of several Video objects for one file, only one holds it.
Bytes embedded_image(const Document& document, const std::string& name) {
    for (const std::size_t video : objects_of(document, "Video")) {
        if (const Object& object = document.objects[video]; relative_name(object.record) == name) {
            if (Bytes content = read_blob(child_of(object.record, "Content")); !content.empty()) {
                return content;
            }
        }
    }
    return {};
}

} // namespace

Surface Materials::read(std::size_t material) {
    const Document& document = *scene.fbx;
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
            image.first->second = load_texture(scene.path, image.first->first,
                                               embedded_image(document, image.first->first));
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
