#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

struct NamedUnit {
    std::string_view names; ///< With a space around each.
    Unit unit;
};

constexpr auto named_units = std::to_array<NamedUnit>({
    {" m metre metres meter meters ", {Measure::length, 1}},
    {" cm centimetres centimeters ", {Measure::length, 100}},
    {" mm millimetres millimeters ", {Measure::length, 1000}},
    {" km kilometres kilometers ", {Measure::length, 0.001}},
    {" in inch inches ", {Measure::length, 1 / 0.0254}},
    {" ft foot feet ", {Measure::length, 1 / 0.3048}},
    {" yd yard yards ", {Measure::length, 1 / 0.9144}},
    {" s sec secs second seconds ", {Measure::time, 1}},
    {" ms msec millis milliseconds ", {Measure::time, 1000}},
    {" min mins minute minutes ", {Measure::time, 1.0 / 60}},
    {" f frame frames startframe endframe ", {Measure::time, 0}},
    {" m/s mps ", {Measure::speed, 1}},
    {" cm/s ", {Measure::speed, 100}},
    {" km/h kmh kph ", {Measure::speed, 3.6}},
    {" ft/s ", {Measure::speed, 1 / 0.3048}},
    {" mph ", {Measure::speed, 1 / 0.44704}},
    {" % percent ", {Measure::number, 100}},
});

/// Units that are not converted. A title with one is refused, with or without brackets.
constexpr std::string_view foreign_units =
    " px pixels pt dm um mi miles h hours us ns ticks knots ";

bool is_listed(std::string_view names, std::string_view name) {
    return !name.empty() && names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

std::optional<Unit> find_unit(std::string_view name, Measure measure) {
    const auto found = std::ranges::find_if(named_units, [&](const NamedUnit& each) {
        return each.unit.measure == measure && is_listed(each.names, name);
    });
    return found != named_units.end() ? std::optional(found->unit) : std::nullopt;
}

std::optional<double> plain_quantity(std::string_view text, Measure measure) {
    const std::optional<Cell> cell = read_quantity(text, {measure});
    return cell && !cell->in_frames ? cell->number : std::nullopt;
}

} // namespace

std::optional<Cell> read_quantity(std::string_view text, const Unit& plain) {
    const std::size_t end = text.find_last_of("0123456789.") + 1;
    const std::string name = lower_case(trim(text.substr(end)));
    const std::optional<Unit> unit = name.empty() ? plain : find_unit(name, plain.measure);
    const std::optional<double> number = to_number(text.substr(0, end));
    if (!unit || !number) {
        return std::nullopt;
    }
    const bool in_frames = unit->per_whole == 0;
    return Cell{std::string(text), in_frames ? *number : *number / unit->per_whole, in_frames};
}

std::string title_words(std::string_view title) {
    const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    const std::string lower = lower_case(title);
    std::string words = " ";
    for (std::size_t at = 0; at < title.size(); ++at) {
        // "km/h" is one word, and "x/mm" is two.
        const bool is_per = title[at] == '/' && (lower.substr(at + 1, 1) == "h" ||
                                                 words.ends_with("m") || words.ends_with("ft"));
        const bool is_letter = is_lower(lower[at]) || title[at] == '%' || is_per;
        const bool starts_word = at > 0 && is_lower(title[at - 1]) && title[at] != lower[at];
        if ((!is_letter || starts_word) && words.back() != ' ') {
            words += ' ';
        }
        if (is_letter) {
            words += lower[at];
        }
    }
    return words.back() == ' ' ? words : words + ' ';
}

std::optional<Unit> unit_in_title(std::string_view title, Measure measure) {
    const std::size_t bracket = title.find_first_of("([");
    const std::string words = title_words(title.substr(bracket == title.npos ? 0 : bracket));
    const std::vector<std::string_view> each = split(trim(words), ' ');
    std::optional<Unit> unit;
    bool is_unknown = bracket != title.npos;
    for (const std::string_view word : each) {
        const std::optional<Unit> named = find_unit(word, measure);
        unit = named ? named : unit;
        is_unknown = is_unknown || (each.size() > 1 && is_listed(foreign_units, word));
    }
    const bool is_foreign = is_listed(foreign_units, each.back()) && each.size() > 1;
    const bool is_ascii = std::ranges::all_of(title.substr(std::min(bracket, title.size())),
                                              [](unsigned char letter) { return letter < 0x80; });
    if (measure != Measure::number && is_unknown && (!unit || is_foreign || !is_ascii)) {
        const auto usual = std::ranges::find(
            named_units, measure, [](const NamedUnit& named) { return named.unit.measure; });
        fail("'{}' is in an unknown unit. Give it in {}", title, split(usual->names, ' ')[1]);
    }
    return unit;
}

std::optional<double> to_metres(std::string_view text) {
    return plain_quantity(text, Measure::length);
}

std::optional<double> to_seconds(std::string_view text) {
    return plain_quantity(text, Measure::time);
}

} // namespace trailbake
