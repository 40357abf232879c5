#pragma once

#include "trailbake/bake/options/option.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// How to read one kind of value, check it and show it again.
template <class Value>
struct Reader {
    ValueForm form = ValueForm::text;
    std::string placeholder;
    std::function<Value(const Json&)> parse; ///< From a flag's word, or a recipe's value.
    std::function<Json(const Value&)> show;
    /// Apart from parsing, since C++ callers give values, and frames become seconds later.
    std::function<void(const Value&)> check = [](const Value&) {};
    std::vector<std::string> choices = {};

    Value operator()(const Json& given) const {
        Value value = parse(given);
        check(value);
        return value;
    }
};

/// The least and the most that a number may be.
struct Range {
    double least = 0;
    double most = 0;
};

namespace value {

const std::string& text_of(const Json& given);

Reader<bool> flag();
Reader<std::string> text(std::string placeholder);
Reader<Path> file();
Reader<int> count(Range range);
Reader<double> number(Range range, std::string placeholder = "X");
Reader<double> length(Range range); ///< Metres; takes m, cm and mm.
Reader<Time> time(Range range);     ///< Takes s, ms, f and @EVENT. The range is in seconds.
Reader<Vec3> vector();              ///< Three lengths.
Reader<Vec3> direction();           ///< Not zero.
Reader<TimeSpan> span();            ///< Two times that rise, or one event.
Reader<Color> color();              ///< #rgb, #rrggbb, #rrggbbaa, or 3 or 4 numbers from 0 to 1.
Reader<Gradient> gradient();
Reader<Curve> curve(Range values); ///< Over keys from 0 to 1.
Reader<TimeCurve<double>> curve_over_time(Range keys, const Reader<double>& values);
Reader<TimeCurve<Time>> curve_over_time(Range keys, const Reader<Time>& values);

/// Items with commas between them.
template <class Item>
Reader<std::vector<Item>> list(const Reader<Item>& item, std::string placeholder) {
    const auto parse = [item](const Json& given) {
        return mapped(json_pieces(given, ','), item.parse);
    };
    const auto show = [item](const std::vector<Item>& items) {
        return items.empty() ? Json() : Json(mapped(items, item.show));
    };
    return {ValueForm::numbers, std::move(placeholder), parse, show,
            [item](const auto& items) { std::ranges::for_each(items, item.check); }};
}

/// One of two kinds of value: the second where `is_second(given)`.
template <class First, class Second>
Reader<std::variant<First, Second>> either(const Reader<First>& first, const Reader<Second>& second,
                                           std::string placeholder,
                                           const std::function<bool(const Json&)>& is_second) {
    using Value = std::variant<First, Second>;
    return {first.form, std::move(placeholder),
            [=](const Json& given) {
                return is_second(given) ? Value(second.parse(given)) : Value(first.parse(given));
            },
            [=](const Value& value) {
                return value.index() == 1 ? second.show(std::get<1>(value))
                                          : first.show(std::get<0>(value));
            },
            [=](const Value& value) {
                value.index() == 1 ? second.check(std::get<1>(value))
                                   : first.check(std::get<0>(value));
            }};
}

/// The same, where the second is one word, which gives a `Word`.
template <class Word, class First>
auto or_word(const Reader<First>& first, const char* word, const char* placeholder) {
    const Reader<Word> second{.parse = [](const Json&) { return Word(); },
                              .show = [word](const Word&) { return Json(word); }};
    return either(first, second, placeholder, [word](const Json& given) {
        return given.is_string() && lower_case(trim(text_of(given))) == word;
    });
}

/// For a type with a `mode` and a `rate`: one of the words, or Hz.
template <class Rate>
Reader<Rate> rate_or_word(Range range, const std::map<std::string, typename Rate::Mode>& words) {
    using Mode = typename Rate::Mode;
    const Reader<double> rate = number(range);
    std::string placeholder;
    for (const auto& word : words) {
        placeholder += word.first + "|";
    }
    placeholder += "HZ";
    const auto parse = [=](const Json& given) -> Rate {
        const std::string word = given.is_string() ? lower_case(text_of(given)) : "0";
        if (!words.contains(word) && !to_number(word)) {
            fail("'{}' is not one of {}, where HZ is a rate such as 30", word, placeholder);
        }
        return words.contains(word) ? Rate{words.at(word)} : Rate{Mode::rate, rate.parse(given)};
    };
    const auto show = [=](const Rate& chosen) {
        const auto word =
            std::ranges::find(words, chosen.mode, [](const auto& each) { return each.second; });
        if (word != words.end()) {
            return Json(word->first);
        }
        return chosen.mode == Mode::rate ? Json(chosen.rate) : Json();
    };
    const auto check = [rate](const Rate& chosen) {
        if (chosen.mode == Mode::rate) {
            rate.check(chosen.rate);
        }
    };
    return {ValueForm::number, std::move(placeholder), parse, show, check};
}

template <class Enum>
Reader<Enum> choice(const std::vector<std::pair<std::string, Enum>>& items) {
    const std::vector<std::string> names = mapped(items, &std::pair<std::string, Enum>::first);
    const auto parse = [items, names](const Json& given) {
        const std::string& word = text_of(given);
        const auto found = std::ranges::find(names, lower_case(trim(word)));
        if (found == names.end()) {
            fail("'{}' is not one of {}", word, join(names));
        }
        return items[static_cast<std::size_t>(found - names.begin())].second;
    };
    const auto show = [items](const Enum& chosen) {
        return Json(std::ranges::find(items, chosen, &std::pair<std::string, Enum>::second)->first);
    };
    return {.placeholder = join(names, "|"), .parse = parse, .show = show, .choices = names};
}

} // namespace value

