#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace trailbake::fbx {

/// From this version on, a binary record's offset and sizes take 8 bytes each, and not 4.
constexpr std::int64_t first_wide_version = 7500;
/// From this version on, ASCII prints the floats of KeyAttrDataFloat as the integers of their bits.
constexpr std::int64_t first_bits_version = 7200;

/// How a file's records are written.
struct Syntax {
    const char* file = nullptr; ///< The first byte, from which offsets and lines are counted.
    bool binary = false;
    bool wide = false; ///< Whether record headers are 64-bit.
    bool big_endian = false;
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

bool is_binary_fbx(std::string_view bytes);

/// Throws if the file is cut short or nests too deeply. `bytes` must outlive the records.
Container open_container(std::string_view bytes);

void for_each_child(const Record& record, const RecordVisitor& visit);

/// The first child with this name; an empty record if there is none.
Record child_of(const Record& record, std::string_view name);

/// A record's first values. Reading one that is missing or of another kind gives the fallback.
struct Values {
    std::vector<Value> items;

    std::string_view text(std::size_t index) const;
    std::int64_t integer(std::size_t index, std::int64_t fallback = 0) const;
    /// Throws if the value is there but not a finite number.
    double real(std::size_t index, double fallback = 0) const;
};

Values values_of(const Record& record, std::size_t most = most_values);

/// A text value of the record, with ASCII's escapes undone.
std::string plain_text(const Record& record, std::string_view stored);

/// The bytes of a record that holds a file, which ASCII prints as base64.
std::string read_blob(const Record& record);

/// An array record's numbers, inflated if need be. Throws if they are damaged or past the limit.
std::vector<std::int64_t> read_integers(const Record& record);
std::vector<double> read_reals(const Record& record);

/// The bits of an array of floats. With `printed_as_bits`, ASCII holds them as integers.
std::vector<std::uint32_t> read_float_bits(const Record& record, bool printed_as_bits);

/// Throws the error for an array of more than limits::array_bytes, at 8 bytes a number.
void check_array_size(const Record& record, std::uint64_t count);

/// Throws the error for records inside more than limits::nesting others.
void check_record_nesting(std::size_t depth);

/// `number` without its fraction, or `fallback` if an integer cannot hold it.
std::int64_t to_integer(double number, std::int64_t fallback = 0);

} // namespace trailbake::fbx
