#pragma once

#include "trailbake/bake/options/option.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {

/// How to read one kind of value from a word, and show it again.
template <class Value>
struct Reader {
    Shape shape = Shape::text;
    std::string placeholder;
    std::function<Value(std::string_view word, double frame_rate)> read;
    std::function<Json(const Value&)> show = [](const Value& value) { return Json(value); };
    std::vector<std::string> choices = {};
};

/// The least and the most that a number may be.
struct Range {
    double least = 0;
    double most = 0;
};

namespace value {

Reader<bool> flag();
Reader<std::string> text(std::string placeholder);
Reader<Path> file();
Reader<int> count(Range range);
Reader<double> number(Range range, std::string placeholder = "X");
Reader<double> length(Range range); ///< Metres; takes m, cm and mm.
Reader<double> time(Range range);   ///< Seconds; takes s, ms and f.
Reader<Vec3> vector();              ///< Three lengths.
Reader<Vec3> direction();           ///< Not zero.
Reader<Span> span();                ///< Two times that rise.
Reader<Color> color();              ///< #rgb, #rrggbb, #rrggbbaa, or 3 or 4 numbers from 0 to 1.
Reader<Gradient> gradient();
Reader<Curve> curve(const Reader<double>& keys, const Reader<double>& values);

template <class Enum>
Reader<Enum> choice(const std::vector<std::pair<std::string, Enum>>& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const auto& item : items) {
        names.push_back(item.first);
    }
    const auto read = [items, names](std::string_view word, double) {
        const auto found = std::find(names.begin(), names.end(), lower_case(trim(word)));
        if (found == names.end()) {
            fail("'{}' is not one of {}", word, join(names));
        }
        return items[static_cast<std::size_t>(found - names.begin())].second;
    };
    const auto show = [items](const Enum& chosen) {
        return Json(std::find_if(items.begin(), items.end(), [&](const auto& item) {
                        return item.second == chosen;
                    })->first);
    };
    return {Shape::text, join(names, "|"), read, show, names};
}

} // namespace value

/// The field of a Job that an option fills.
#define JOB_FIELD(path) ([](auto& job) -> auto& { return job.path; })

/// An option that fills a field of the reader's type, an optional one, or a vector of them, which
/// makes it repeatable.
template <class Value, class Field>
Option option(std::string name, Field field, Reader<Value> reader, std::string help) {
    using Stored = std::remove_reference_t<decltype(field(std::declval<Job&>()))>;
    constexpr bool is_list = std::is_same_v<Stored, std::vector<Value>>;
    Option made{std::move(name), std::move(help), reader.placeholder, reader.shape, reader.choices};
    made.repeatable = is_list;
    made.read = [field, read = reader.read](Job& job, std::string_view word, double frame_rate) {
        if constexpr (is_list) {
            field(job).push_back(read(word, frame_rate));
        } else {
            field(job) = read(word, frame_rate);
        }
    };
    made.show = [field, show = reader.show](const Job& job) {
        Json shown;
        if constexpr (is_list) {
            for (const Value& item : field(job)) {
                shown.push_back(show(item));
            }
        } else if constexpr (std::is_same_v<Stored, Value>) {
            shown = show(field(job));
        } else if (field(job)) {
            shown = show(*field(job));
        }
        return shown;
    };
    return made;
}

/// --color and --end-color are the gradient's two ends. The first alone is both.
template <class Field>
Option gradient_end(const char* name, Field field, bool is_end, const char* help) {
    Option end{name, help, value::color().placeholder, value::color().shape};
    end.read = [field, is_end](Job& job, std::string_view word, double frame_rate) {
        Gradient& gradient = field(job);
        const Color color = value::color().read(word, frame_rate);
        if (gradient.keys.empty()) {
            gradient = {{0, 1}, {Color::Ones(), color}};
        }
        (is_end ? gradient.colors.back() : gradient.colors.front()) = color;
    };
    end.show = [](const Job&) { return Json(); };
    return end;
}

inline Option recorded(Option::Recorded when, Option option) {
    option.recorded = when;
    return option;
}

inline Option with_words(int words, Option option) {
    option.words = words;
    return option;
}

/// Appends `members` to `options` under one heading.
void add_group(std::vector<Option>& options, const std::string& heading,
               std::vector<Option> members);

} // namespace trailbake
