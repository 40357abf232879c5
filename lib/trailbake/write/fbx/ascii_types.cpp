// ASCII FBX prints 1 for an integer of any width and for a real, and readers of binary FBX insist
// on the right one. These are the types that Autodesk's exporters use.

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/write/fbx/copy.h"

namespace trailbake::fbx {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return contains(names, name);
}

template <class To, class From>
std::vector<To> cast_each(const std::vector<From>& numbers) {
    return mapped(numbers, [](From number) { return static_cast<To>(number); });
}

void add_typed_array(Element& typed, const Record& record, std::int64_t version) {
    const std::string_view name = record.name;
    if (name == "KeyTime") {
        add_value(typed, read_integers(record));
    } else if (is_one_of(name, {"KeyValueFloat", "KeyAttrDataFloat"})) {
        const bool as_bits = name == "KeyAttrDataFloat" && version >= first_bits_version;
        add_array(typed, 'f', read_float_bits(record, as_bits));
    } else if (is_one_of(name, {"Visibility", "Hole"})) {
        add_array(typed, 'b', cast_each<std::uint8_t>(read_integers(record)));
    } else if (name.ends_with("Index") ||
               is_one_of(name, {"Indexes", "Edges", "Materials", "Smoothing", "TextureId",
                                "PolygonGroup", "KeyAttrFlags", "KeyAttrRefCount", "Multiplicity",
                                "MultiplicityU", "MultiplicityV"})) {
        add_value(typed, cast_each<std::int32_t>(read_integers(record)));
    } else {
        add_value(typed, read_reals(record));
    }
}

char property_tag(std::string_view type) {
    if (is_one_of(type, {"int", "Int", "Integer", "UInteger", "enum", "Enum", "bool", "Bool",
                         "Action", "Blob", "Visibility Inheritance"})) {
        return 'I';
    }
    if (is_one_of(type, {"KTime", "Time", "LongLong", "ULongLong"})) {
        return 'L';
    }
    if (is_one_of(type, {"Short", "UShort"})) {
        return 'Y';
    }
    return is_one_of(type, {"float", "Float", "Distance"}) ? 'F' : 'D';
}

/// The type of all the numbers of a record that is no array.
char number_tag(std::string_view name, std::string_view parent, const Values& values) {
    if (name == "P") {
        return property_tag(values.text(1));
    }
    if (parent == "Objects" ||
        is_one_of(name, {"C", "Document", "RootNode", "Node", "LocalTime", "ReferenceTime"})) {
        return 'L';
    }
    if (is_one_of(name, {"Default", "Link_DeformAcuracy", "DeformPercent", "Position", "Up",
                         "LookAt", "AudioColor", "CameraOrthoZoom", "ModelUVTranslation",
                         "ModelUVScaling", "Alphas"})) {
        return 'D';
    }
    char tag = 'I';
    for (const Value& value : values.items) {
        if (std::holds_alternative<double>(value)) {
            return 'D';
        }
        const auto* whole = std::get_if<std::int64_t>(&value);
        tag = whole != nullptr && (*whole < INT32_MIN || *whole > INT32_MAX) ? 'L' : tag;
    }
    return tag;
}

void add_number(Element& typed, char tag, const Values& values, std::size_t index) {
    constexpr double largest = std::numeric_limits<float>::max();
    switch (tag) {
    case 'Y':
        return add_tagged(typed, tag, static_cast<std::int16_t>(values.integer(index)));
    case 'I':
        return add_value(typed, static_cast<std::int32_t>(values.integer(index)));
    case 'L':
        return add_value(typed, values.integer(index));
    case 'F':
        return add_tagged(typed, tag,
                          static_cast<float>(std::clamp(values.real(index), -largest, largest)));
    default:
        return add_value(typed, values.real(index));
    }
}

/// Whether this value is an object's name, printed as "Class::name".
bool names_object(std::string_view name, std::string_view parent, std::size_t index) {
    return parent == "Objects"
               ? index == 1
               : index == 0 && is_one_of(name, {"SceneInfo", "TextureName", "Media", "Thumbnail"});
}

void add_text(Element& typed, const std::string& text, bool is_name) {
    const std::size_t split = is_name ? text.find("::") : std::string::npos;
    add_value(typed, split == std::string::npos
                         ? text
                         : stored_name(text.substr(split + 2), text.substr(0, split)));
}

} // namespace

Element typed_element(const Record& record, std::string_view parent, std::int64_t version) {
    if (is_one_of(record.name, {"Content", "BinaryData"})) {
        return element(record.name, Blob{read_blob(record)});
    }
    Element typed = element(record.name);
    const Values values = values_of(record, limits::records);
    check_record_count(values.items.size(), "values of a record");
    // A value follows at least its record's name, so there is a character before it.
    const auto is_bare = [](std::string_view text) {
        return !text.empty() && *(text.data() - 1) != '"';
    };
    if (values.text(0).starts_with('*') && is_bare(values.text(0))) {
        add_typed_array(typed, record, version);
        return typed;
    }
    const char tag = number_tag(record.name, parent, values);
    for (std::size_t index = 0; index < values.items.size(); ++index) {
        const auto* text = std::get_if<std::string_view>(&values.items[index]);
        if (text == nullptr) {
            add_number(typed, tag, values, index);
        } else if (text->size() == 1 && is_bare(*text)) {
            add_value(typed, text->front());
        } else {
            add_text(typed, plain_text(record, *text), names_object(record.name, parent, index));
        }
    }
    typed.has_block = record.children.data() != nullptr;
    return typed;
}

} // namespace trailbake::fbx
