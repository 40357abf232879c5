#pragma once

#include "trailbake/import/fbx/record.h"

#include <algorithm>
#include <array>
#include <bit>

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

/// A whole binary file.
struct Tree {
    Element root;
    std::int64_t version = 7400;
    std::string seal; ///< 16 bytes of the footer, which the SDK checks against the creation time.
};

/// A value that is bytes and not text.
struct Blob {
    std::string_view bytes;
};

template <class Number>
void append_little_endian(std::string& bytes, Number number) {
    auto stored = std::bit_cast<std::array<char, sizeof(Number)>>(number);
    if constexpr (std::endian::native == std::endian::big) {
        std::ranges::reverse(stored);
    }
    bytes.append(stored.data(), stored.size());
}

template <class Number>
void add_tagged(Element& record, char tag, Number number) {
    ++record.value_count;
    record.values += tag;
    append_little_endian(record.values, number);
}

/// `bytes` hold `count` numbers of the type that `tag` names.
void add_array(Element& record, char tag, std::size_t count, std::string bytes);

template <class Number>
void add_array(Element& record, char tag, const std::vector<Number>& numbers) {
    std::string bytes;
    for (const Number number : numbers) {
        append_little_endian(bytes, number);
    }
    add_array(record, tag, numbers.size(), std::move(bytes));
}

// Readers insist on each value's type, which is here that of the argument.
template <class Number>
constexpr char array_tag =
    std::is_integral_v<Number> ? "il"[sizeof(Number) / 8] : "fd"[sizeof(Number) / 8];

template <class Number>
void add_value(Element& record, const std::vector<Number>& numbers) {
    add_array(record, array_tag<Number>, numbers);
}
void add_value(Element& record, char letter);
void add_value(Element& record, std::int32_t number);
void add_value(Element& record, std::int64_t number);
void add_value(Element& record, double number);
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

/// Gives a file that has no valid seal one, with the id and creation time that go with it.
void add_fixed_seal(Tree& tree);

/// Throws past the limit on a file's size.
std::string serialise_tree(const Tree& tree);

} // namespace trailbake::fbx
