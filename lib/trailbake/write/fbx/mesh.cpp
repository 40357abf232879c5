#include "trailbake/core/image.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

/// The numbers of each `convert(item)`, rounded to floats like all our output. FBX stores doubles.
template <class Item, class Convert>
std::vector<double> numbers_of(const std::vector<Item>& items, const Convert& convert) {
    std::vector<double> numbers;
    for (const Item& item : items) {
        for (const double number : convert(item)) {
            numbers.push_back(narrow(number));
        }
    }
    return numbers;
}

/// A geometry's attributes, and the two layers that list them.
struct Attributes {
    std::vector<Element> records;
    std::array<std::vector<Element>, 2> layers;

    void add(std::string_view type, int layer, std::string_view name, std::string_view mapping,
             std::string_view reference, std::vector<Element> arrays) {
        arrays.insert(arrays.begin(), {element("Version", 101), element("Name", name),
                                       element("MappingInformationType", mapping),
                                       element("ReferenceInformationType", reference)});
        records.push_back(block(element(type, layer), std::move(arrays)));
        layers[layer].push_back(
            block(element("LayerElement"), {element("Type", type), element("TypedIndex", layer)}));
    }
};

void add_directions(Attributes& attributes, const Mesh& mesh, const Mat3& turn) {
    const auto add = [&](const char* type, const char* array, const std::vector<Vec3>& directions) {
        if (!directions.empty()) {
            const auto turned = [&](const Vec3& direction) -> Vec3 { return turn * direction; };
            attributes.add(type, 0, "", "ByVertice", "Direct",
                           {element(array, numbers_of(directions, turned))});
        }
    };
    std::vector<Vec3> tangents;
    std::vector<Vec3> binormals;
    for (std::size_t vertex = 0; vertex < std::min(mesh.tangents.size(), mesh.normals.size());
         ++vertex) {
        tangents.emplace_back(mesh.tangents[vertex].head<3>());
        binormals.emplace_back(mesh.normals[vertex].cross(tangents.back()) *
                               mesh.tangents[vertex].w());
    }
    add("LayerElementNormal", "Normals", mesh.normals);
    add("LayerElementBinormal", "Binormals", binormals);
    add("LayerElementTangent", "Tangents", tangents);
}

/// These are indexed by corner, the one layout that every importer reads.
void add_shading(Attributes& attributes, const Mesh& mesh) {
    const std::vector<std::int32_t> corners(mesh.indices.begin(), mesh.indices.end());
    const auto add = [&](const char* type, int layer, const char* name, const char* array,
                         const char* indices, const std::vector<double>& numbers) {
        if (!numbers.empty()) {
            attributes.add(type, layer, name, "ByPolygonVertex", "IndexToDirect",
                           {element(array, numbers), element(indices, corners)});
        }
    };
    add("LayerElementColor", 0, "color", "Colors", "ColorIndex",
        numbers_of(mesh.colors, [](const Vec4& color) { return color; }));
    // FBX counts v up from the bottom of the texture.
    add("LayerElementUV", 0, "uv", "UV", "UVIndex",
        numbers_of(mesh.uvs, [](const Vec2& uv) { return Vec2(uv.x(), 1 - uv.y()); }));
    // Unreal keeps UVs as half floats, so v has what that rounds off the birth.
    add("LayerElementUV", 1, "birth", "UV", "UVIndex", numbers_of(mesh.births, [](double birth) {
            return Vec2(birth, 1 - (birth - static_cast<float>(Eigen::half(narrow(birth)))));
        }));
}

Id add_texture(Builder& file, const Material& material, const std::string& name) {
    const std::string path = name + (image_type(material.image) == "image/png" ? ".png" : ".jpg");
    const Id video =
        add_object(file, {"Video", "Video", "Clip"}, name,
                   {element("Type", "Clip"),
                    property_list({element("P", "Path", "KString", "XRefUrl", "", path)}),
                    element("UseMipMap", 0), element("Filename", path),
                    element("RelativeFilename", path), element("Content", Blob{material.image})});
    constexpr int repeat = 0;
    constexpr int clamp = 1;
    const Id texture =
        add_object(file, {"Texture", "Texture", ""}, name,
                   {element("Type", "TextureVideoClip"), element("Version", 202),
                    element("TextureName", stored_name(name, "Texture")),
                    property_list({element("P", "UVSet", "KString", "", "", "uv"),
                                   enum_property("WrapModeU", material.repeats ? repeat : clamp),
                                   enum_property("WrapModeV", clamp),
                                   element("P", "UseMaterial", "bool", "", "", 1)}),
                    element("Media", stored_name(name, "Video")), element("FileName", path),
                    element("RelativeFilename", path)});
    connect(file, video, texture);
    return texture;
}

