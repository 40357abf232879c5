#include "trailbake/import/fbx/record.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/import/fbx/ascii.h"
#include "trailbake/import/fbx/binary.h"

#include <cmath>

namespace trailbake::fbx {

bool is_binary_fbx(std::string_view bytes) {
    return bytes.starts_with("Kaydara FBX Binary");
}

Container open_container(std::string_view bytes) {
    return is_binary_fbx(bytes) ? binary::open(bytes) : ascii::open(bytes);
}

void for_each_child(const Record& record, const RecordVisitor& visit) {
    (record.syntax.binary ? binary::visit_children : ascii::visit_children)(record, visit);
}

Record child_of(const Record& record, std::string_view name) {
    Record found;
    for_each_child(record, [&](const Record& child) {
        if (child.name == name && found.name.empty()) {
            found = child;
        }
    });
    return found;
}

std::string_view Values::text(std::size_t index) const {
    const auto* text =
        index < items.size() ? std::get_if<std::string_view>(&items[index]) : nullptr;
    return text == nullptr ? std::string_view() : *text;
}

std::int64_t Values::integer(std::size_t index, std::int64_t fallback) const {
    if (index >= items.size() || std::holds_alternative<std::string_view>(items[index])) {
        return fallback;
    }
    const auto* whole = std::get_if<std::int64_t>(&items[index]);
    return whole != nullptr ? *whole : to_integer(std::get<double>(items[index]), fallback);
}

double Values::real(std::size_t index, double fallback) const {
    if (index >= items.size()) {
        return fallback;
    }
    if (const auto* whole = std::get_if<std::int64_t>(&items[index])) {
        return static_cast<double>(*whole);
    }
    const auto* real = std::get_if<double>(&items[index]);
    if (real == nullptr || !std::isfinite(*real)) {
        fail("'{:.60}' has a value that is not a finite number. Export the file again", text(0));
    }
    return *real;
}

Values values_of(const Record& record, std::size_t most) {
    return {(record.syntax.binary ? binary::first_values : ascii::first_values)(record, most)};
}

std::string plain_text(const Record& record, std::string_view stored) {
    return record.syntax.binary ? std::string(stored) : ascii::unescape(stored);
}

std::string read_blob(const Record& record) {
    return record.syntax.binary ? std::string(values_of(record).text(0)) : ascii::blob(record);
}

std::vector<std::int64_t> read_integers(const Record& record) {
    return record.syntax.binary ? binary::integers(record) : ascii::integers(record);
}

std::vector<double> read_reals(const Record& record) {
    std::vector<double> reals = record.syntax.binary ? binary::reals(record) : ascii::reals(record);
    for (const double real : reals) {
        if (!std::isfinite(real)) {
            fail("{} holds the number {}. Export the file again", record.name, real);
        }
    }
    return reals;
}

std::vector<std::uint32_t> read_float_bits(const Record& record, bool printed_as_bits) {
    return record.syntax.binary ? binary::float_bits(record)
                                : ascii::float_bits(record, printed_as_bits);
}

void check_array_size(const Record& record, std::uint64_t count) {
    if (count > limits::array_bytes / sizeof(double)) {
        fail("{} numbers in {} are past the limit of {} MiB. Export a shorter take", count,
             record.name, limits::array_bytes >> 20U);
    }
}

void check_record_nesting(std::size_t depth) {
    if (depth > limits::nesting) {
        fail("records nest past the limit of {} levels. Export the file again", limits::nesting);
    }
}

std::int64_t to_integer(double number, std::int64_t fallback) {
    return std::abs(number) < 0x1p63 ? static_cast<std::int64_t>(number) : fallback;
}

} // namespace trailbake::fbx
