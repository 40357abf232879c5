#include "trailbake/import/fbx/record.h"

#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

#include <fast_float/fast_float.h>
#include <zlib.h>

#include <charconv>

namespace trailbake::fbx {
namespace {

/// At 8 bytes a number.
void check_array_size(const Record& record, std::uint64_t count) {
    if (count > limits::array_bytes / sizeof(double)) {
        fail("{} numbers in {} are past the limit of {} MiB. Export a shorter take", count,
             record.name, limits::array_bytes >> 20U);
    }
}

[[noreturn]] void fail_miscounted(const Record& record, std::size_t stated) {
    fail("the array {} does not hold the {} numbers that it states. Export the file again",
         record.name, stated);
}

// Binary files.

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
        for_each_child(record, [&](const Record& child) { check_records(child, depth + 1); });
    }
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
        cursor.read<std::uint64_t>(); // An array's count and encoding.
        cursor.take(cursor.read<std::uint32_t>());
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

/// The array in either of the types that `tags` name: `Narrow`, or `Number` itself.
template <class Number, class Narrow>
std::vector<Number> decode_array(const Record& record, std::string_view tags) {
    const bool is_narrow = record.values.starts_with(tags.front());
    if (!is_narrow && !record.values.starts_with(tags.back())) {
        fail("{} is not an array of the right type. Export the file again", record.name);
    }
    Cursor cursor{record.values.substr(1), record.syntax};
    const auto count = cursor.read<std::uint32_t>();
    const auto encoding = cursor.read<std::uint32_t>();
    const std::string_view data = cursor.take(cursor.read<std::uint32_t>());
    check_array_size(record, count);
    const std::size_t size = count * (is_narrow ? sizeof(Narrow) : sizeof(Number));
    const std::string inflated = encoding == 1 && size > 0 ? inflate_array(record, data, size) : "";
    cursor.rest = encoding == 0 ? data : inflated;
    if (cursor.rest.size() != size) {
        fail_miscounted(record, count);
    }
    std::vector<Number> numbers(count);
    for (Number& number : numbers) {
        number = is_narrow ? static_cast<Number>(cursor.read<Narrow>()) : cursor.read<Number>();
    }
    return numbers;
}

Container open_binary(std::string_view bytes) {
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

// ASCII files.

enum class TokenKind { end, name, word, text, open, close };

struct Token {
    TokenKind kind = TokenKind::end;
    std::string_view text; ///< Without quotes or colon.
};

bool is_separator(char letter) {
    return letter == ',' || static_cast<unsigned char>(letter) <= ' ';
}

bool is_brace_quote_or_comment(char letter) {
    return letter == '{' || letter == '}' || letter == '"' || letter == ';';
}

bool ends_word(char letter) {
    return is_separator(letter) || letter == ':' || is_brace_quote_or_comment(letter);
}

[[noreturn]] void fail_cut_short(std::string_view what) {
    fail("the file is cut short or damaged: {} is never closed. Copy or export it again", what);
}

/// Reads forwards through a part of the file.
struct Scanner {
    std::string_view rest;

    std::string_view take(std::size_t size) {
        const std::string_view taken = rest.substr(0, size);
        rest.remove_prefix(taken.size());
        return taken;
    }

    void skip_comment() { take(rest.find_first_of("\r\n")); }

    /// After an opening quote.
    std::string_view take_text() {
        const std::string_view text = take(rest.find('"'));
        if (take(1).empty()) {
            fail_cut_short("a quote");
        }
        return text;
    }

    /// After an opening brace: all up to its closing brace, which is passed too.
    std::string_view take_block() {
        const std::string_view start = rest;
        for (std::size_t depth = 1; depth > 0;) {
            const auto mark = std::ranges::find_if(rest, is_brace_quote_or_comment);
            if (mark == rest.end()) {
                fail_cut_short("a brace");
            }
            const char letter = take(static_cast<std::size_t>(mark - rest.begin()) + 1).back();
            if (letter == '"') {
                take_text();
            } else if (letter == ';') {
                skip_comment();
            } else {
                depth = letter == '{' ? depth + 1 : depth - 1;
                check_record_nesting(depth);
            }
        }
        return start.substr(0, start.size() - rest.size() - 1);
    }

    Token next() {
        while (!rest.empty() && (is_separator(rest.front()) || rest.front() == ';')) {
            if (take(1) == ";") {
                skip_comment();
            }
        }
        if (rest.empty()) {
            return {TokenKind::end, rest};
        }
        if (rest.front() == '"') {
            take(1);
            return {TokenKind::text, take_text()};
        }
        if (rest.front() == '{' || rest.front() == '}') {
            return {rest.front() == '{' ? TokenKind::open : TokenKind::close, take(1)};
        }
        const std::string_view word =
            take(static_cast<std::size_t>(std::ranges::find_if(rest, ends_word) - rest.begin()));
        if (!rest.starts_with(':')) {
            return {TokenKind::word, word};
        }
        take(1);
        return {TokenKind::name, word};
    }
};

std::optional<std::int64_t> parse_integer(std::string_view word) {
    std::int64_t number = 0;
    const char* const end = word.data() + word.size();
    const auto result = std::from_chars(word.data(), end, number);
    return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

/// Rounds once, straight to a float: some floats carry two packed integers in their bits.
std::optional<std::uint32_t> parse_float_bits(std::string_view word) {
    float number = 0;
    const char* const end = word.data() + word.size();
    const bool is_number = fast_float::from_chars(word.data(), end, number).ptr == end;
    return is_number ? std::optional(std::bit_cast<std::uint32_t>(number)) : std::nullopt;
}

Value ascii_value(const Token& token) {
    if (token.kind != TokenKind::word) {
        return token.text;
    }
    if (const std::optional<std::int64_t> integer = parse_integer(token.text)) {
        return *integer;
    }
    const std::optional<double> real = to_number(token.text);
    return real ? Value(*real) : Value(token.text);
}

/// Reads `Name: *N { a: ... }`. `parse` gives an optional number for a word.
template <class Number, class Parse>
std::vector<Number> parse_array(const Record& record, const Parse& parse) {
    if (record.name.empty()) {
        return {};
    }
    const std::string_view header = Scanner{record.values}.next().text;
    const std::optional<std::int64_t> count =
        header.starts_with('*') ? parse_integer(header.substr(1)) : std::nullopt;
    if (!count || *count < 0) {
        fail("{} is not an array. Export the file again", record.name);
    }
    check_array_size(record, static_cast<std::uint64_t>(*count));
    const auto size = static_cast<std::size_t>(*count);
    std::vector<Number> numbers;
    numbers.reserve(std::min(size, record.children.size()));
    Scanner scanner{record.children};
    scanner.next(); // The name "a".
    for (Token token = scanner.next(); token.kind != TokenKind::end && numbers.size() <= size;
         token = scanner.next()) {
        const auto number = parse(token.text);
        if (!number) {
            fail("{} holds '{:.20}', which is not a number. Export the file again", record.name,
                 token.text);
        }
        numbers.push_back(static_cast<Number>(*number));
    }
    if (numbers.size() != size) {
        fail_miscounted(record, size);
    }
    return numbers;
}

void visit_ascii_children(const Record& record, const RecordVisitor& visit) {
    Scanner scanner{record.children};
    for (Token token = scanner.next(); token.kind != TokenKind::end;) {
        if (token.kind != TokenKind::name) {
            fail("the file is cut short or damaged: line {} has '{:.20}' where a record should "
                 "start. Copy or export it again",
                 std::count(record.syntax.file, token.text.data(), '\n') + 1, token.text);
        }
        Record child{token.text, scanner.rest, {}, record.syntax};
        do {
            token = scanner.next();
        } while (token.kind == TokenKind::word || token.kind == TokenKind::text);
        child.values = {child.values.data(), token.text.data()};
        if (token.kind == TokenKind::open) {
            child.children = scanner.take_block();
            token = scanner.next();
        }
        visit(child);
    }
}

} // namespace

Container open_container(std::string_view bytes) {
    if (is_binary_fbx(bytes)) {
        return open_binary(bytes);
    }
    Record root{{}, {}, without_byte_order_mark(bytes), {bytes.data()}};
    const auto version =
        child_values(child_of(root, "FBXHeaderExtension"), "FBXVersion").integer(0);
    root.syntax.prints_bits = version >= 7200;
    return {root, version};
}

void for_each_child(const Record& record, const RecordVisitor& visit) {
    if (!record.syntax.binary) {
        return visit_ascii_children(record, visit);
    }
    for (Cursor cursor{record.children, record.syntax}; !cursor.rest.empty();) {
        const std::optional<Record> child = next_record(cursor);
        if (!child) {
            return;
        }
        visit(*child);
    }
}

Record child_of(const Record& record, std::string_view name, int skipped) {
    Record found;
    for_each_child(record, [&](const Record& child) {
        if (child.name == name && skipped-- == 0) {
            found = child;
        }
    });
    return found;
}

Values values_of(const Record& record, std::size_t most) {
    Values values;
    values.items.reserve(most_values);
    if (record.syntax.binary) {
        Cursor cursor{record.values, record.syntax};
        while (!cursor.rest.empty() && values.items.size() < most) {
            values.items.push_back(next_value(cursor));
        }
        return values;
    }
    Scanner scanner{record.values};
    for (Token token = scanner.next(); token.kind != TokenKind::end && values.items.size() < most;
         token = scanner.next()) {
        values.items.push_back(ascii_value(token));
    }
    return values;
}

std::string plain_text(const Record& record, std::string_view stored) {
    std::string text(stored);
    if (!record.syntax.binary) {
        replace_all(text, "&quot;", "\"");
        replace_all(text, "&cr;", "\r");
        replace_all(text, "&lf;", "\n");
    }
    return text;
}

std::string read_blob(const Record& record) {
    if (record.syntax.binary) {
        return std::string(values_of(record).text(0));
    }
    std::string bytes;
    Scanner scanner{record.values};
    for (Token token = scanner.next(); token.kind != TokenKind::end; token = scanner.next()) {
        if (!token.text.empty()) {
            bytes +=
                decode_data_uri(fmt::format("data:application/octet-stream;base64,{}", token.text));
        }
    }
    return bytes;
}

std::vector<std::int64_t> read_integers(const Record& record) {
    return record.syntax.binary ? decode_array<std::int64_t, std::int32_t>(record, "il")
                                : parse_array<std::int64_t>(record, parse_integer);
}

std::vector<double> read_reals(const Record& record) {
    std::vector<double> reals = record.syntax.binary ? decode_array<double, float>(record, "fd")
                                                     : parse_array<double>(record, to_number);
    for (const double real : reals) {
        if (!std::isfinite(real)) {
            fail("{} holds the number {}. Export the file again", record.name, real);
        }
    }
    return reals;
}

std::vector<std::uint32_t> read_float_bits(const Record& record) {
    const bool printed_as_bits = record.syntax.prints_bits && record.name == "KeyAttrDataFloat";
    const auto parse = [&](std::string_view word) {
        const auto bits = printed_as_bits ? parse_integer(word) : std::nullopt;
        return bits ? std::optional(static_cast<std::uint32_t>(*bits)) : parse_float_bits(word);
    };
    return record.syntax.binary ? decode_array<std::uint32_t, std::uint32_t>(record, "fi")
                                : parse_array<std::uint32_t>(record, parse);
}

void check_record_nesting(std::size_t depth) {
    if (depth > limits::nesting) {
        fail("records nest past the limit of {} levels. Export the file again", limits::nesting);
    }
}

} // namespace trailbake::fbx
