#include "trailbake/anim/curve_file.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/json.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

void append_key(Curve& curve, double time, double value, const Quantity& quantity) {
    if (value < quantity.least || value > quantity.most) {
        fail("the {} {:g} at {:g} s must be from {:g} to {:g}", quantity.name, value, time,
             quantity.least, quantity.most);
    }
    if (!curve.keys.empty() && time <= curve.keys.back()) {
        fail("the time {:g} follows {:g}. Put the keys in order, each at its own time", time,
             curve.keys.back());
    }
    curve.keys.push_back(time);
    curve.values.push_back(value);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Where a row keeps its time and value.
struct KeyColumns {
    std::size_t time = 0;
    std::size_t value = 1;
    double times_a_second = 1;
};

std::optional<std::size_t> time_column(const std::vector<std::string>& names) {
    return find_column(names, {"time", "t", "seconds"});
}

KeyColumns named_columns(const std::vector<std::string>& names, const Quantity& quantity) {
    const std::optional<std::size_t> time = time_column(names);
    const std::optional<std::size_t> value = find_column(names, {quantity.name, "value"});
    // With just two columns, position settles an unknown name. A name that means another quantity,
    // such as "frame", is refused.
    const std::string_view other = quantity.name == "speed" ? "weight" : "speed";
    if (!(time && value) && (names.size() != 2 || find_column(names, {"frame", "frames", other}))) {
        fail("the numbers are named {}. Name one 'time', in seconds, and one '{}'", join(names),
             quantity.name);
    }
    KeyColumns columns{time.value_or(1 - value.value_or(1)), value.value_or(1 - time.value_or(0))};
    const std::string time_unit = column_unit(names[columns.time]);
    if (!is_one_of(time_unit, {"", "time", "s", "sec", "secs", "seconds", "ms"})) {
        fail("'{}' is in an unknown unit. Give times in s or ms", names[columns.time]);
    }
    columns.times_a_second = time_unit == "ms" ? 1000 : 1;
    const std::string unit = column_unit(names[columns.value]);
    if (!quantity.unit.empty() && !is_one_of(unit, {"", quantity.name, quantity.unit})) {
        fail("'{}' is in an unknown unit. Give it in {}", names[columns.value], quantity.unit);
    }
    return columns;
}

void append_json_key(Curve& curve, const Json& key, const Quantity& quantity) {
    std::vector<std::string> names;
    std::vector<double> numbers;
    for (const auto& field : key.items()) {
        if (!field.value().is_number()) {
            fail("{} is not a number", field.value().dump());
        }
        names.push_back(lower_case(field.key()));
        numbers.push_back(field.value().get<double>());
    }
    const bool named = key.is_object() && time_column(names);
    if (numbers.size() != 2 || !(named || key.is_array())) {
        fail(R"(write a key as [time, {0}] or as {{"time": 0, "{0}": 1}})", quantity.name);
    }
    const KeyColumns columns = named ? named_columns(names, quantity) : KeyColumns{};
    append_key(curve, numbers[columns.time] / columns.times_a_second, numbers[columns.value],
               quantity);
}

Easing json_easing(const Json& value) {
    const std::string name = value.is_string() ? lower_case(trim(value.get<std::string>())) : "";
    if (!is_one_of(name, {"linear", "smooth", "step"})) {
        fail(R"("ease" is {}. Use "linear", "smooth" or "step")", value.dump());
    }
    return name == "linear" ? Easing::linear : name == "smooth" ? Easing::smooth : Easing::step;
}

} // namespace

Curve parse_curve_table(std::string_view text, const Quantity& quantity) {
    const NumberTable table = read_number_table(text);
    if (table.names.empty() && table.rows.front().values.size() != 2) {
        fail("line {}: there are {} numbers. Give two, or a header that names 'time' and '{}'",
             table.rows.front().line, table.rows.front().values.size(), quantity.name);
    }
    const KeyColumns columns =
        table.names.empty() ? KeyColumns{} : named_columns(table.names, quantity);
    Curve curve;
    for (const NumberRow& row : table.rows) {
        within(fmt::format("line {}", row.line), [&] {
            append_key(curve, row.values[columns.time] / columns.times_a_second,
                       row.values[columns.value], quantity);
        });
    }
    return curve;
}

Curve parse_curve_json(std::string_view text, const Quantity& quantity) {
    const Json document = parse_json(text);
    Curve curve;
    const Json* keys = &document;
    if (document.is_object()) {
        for (const auto& field : document.items()) {
            if (lower_case(field.key()) == "keys") {
                keys = &field.value();
            } else if (lower_case(field.key()) == "ease") {
                curve.easing = json_easing(field.value());
            } else {
                fail(R"("{}" is not a field of a curve. Use "keys" and "ease")", field.key());
            }
        }
    }
    if (!keys->is_array() || keys->empty()) {
        fail("there are no keys. Write a list such as [[0, 0], [1.5, 1]]");
    }
    for (const Json& key : *keys) {
        within(fmt::format("key {}", curve.keys.size() + 1),
               [&] { append_json_key(curve, key, quantity); });
    }
    return curve;
}

Curve read_curve_file(const Path& path, const Quantity& quantity) {
    const Bytes text = read_file(path);
    return within(to_text(path), [&] {
        return extension_of(path) == ".json" ? parse_curve_json(text, quantity)
                                             : parse_curve_table(text, quantity);
    });
}

} // namespace trailbake