/// The field of a Job that an option fills.
#define JOB_FIELD(path) (+[](Job & job) -> auto& { return job.path; })

/// The values in a field that is of their own type, optional, or a list of them.
template <class Value, class Stored>
auto values_in(Stored& stored) {
    if constexpr (std::is_same_v<std::remove_const_t<Stored>, Value>) {
        return std::span(&stored, 1);
    } else if constexpr (std::is_same_v<std::remove_const_t<Stored>, std::optional<Value>>) {
        return std::span(stored ? &*stored : nullptr, stored ? 1 : 0);
    } else {
        return std::span(stored);
    }
}

/// Whatever is a path is found by its type, so no option can read a file unnoticed.
template <class Value>
Path* path_in(Value& value) {
    if constexpr (std::is_same_v<Value, Path>) {
        return value.empty() ? nullptr : &value;
    } else if constexpr (requires { value.texture; }) {
        return path_in(value.texture);
    } else if constexpr (requires { value.index(); }) {
        return std::visit([](auto& held) { return path_in(held); }, value);
    } else {
        return nullptr;
    }
}

/// An option that fills a field of the reader's type, an optional one, or a vector of them, which
/// makes it repeatable.
template <class Value, class Stored>
Option option(std::string name, Stored& (*field)(Job&), Reader<Value> reader, std::string help) {
    constexpr bool is_list = std::is_same_v<Stored, std::vector<Value>>;
    const auto get = [field](const Job& job) -> const Stored& {
        return field(const_cast<Job&>(job));
    };
    Option made{std::move(name), std::move(help), reader.placeholder, reader.form, reader.choices};
    made.repeatable = is_list;
    made.read = [field, reader](Job& job, const Json& given) {
        if constexpr (is_list) {
            field(job).push_back(reader(given));
        } else {
            field(job) = reader(given);
        }
    };
    made.check = [get, check = reader.check](const Job& job) {
        std::ranges::for_each(values_in<Value>(get(job)), check);
    };
    made.show = [get, show = reader.show](const Job& job) {
        Json shown;
        for (const Value& value : values_in<Value>(get(job))) {
            (is_list ? shown.emplace_back() : shown) = show(value);
        }
        return shown;
    };
    made.same = [get](const Job& left, const Job& right) { return get(left) == get(right); };
    made.copy = [field, get](Job& to, const Job& from) { field(to) = get(from); };
    made.paths = [field](Job& job) {
        std::vector<Path*> paths;
        for (Value& value : values_in<Value>(field(job))) {
            if (Path* path = path_in(value)) {
                paths.push_back(path);
            }
        }
        return paths;
    };
    return made;
}

// The families of options that several kinds have, and the rules within each.

std::vector<Option> motion_options();
std::vector<Option> blend_options();
std::vector<Option> playback_options();

/// --layer KEY=VALUE,..., which in a recipe may be an object too.
Option layer_option();

/// --look, --glow and --alpha, and then a kind's own options for its look.
std::vector<Option> with_material_options(std::vector<Option> own);

/// Options under their heading in the help.
using OptionGroups = std::vector<std::pair<const char*, std::vector<Option>>>;

/// A kind's own options, among those that every kind has.
std::vector<Option> with_common_options(OptionGroups groups);

void require_input(const Given& given);
void check_blend(const Job& job, const Given& given);

/// `has_spline` is false where sampling adapts and nothing is joined by a spline.
void check_smoothing(const Job& job, const Given& given, bool has_spline);

/// Returns the format of the output.
const OutputFormat& finish_playback(Job& job, const Given& given);

/// Turns --color and --end-color into the gradient.
void finish_colors(const Job& job, const Given& given, Gradient& gradient);

/// Settles the look's glow. `vertex_colors` is the flag, if any, that puts colours in the vertices.
void finish_glow(Job& job, std::string_view vertex_colors);

} // namespace trailbake