/// Importers unpack a texture to a file of this name, and share materials of one name. So the name
/// is safe for any file system, and ends in a hash of the material's content.
std::string material_name(const std::string& effect, const Element& properties,
                          const Material& material) {
    std::string content = material.image;
    for (const Element& property : properties.children) {
        content += property.values;
    }
    return fmt::format("{:.64}_{:.8}", plain_name(effect), content_hash(content));
}

} // namespace

Id add_geometry(Builder& file, const Mesh& mesh, const Affine& to_file, const std::string& name) {
    std::vector<std::int32_t> polygons(mesh.indices.begin(), mesh.indices.end());
    // FBX marks the last corner of a polygon by inverting its index's bits.
    for (std::size_t last = 2; last < polygons.size(); last += 3) {
        polygons[last] = -1 - polygons[last];
    }
    const auto placed = [&](const Vec3& position) -> Vec3 { return to_file * position; };
    Attributes attributes{{element("Vertices", numbers_of(mesh.positions, placed)),
                           element("PolygonVertexIndex", polygons),
                           element("GeometryVersion", 124)}};
    add_directions(attributes, mesh, to_file.linear() / axis_lengths(to_file).x());
    add_shading(attributes, mesh);
    attributes.add("LayerElementMaterial", 0, "", "AllSame", "IndexToDirect",
                   {element("Materials", std::vector<std::int32_t>{0})});
    for (const int layer : {0, 1}) {
        if (std::vector<Element>& listed = attributes.layers[layer]; !listed.empty()) {
            listed.insert(listed.begin(), element("Version", 100));
            attributes.records.push_back(block(element("Layer", layer), std::move(listed)));
        }
    }
    return add_object(file, {"Geometry", "Geometry", "Mesh"}, name, std::move(attributes.records));
}

Id add_material(Builder& file, const Material& material, const std::string& effect) {
    const Vec3 color = material.color.head<3>();
    const double opacity = material.color.w();
    // FBX has no unlit material. One that gives off its own colour is the nearest.
    const bool emits = !material.lit || material.glow > 0;
    Element properties = property_list(
        {vector_property("DiffuseColor", "Color", color), number_property("DiffuseFactor", 1),
         vector_property("AmbientColor", "Color", Vec3::Zero()),
         vector_property("EmissiveColor", "Color", emits ? color : Vec3(Vec3::Zero())),
         number_property("EmissiveFactor", material.glow > 0 ? material.glow : 1),
         vector_property("TransparentColor", "Color", Vec3::Ones()),
         number_property("TransparencyFactor", 1 - opacity), number_property("Opacity", opacity),
         user_flag(marks::unlit, !material.lit), user_flag(marks::blended, blends(material.alpha)),
         user_flag(marks::masked, material.alpha == AlphaMode::mask),
         user_flag(additive_key, material.alpha == AlphaMode::add),
         user_number(marks::glow, material.glow),
         user_flag(marks::double_sided, material.double_sided)});
    const std::string name = material_name(effect, properties, material);
    const Id added = add_object(file, {"Material", "Material", ""}, name,
                                {element("Version", 102), element("ShadingModel", "lambert"),
                                 element("MultiLayer", 0), std::move(properties)});
    if (material.image.empty()) {
        return added;
    }
    const Id texture = add_texture(file, material, name);
    connect(file, texture, added, "DiffuseColor");
    if (material.alpha != AlphaMode::opaque) {
        connect(file, texture, added, "TransparentColor");
    }
    if (emits) {
        connect(file, texture, added, "EmissiveColor");
    }
    return added;
}

} // namespace trailbake::fbx
