#pragma once

#include "trailbake/import/fbx/document.h"
#include "trailbake/write/formats.h"

namespace trailbake::fbx {

/// A record to be written. Its values are already in their binary form, so one that is copied from
/// a character needs no understanding.
struct Element {
    std::string name;
    std::string values;
    std::size_t value_count = 0;
    std::vector<Element> children;
    bool has_block = false; ///< Whether it ends as a list does, even with no children.
};

/// A value that is bytes and not text.
struct Blob {
    std::string_view bytes;
};

template <class Number>
void add_tagged(Element& record, char tag, Number number) {
    ++record.value_count;
    record.values += tag;
    append_little_endian(record.values, number);
}

/// `numbers` are the bytes of `count` of the type that `tag` names.
void add_array(Element& record, char tag, std::size_t count, std::string_view numbers);

/// Readers insist on each value's type, which is here that of the argument. Integers of 1, 2, 4 and
/// 8 bytes have a letter each, and so do floats and doubles.
template <class Number>
constexpr char value_tag = std::is_integral_v<Number> ? "CYIL"[std::countr_zero(sizeof(Number))]
                                                      : "FD"[sizeof(Number) / 8];

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
void add_value(Element& record, Number number) {
    add_tagged(record, value_tag<Number>, number);
}

/// An array usually has the letter of its numbers in lower case.
template <class Number>
void add_value(Element& record, const std::vector<Number>& numbers,
               char tag = value_tag<Number> - 'A' + 'a') {
    add_array(record, tag, numbers.size(), bytes_of(numbers));
}

void add_value(Element& record, std::string_view text);
void add_value(Element& record, Blob blob);

template <class... Items>
Element element(std::string_view name, const Items&... items) {
    Element record{std::string(name)};
    (add_value(record, items), ...);
    return record;
}

Element block(Element record, std::vector<Element> children);

/// The first child with this name, which is added if there is none.
Element& child_named(Element& record, std::string_view name);

/// Views of the element's own bytes.
Values values_in(const Element& record);

/// An object's name as binary files store it.
std::string stored_name(std::string_view name, std::string_view type);

/// Of an object. 0 is the scene's root.
using Id = std::int64_t;

/// A binary file in the making. Objects are only ever appended, to an empty file or to a copy of a
/// character's.
struct Builder {
    Element root;
    std::int64_t version = 7400;
    std::string seal; ///< 16 bytes of the footer, which the SDK checks against the creation time.
    double frame_rate = 30;
    double ticks_per_second = usual_ticks_per_second;
    std::set<Id> taken; ///< Those that the character uses.
    Id last_id = 1'000'000;
};

struct ObjectKind {
    std::string_view record;
    std::string_view type; ///< The class that goes with its name.
    std::string_view subtype;
};

Id add_object(Builder& file, const ObjectKind& kind, std::string_view name,
              std::vector<Element> children);

/// To the target itself, or to one of its properties.
void connect(Builder& file, Id source, Id target, std::string_view property = "");

Element property_list(std::vector<Element> properties);

// "Animatable" properties, whose type has no label.
Element vector_property(std::string_view name, std::string_view type, const Vec3& value);
Element number_property(std::string_view name, double value);

Element user_number(std::string_view name, double value);

/// Makes the records of one type of property whose value is stored as it is.
template <class Value>
struct PropertyType {
    std::string_view type;
    std::string_view label;
    std::string_view flags;

    Element operator()(std::string_view name, Value value) const {
        return element("P", name, type, label, flags, value);
    }
};

constexpr PropertyType<int> integer_property{"int", "Integer"};
constexpr PropertyType<double> real_property{"double", "Number"};
constexpr PropertyType<int> enum_property{"enum"};
constexpr PropertyType<std::int64_t> time_property{"KTime", "Time"};
constexpr PropertyType<std::string_view> user_text{"KString", "", "U"};
constexpr PropertyType<int> user_flag{"bool", "", "U"};

/// Counts the objects, and gives the file's bytes. Throws past the limit on a file's size.
std::string finish_file(Builder file);

/// Gives a file that has no valid seal one, with the id and creation time that go with it.
void add_fixed_seal(Builder& file);

/// Every record of a binary or ASCII file, in its order and version. Throws for a damaged one.
Builder copy_records(const Document& document);

/// The name of the effect that a node belongs to; empty for one of the character's own.
std::string effect_of(const Document& document, std::size_t model);

} // namespace trailbake::fbx
