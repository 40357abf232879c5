#include "trailbake/write/fbx/builder.h"

#include <cstdlib>
#include <cstring>

// stb's header defines this and does not declare it. Its bytes, unlike zlib's, are alike
// everywhere.
extern "C" unsigned char* stbi_zlib_compress(unsigned char* data, int size, int* packed_size,
                                             int quality);

namespace trailbake::fbx {
namespace {

using namespace std::string_view_literals;

struct Stream {
    std::string bytes;
    std::size_t width = 4; ///< Bytes in each offset and size of a record's header.

    void put_size(std::size_t place, std::uint64_t size) {
        std::memcpy(&bytes[place], &size, width);
    }

    std::size_t add_empty_header() {
        const std::size_t start = bytes.size();
        bytes.append(3 * width + 1, '\0');
        return start;
    }
};

void write_element(Stream& stream, const Element& record) {
    if (record.name.size() > UINT8_MAX) {
        fail("the name of the record '{:.20}' is too long. Export the file again", record.name);
    }
    const std::size_t start = stream.add_empty_header();
    stream.bytes.back() = static_cast<char>(record.name.size());
    stream.bytes += record.name;
    stream.bytes += record.values;
    for (const Element& child : record.children) {
        write_element(stream, child);
    }
    if (record.has_block || !record.children.empty()) {
        stream.add_empty_header();
    }
    if (stream.bytes.size() > limits::file_bytes) {
        fail("the FBX file would be past the limit of {} MiB. Bake fewer clips into each file",
             limits::file_bytes >> 20U);
    }
    stream.put_size(start, stream.bytes.size());
    stream.put_size(start + stream.width, record.value_count);
    stream.put_size(start + 2 * stream.width, record.values.size());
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

/// The arrays of meshes and skins are deflated. Those of curves, which are many and short, and any
/// of a megabyte, are not worth the time.
void add_array(Element& record, char tag, std::size_t count, std::string_view numbers) {
    std::string bytes(numbers);
    const bool deflates =
        (tag == 'i' || tag == 'd') && bytes.size() >= 128 && bytes.size() < (1U << 20U);
    if (deflates) {
        int size = 0;
        const std::unique_ptr<unsigned char, decltype(&std::free)> packed(
            stbi_zlib_compress(reinterpret_cast<unsigned char*>(bytes.data()),
                               static_cast<int>(bytes.size()), &size, 5),
            std::free);
        bytes.assign(packed.get(), packed.get() + size);
    }
    add_tagged(record, tag, static_cast<std::uint32_t>(count));
    append_little_endian(record.values, static_cast<std::uint32_t>(deflates));
    append_little_endian(record.values, static_cast<std::uint32_t>(bytes.size()));
    record.values += bytes;
}

void add_value(Element& record, std::string_view text) {
    add_tagged(record, 'S', static_cast<std::uint32_t>(text.size()));
    record.values += text;
}

void add_value(Element& record, Blob blob) {
    add_tagged(record, 'R', static_cast<std::uint32_t>(blob.bytes.size()));
    record.values += blob.bytes;
}

Element block(Element record, std::vector<Element> children) {
    record.children = std::move(children);
    record.has_block = true;
    return record;
}

Element& child_named(Element& record, std::string_view name) {
    const auto found = std::ranges::find(record.children, name, &Element::name);
    return found != record.children.end() ? *found : record.children.emplace_back(element(name));
}

Values values_in(const Element& record) {
    return values_of({record.name, record.values, {}, {record.values.data(), true}});
}

std::string stored_name(std::string_view name, std::string_view type) {
    return std::string(name).append("\0\1"sv).append(type);
}

void add_fixed_seal(Builder& file) {
    // The id and the seal are ciphers of the time. A fixed time also keeps the bytes the same.
    std::vector<Element>& sections = file.root.children;
    std::erase_if(sections, [](const Element& record) {
        return record.name == "FileId" || record.name == "CreationTime";
    });
    sections.insert(
        sections.begin() + (sections.empty() ? 0 : 1),
        {element("FileId",
                 Blob{"\x28\xB3\x2A\xEB\xB6\x24\xCC\xC2\xBF\xC8\xB0\x2A\xA9\x2B\xFC\xF1"}),
         element("CreationTime", "1970-01-01 10:00:00:000")});
    file.seal = "\xFA\xBC\xAB\x09\xD0\xC8\xD4\x66\xB1\x76\xFB\x83\x1C\xF7\x26\x7E";
}

Id add_object(Builder& file, const ObjectKind& kind, std::string_view name,
              std::vector<Element> children) {
    do {
        ++file.last_id;
    } while (file.taken.contains(file.last_id));
    child_named(file.root, "Objects")
        .children.push_back(
            block(element(kind.record, file.last_id, stored_name(name, kind.type), kind.subtype),
                  std::move(children)));
    return file.last_id;
}

void connect(Builder& file, Id source, Id target, std::string_view property) {
    child_named(file.root, "Connections")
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

Element user_number(std::string_view name, double value) {
    return element("P", name, "double", "Number", "U", double{narrow(value)});
}

std::string finish_file(Builder file) {
    count_objects(file.root);
    Stream stream{std::string("Kaydara FBX Binary  \0\x1A\0"sv),
                  file.version >= first_wide_version ? 8U : 4U};
    std::string& bytes = stream.bytes;
    append_little_endian(bytes, static_cast<std::uint32_t>(file.version));
    for (const Element& section : file.root.children) {
        write_element(stream, section);
    }
    stream.add_empty_header();

    constexpr std::size_t footer_alignment = 16;
    bytes += file.seal;
    bytes.append(footer_alignment - bytes.size() % footer_alignment + 4, '\0');
    append_little_endian(bytes, static_cast<std::uint32_t>(file.version));
    bytes.append(120, '\0');
    bytes += "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B";
    return std::move(bytes);
}

} // namespace trailbake::fbx
