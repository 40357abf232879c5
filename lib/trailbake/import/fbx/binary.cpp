#include "trailbake/import/fbx/binary.h"

#include "trailbake/core/fail.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

namespace trailbake::fbx::binary {
namespace {

/// Reads forwards through a part of the file, and never past it.
struct Cursor {
    std::string_view rest;
    Syntax syntax;

    std::uint64_t offset() const { return static_cast<std::uint64_t>(rest.data() - syntax.file); }

    std::string_view take(std::uint64_t size) {
        if (size > rest.size()) {
            fail("the file is cut short or damaged: a record runs past its end. Copy or export it "
                 "again");
        }
        const std::string_view taken = rest.substr(0, static_cast<std::size_t>(size));
        rest.remove_prefix(taken.size());
        return taken;
    }

    template <class Number>
    Number read() {
        std::array<char, sizeof(Number)> bytes{};
        take(bytes.size()).copy(bytes.data(), bytes.size());
        if (syntax.big_endian != (std::endian::native == std::endian::big)) {
            std::ranges::reverse(bytes);
        }
        return std::bit_cast<Number>(bytes);
    }

    std::uint64_t read_size() {
        return syntax.wide ? read<std::uint64_t>() : read<std::uint32_t>();
    }
};

/// Empty at the all-zero header that ends a list.
std::optional<Record> next_record(Cursor& cursor) {
    const std::uint64_t end = cursor.read_size();
    cursor.read_size(); // The count of values, which their length makes needless.
    const std::uint64_t length = cursor.read_size();
    const std::string_view name = cursor.take(cursor.read<std::uint8_t>());
    if (end == 0) {
        return std::nullopt;
    }
    const std::string_view values = cursor.take(length);
    return Record{name, values, cursor.take(end - cursor.offset()), cursor.syntax};
}

/// Walks the headers to find damage early. It skips the insides of meshes and embedded files.
void check_records(const Record& record, std::size_t depth) {
    check_record_nesting(depth);
    if (record.name != "Geometry" && record.name != "Video") {
        visit_children(record, [&](const Record& child) { check_records(child, depth + 1); });
    }
}

struct StoredArray {
    std::uint32_t count = 0;
    std::uint32_t encoding = 0;
    std::string_view data;
};

StoredArray next_array(Cursor& cursor) {
    StoredArray array{cursor.read<std::uint32_t>(), cursor.read<std::uint32_t>()};
    array.data = cursor.take(cursor.read<std::uint32_t>());
    return array;
}

Value next_value(Cursor& cursor) {
    const char tag = cursor.read<char>();
    switch (tag) {
    case 'B':
    case 'C':
    case 'Z':
        return std::int64_t{cursor.read<std::uint8_t>()};
    case 'Y':
        return std::int64_t{cursor.read<std::int16_t>()};
    case 'I':
        return std::int64_t{cursor.read<std::int32_t>()};
    case 'L':
        return cursor.read<std::int64_t>();
    case 'F':
        return double{cursor.read<float>()};
    case 'D':
        return cursor.read<double>();
    case 'R':
    case 'S':
        return cursor.take(cursor.read<std::uint32_t>());
    default:
        if (std::string_view("bcdfil").find(tag) == std::string_view::npos) {
            fail("the file is damaged at byte {}. Copy or export it again", cursor.offset());
        }
        next_array(cursor);
        return std::string_view();
    }
}

std::string inflate_array(const Record& record, std::string_view data, std::size_t size) {
    // Deflate cannot pack better than this, so a false count is refused before memory is taken.
    constexpr std::size_t best_ratio = 1032;
    std::string bytes(std::min(size, data.size() * best_ratio), '\0');
    auto inflated = static_cast<uLongf>(bytes.size());
    if (uncompress(reinterpret_cast<Bytef*>(bytes.data()), &inflated,
                   reinterpret_cast<const Bytef*>(data.data()),
                   static_cast<uLong>(data.size())) != Z_OK ||
        inflated != size) {
        fail("the compressed array {} is damaged. Copy or export the file again", record.name);
    }
    return bytes;
}

template <class Stored, class Number>
std::vector<Number> decode_array(const Record& record) {
    Cursor cursor{record.values.substr(1), record.syntax};
    const StoredArray array = next_array(cursor);
    check_array_size(record, array.count);
    const std::size_t size = array.count * sizeof(Stored);
    const std::string inflated =
        array.encoding == 1 && size > 0 ? inflate_array(record, array.data, size) : "";
    cursor.rest = array.encoding == 0 ? array.data : inflated;
    if (cursor.rest.size() != size) {
        fail("the array {} does not hold the {} numbers that it states. Export the file again",
             record.name, array.count);
    }
    std::vector<Number> numbers(array.count);
    for (Number& number : numbers) {
        number = static_cast<Number>(cursor.read<Stored>());
    }
    return numbers;
}

/// The array in whichever of two types `tags` allows.
template <class Number, class First, class Second>
std::vector<Number> decode_either(const Record& record, std::string_view tags) {
    if (record.values.starts_with(tags.front())) {
        return decode_array<First, Number>(record);
    }
    if (!record.values.starts_with(tags.back())) {
        fail("{} is not an array of the right type. Export the file again", record.name);
    }
    return decode_array<Second, Number>(record);
}

} // namespace

Container open(std::string_view bytes) {
    constexpr std::size_t magic_size = 22;
    Cursor cursor{bytes, {bytes.data(), true}};
    cursor.take(magic_size);
    cursor.syntax.big_endian = cursor.read<char>() != 0;
    const std::int64_t version = cursor.read<std::uint32_t>();
    cursor.syntax.wide = version >= first_wide_version;
    const Record root{{}, {}, cursor.rest, cursor.syntax};
    // Only a whole file has the header that ends the top list.
    while (const std::optional<Record> record = next_record(cursor)) {
        check_records(*record, 1);
    }
    return {root, version};
}

void visit_children(const Record& record, const RecordVisitor& visit) {
    Cursor cursor{record.children, record.syntax};
    while (!cursor.rest.empty()) {
        const std::optional<Record> child = next_record(cursor);
        if (!child) {
            return;
        }
        visit(*child);
    }
}

std::vector<Value> first_values(const Record& record, std::size_t most) {
    std::vector<Value> values;
    values.reserve(most_values);
    Cursor cursor{record.values, record.syntax};
    while (!cursor.rest.empty() && values.size() < most) {
        values.push_back(next_value(cursor));
    }
    return values;
}

std::vector<std::int64_t> integers(const Record& record) {
    return decode_either<std::int64_t, std::int32_t, std::int64_t>(record, "il");
}

std::vector<double> reals(const Record& record) {
    return decode_either<double, float, double>(record, "fd");
}

std::vector<std::uint32_t> float_bits(const Record& record) {
    return decode_either<std::uint32_t, std::uint32_t, std::uint32_t>(record, "fi");
}

} // namespace trailbake::fbx::binary
