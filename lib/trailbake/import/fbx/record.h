#pragma once

#include "trailbake/core/fail.h"

#include <cmath>
#include <cstdint>
#include <functional>
#include <variant>
#include <vector>

namespace trailbake::fbx {

/// From this version on, a binary record's offset and sizes take 8 bytes each, and not 4.
constexpr std::int64_t first_wide_version = 7500;

/// How a file's records are written.
struct Syntax {
    const char* file = nullptr; ///< The first byte, from which offsets and lines are counted.
    bool binary = false;
    bool wide = false; ///< Whether record headers are 64-bit.
    bool big_endian = false;
    bool prints_bits = false; ///< From 7.2 on, ASCII prints KeyAttrDataFloat's bits as integers.
};

/// A name, values and child records, as views of the file. Nothing below a record is parsed until
/// it is asked for, so meshes and unused curves take no memory.
struct Record {
    std::string_view name;
    std::string_view values;
    std::string_view children;
    Syntax syntax;
};

/// An array reads as an empty text here: see read_integers and read_reals.
using Value = std::variant<std::int64_t, double, std::string_view>;

/// No record that we read has more values than this, apart from ASCII arrays.
constexpr std::size_t most_values = 8;

using RecordVisitor = std::function<void(const Record&)>;

struct Container {
    Record root;
    std::int64_t version = 0; ///< 7400 is FBX 7.4. 0 if the file does not say.
};

inline bool is_binary_fbx(std::string_view bytes) {
    return bytes.starts_with("Kaydara FBX Binary");
}

/// Throws if the file is cut short or nests too deeply. `bytes` must outlive the records.
Container open_container(std::string_view bytes);

void for_each_child(const Record& record, const RecordVisitor& visit);

/// The child with this name, after `skipped` others of it; an empty record if there is none.
Record child_of(const Record& record, std::string_view name, int skipped = 0);

/// `number` without its fraction, or `fallback` if an integer cannot hold it.
inline std::int64_t to_integer(double number, std::int64_t fallback = 0) {
    return std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number) : fallback;
}

/// A record's first values. Reading one that is missing or of another kind gives the fallback.
struct Values {
    std::vector<Value> items;

    /// Null if the value is missing or of another kind.
    template <class Kind>
    const Kind* find(std::size_t index) const {
        return index < items.size() ? std::get_if<Kind>(&items[index]) : nullptr;
    }

    std::string_view text(std::size_t index) const {
        const auto* found = find<std::string_view>(index);
        return found == nullptr ? std::string_view() : *found;
    }

    std::int64_t integer(std::size_t index, std::int64_t fallback = 0) const {
        if (const auto* whole = find<std::int64_t>(index)) {
            return *whole;
        }
        const auto* number = find<double>(index);
        return number == nullptr ? fallback : to_integer(*number, fallback);
    }

    /// Throws if the value is there but not a finite number.
    double real(std::size_t index, double fallback = 0) const {
        if (const auto* whole = find<std::int64_t>(index)) {
            return static_cast<double>(*whole);
        }
        const auto* number = find<double>(index);
        if (index < items.size() && (number == nullptr || !std::isfinite(*number))) {
            fail("'{:.60}' has a value that is not a finite number. Export the file again",
                 text(0));
        }
        return number == nullptr ? fallback : *number;
    }
};

Values values_of(const Record& record, std::size_t most = most_values);

inline Values child_values(const Record& record, std::string_view name) {
    return values_of(child_of(record, name));
}

/// A text value of the record, with ASCII's escapes undone.
std::string plain_text(const Record& record, std::string_view stored);

/// The bytes of a record that holds a file, which ASCII prints as base64.
std::string read_blob(const Record& record);

/// An array's numbers; none for an empty record. Throws if they are damaged or past the limit.
std::vector<std::int64_t> read_integers(const Record& record);
std::vector<double> read_reals(const Record& record);

std::vector<std::uint32_t> read_float_bits(const Record& record);

/// Throws the error for records inside more than limits::nesting others.
void check_record_nesting(std::size_t depth);

} // namespace trailbake::fbx
