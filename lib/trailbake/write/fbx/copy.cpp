#include "trailbake/import/fbx/marks.h"
#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {
namespace {

// ASCII FBX prints 1 for an integer of any width and for a real, and readers of binary FBX insist
// on the right one. These are the types that Autodesk's exporters use.

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return contains(names, name);
}

template <class To, class From>
std::vector<To> cast_each(const std::vector<From>& numbers) {
    return mapped(numbers, [](From number) { return static_cast<To>(number); });
}

void add_typed_array(Element& typed, const Record& record) {
    const std::string_view name = record.name;
    if (name == "KeyTime") {
        add_value(typed, read_integers(record));
    } else if (is_one_of(name, {"KeyValueFloat", "KeyAttrDataFloat"})) {
        add_value(typed, read_float_bits(record), 'f');
    } else if (is_one_of(name, {"Visibility", "Hole"})) {
        add_value(typed, cast_each<std::uint8_t>(read_integers(record)), 'b');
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
        return add_value(typed, static_cast<std::int16_t>(values.integer(index)));
    case 'I':
        return add_value(typed, static_cast<std::int32_t>(values.integer(index)));
    case 'L':
        return add_value(typed, values.integer(index));
    case 'F':
        return add_value(typed,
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

std::string binary_name(const std::string& printed) {
    const std::size_t split = printed.find("::");
    return split == printed.npos ? printed
                                 : stored_name(printed.substr(split + 2), printed.substr(0, split));
}

/// A record without its children, unless they are the numbers of an array. One of an ASCII file
/// gets the types that the SDK gives it in a binary one. `parent` is the name of the record above.
Element copy_values(const Record& record, std::string_view parent) {
    if (!record.syntax.binary && is_one_of(record.name, {"Content", "BinaryData"})) {
        return element(record.name, Blob{read_blob(record)});
    }
    const Values values = values_of(record, limits::records);
    check_record_count(values.items.size(), "values of a record");
    if (record.syntax.binary) {
        return {std::string(record.name),
                std::string(record.values),
                values.items.size(),
                {},
                !record.children.empty()};
    }
    Element typed = element(record.name);
    // A value follows at least its record's name, so there is a character before it.
    const auto is_bare = [](std::string_view text) {
        return !text.empty() && *(text.data() - 1) != '"';
    };
    if (values.text(0).starts_with('*') && is_bare(values.text(0))) {
        add_typed_array(typed, record);
        return typed;
    }
    const char tag = number_tag(record.name, parent, values);
    for (std::size_t index = 0; index < values.items.size(); ++index) {
        const auto* text = values.find<std::string_view>(index);
        if (text == nullptr) {
            add_number(typed, tag, values, index);
        } else if (text->size() == 1 && is_bare(*text)) {
            add_value(typed, text->front());
        } else {
            const std::string plain = plain_text(record, *text);
            add_value(typed, names_object(record.name, parent, index) ? binary_name(plain) : plain);
        }
    }
    typed.has_block = record.children.data() != nullptr;
    return typed;
}

/// `records` is a running count, at every depth.
void copy_children(Element& copy, const Record& source, std::size_t depth, std::size_t& records) {
    constexpr std::size_t most = 10 * limits::records; // An object has about ten records.
    check_record_nesting(depth);
    for_each_child(source, [&](const Record& record) {
        if (++records > most) {
            fail(
                "the records are past the limit of {} for --embed. Export fewer takes in each file",
                most);
        }
        Element& child = copy.children.emplace_back(copy_values(record, source.name));
        if (child.has_block) {
            copy_children(child, record, depth + 1, records);
        }
    });
}

/// Empty if a binary file has no footer.
std::string_view read_seal(const Record& root) {
    constexpr std::size_t seal_size = 16;
    const char* end = root.children.data();
    for_each_child(root, [&](const Record& section) {
        end = section.children.data() + section.children.size();
    });
    const std::size_t empty_header = root.syntax.wide ? 25 : 13; // Three sizes and a byte.
    const std::size_t start = static_cast<std::size_t>(end - root.children.data()) + empty_header;
    return start + seal_size <= root.children.size() ? root.children.substr(start, seal_size) : "";
}

} // namespace

Builder copy_records(const Document& document) {
    const Record& root = document.container.root;
    if (root.syntax.big_endian) {
        fail("--embed cannot copy a big-endian FBX file. Export it again on a PC or a Mac");
    }
    Builder file{.version = document.container.version,
                 .frame_rate = read_frame_rate(document),
                 .ticks_per_second = document.ticks_per_second};
    if (file.version > INT32_MAX) {
        fail("its FBX version is {}. Export the file again", file.version);
    }
    std::size_t records = 0;
    copy_children(file.root, root, 0, records);
    file.seal = root.syntax.binary ? read_seal(root) : "";
    if (file.seal.empty()) {
        add_fixed_seal(file);
    }
    return file;
}

std::string effect_of(const Document& document, std::size_t model) {
    return properties_of(document, model).text(marks::effect);
}

} // namespace trailbake::fbx
