#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {
namespace {

Element integer_property(std::string_view name, int value) {
    return element("P", name, "int", "Integer", "", value);
}

Element real_property(std::string_view name, double value) {
    return element("P", name, "double", "Number", "", value);
}

Element header_section(int version) {
    return block(element("FBXHeaderExtension"),
                 {element("FBXHeaderVersion", 1003), element("FBXVersion", version),
                  element("EncryptionType", 0),
                  block(element("CreationTimeStamp"),
                        {element("Version", 1000), element("Year", 1970), element("Month", 1),
                         element("Day", 1), element("Hour", 10), element("Minute", 0),
                         element("Second", 0), element("Millisecond", 0)}),
                  element("Creator", "trailbake")});
}

Element settings_section(double frame_rate) {
    return block(
        element("GlobalSettings"),
        {element("Version", 1000),
         property_list({integer_property("UpAxis", 1), integer_property("UpAxisSign", 1),
                        integer_property("FrontAxis", 2), integer_property("FrontAxisSign", 1),
                        integer_property("CoordAxis", 0), integer_property("CoordAxisSign", 1),
                        real_property("UnitScaleFactor", 1),
                        real_property("OriginalUnitScaleFactor", 1),
                        enum_property("TimeMode", time_mode_of(frame_rate)),
                        real_property("CustomFrameRate", frame_rate)})});
}

/// The SDK reads only the types of object that the Definitions list.
void count_objects(Element& root) {
    std::map<std::string, int> counts{{"GlobalSettings", 1}};
    for (const Element& object : child_named(root, "Objects").children) {
        ++counts[object.name];
    }
    Element& definitions = child_named(root, "Definitions");
    const auto total = static_cast<int>(child_named(root, "Objects").children.size()) + 1;
    child_named(definitions, "Count") = element("Count", total);
    for (Element& type : definitions.children) {
        if (type.name == "ObjectType") {
            const auto count = counts.extract(std::string(values_in(type).text(0)));
            child_named(type, "Count") = element("Count", count.empty() ? 0 : count.mapped());
        }
    }
    for (const auto& count : counts) {
        definitions.children.push_back(
            block(element("ObjectType", count.first), {element("Count", count.second)}));
    }
}

} // namespace

Builder empty_file(double frame_rate) {
    Builder file{.frame_rate = frame_rate};
    file.tree.root.children = {
        header_section(static_cast<int>(file.tree.version)),
        element("Creator", "trailbake"),
        settings_section(frame_rate),
        block(element("Documents"),
              {element("Count", 1), block(element("Document", file.last_id, "", "Scene"),
                                          {element("RootNode", Id{0})})}),
        block(element("References"), {}),
        block(element("Definitions"), {element("Version", 100)}),
        block(element("Objects"), {}),
        block(element("Connections"), {}),
        block(element("Takes"), {element("Current", "")})};
    add_fixed_seal(file.tree);
    return file;
}

Builder continue_file(Tree tree, double frame_rate, double ticks_per_second) {
    Builder file{std::move(tree), frame_rate, ticks_per_second};
    for (const Element& section : file.tree.root.children) {
        if (section.name == "Documents" || section.name == "Objects" ||
            section.name == "Connections") {
            for (const Values& values : mapped(section.children, values_in)) {
                file.taken.insert({values.integer(0), values.integer(1), values.integer(2)});
            }
        }
    }
    return file;
}

Id add_object(Builder& file, const ObjectKind& kind, std::string_view name,
              std::vector<Element> children) {
    do {
        ++file.last_id;
    } while (file.taken.contains(file.last_id));
    child_named(file.tree.root, "Objects")
        .children.push_back(
            block(element(kind.record, file.last_id, stored_name(name, kind.type), kind.subtype),
                  std::move(children)));
    return file.last_id;
}

void connect(Builder& file, Id source, Id target, std::string_view property) {
    child_named(file.tree.root, "Connections")
        .children.push_back(property.empty() ? element("C", "OO", source, target)
                                             : element("C", "OP", source, target, property));
}

Element property_list(std::vector<Element> properties) {
    return block(element("Properties70"), std::move(properties));
}

Element vector_property(std::string_view name, std::string_view type, const Vec3& value) {
    const Vec3 rounded = narrow(value);
    return element("P", name, type, "", "A", rounded.x(), rounded.y(), rounded.z());
}

Element number_property(std::string_view name, double value) {
    return element("P", name, "Number", "", "A", double{narrow(value)});
}

Element enum_property(std::string_view name, int value) {
    return element("P", name, "enum", "", "", value);
}

Element time_property(std::string_view name, std::int64_t ticks) {
    return element("P", name, "KTime", "Time", "", ticks);
}

Element user_text(std::string_view name, std::string_view text) {
    return element("P", name, "KString", "", "U", text);
}

Element user_number(std::string_view name, double value) {
    return element("P", name, "double", "Number", "U", double{narrow(value)});
}

Element user_flag(std::string_view name, bool value) {
    return element("P", name, "bool", "", "U", value ? 1 : 0);
}

std::string finish_file(Builder file) {
    count_objects(file.tree.root);
    return serialise_tree(file.tree);
}

} // namespace trailbake::fbx
