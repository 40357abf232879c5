#include "trailbake/import/fbx/ascii.h"

#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <charconv>

namespace trailbake::fbx::ascii {
namespace {

enum class TokenKind { end, name, word, text, open, close };

struct Token {
    TokenKind kind = TokenKind::end;
    std::string_view text; ///< Without quotes or colon.
};

bool is_separator(char letter) {
    return letter == ',' || static_cast<unsigned char>(letter) <= ' ';
}

bool ends_word(char letter) {
    return is_separator(letter) || letter == ':' || letter == '{' || letter == '}' ||
           letter == '"' || letter == ';';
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
            const auto mark = std::ranges::find_if(rest, [](char letter) {
                return letter == '{' || letter == '}' || letter == '"' || letter == ';';
            });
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
    if (fast_float::from_chars(word.data(), end, number).ptr != end) {
        return std::nullopt;
    }
    return std::bit_cast<std::uint32_t>(number);
}

/// Reads `Name: *N { a: ... }`. `parse` gives an optional number for a word.
template <class Number, class Parse>
std::vector<Number> parse_array(const Record& record, const Parse& parse) {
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
        fail("the array {} does not hold the {} numbers that it states. Export the file again",
             record.name, size);
    }
    return numbers;
}

} // namespace

Container open(std::string_view bytes) {
    const Record root{{}, {}, without_byte_order_mark(bytes), {bytes.data()}};
    return {root,
            values_of(child_of(child_of(root, "FBXHeaderExtension"), "FBXVersion")).integer(0)};
}

void visit_children(const Record& record, const RecordVisitor& visit) {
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

std::vector<Value> first_values(const Record& record, std::size_t most) {
    std::vector<Value> values;
    values.reserve(most_values);
    Scanner scanner{record.values};
    for (Token token = scanner.next(); token.kind != TokenKind::end && values.size() < most;
         token = scanner.next()) {
        Value& value = values.emplace_back(token.text);
        if (token.kind != TokenKind::word) {
            continue;
        }
        if (const std::optional<std::int64_t> integer = parse_integer(token.text)) {
            value = *integer;
        } else if (const std::optional<double> real = to_number(token.text)) {
            value = *real;
        }
    }
    return values;
}

std::string unescape(std::string_view stored) {
    std::string text(stored);
    replace_all(text, "&quot;", "\"");
    replace_all(text, "&cr;", "\r");
    replace_all(text, "&lf;", "\n");
    return text;
}

std::string blob(const Record& record) {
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

std::vector<std::int64_t> integers(const Record& record) {
    return parse_array<std::int64_t>(record, parse_integer);
}

std::vector<double> reals(const Record& record) {
    return parse_array<double>(record, to_number);
}

std::vector<std::uint32_t> float_bits(const Record& record, bool printed_as_bits) {
    return parse_array<std::uint32_t>(record, [&](std::string_view word) {
        const auto bits = printed_as_bits ? parse_integer(word) : std::nullopt;
        return bits ? std::optional(static_cast<std::uint32_t>(*bits)) : parse_float_bits(word);
    });
}

} // namespace trailbake::fbx::ascii
