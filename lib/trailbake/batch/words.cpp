#include "trailbake/batch/words.h"

#include "trailbake/core/error.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

[[noreturn]] void wrong_type(const Option& option, const Json& value) {
    constexpr std::array expected{"true or false",
                                  "text in quotes",
                                  "a path in quotes",
                                  "a number",
                                  "a list of numbers",
                                  "[from, to]",
                                  "a number or [[key, value], ...]",
                                  "a number, [[key, value], ...] or a file's name",
                                  "[[x, y], ...] or a file's name"};
    fail("{:.60} has the wrong type. Give {}", value.dump(),
         expected[static_cast<std::size_t>(option.shape)]);
}

/// `separators` joins the items of each level of nested arrays, from the outermost.
std::string joined(const Option& option, const Json& value, std::string_view separators) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    if (value.is_number()) {
        return value.dump();
    }
    if (!value.is_array() || value.empty() || separators.empty()) {
        wrong_type(option, value);
    }
    std::vector<std::string> parts;
    for (const Json& item : value) {
        parts.push_back(joined(option, item, separators.substr(1)));
    }
    return join(parts, separators.substr(0, 1));
}

std::string to_word(const Option& option, const Json& value) {
    switch (option.shape) {
    case Shape::number:
        return joined(option, value, "");
    case Shape::numbers:
        return joined(option, value, ",");
    case Shape::span:
        return joined(option, value, ":");
    case Shape::keys:
    case Shape::keys_or_file:
        return joined(option, value, ",:");
    case Shape::points_or_file:
        return joined(option, value, " ,");
    default:
        if (!value.is_string()) {
            wrong_type(option, value);
        }
        return value.get<std::string>();
    }
}

/// Whether an array holds several uses of a repeatable option. [0.3, 0.5] is one span.
bool is_list(const Option& option, const Json& value) {
    const auto is_time = [](const Json& item) {
        return item.is_number() || (item.is_string() && item != "auto" &&
                                    item.get<std::string>().find(':') == std::string::npos);
    };
    const bool one_span = option.shape == Shape::span && value.size() == 2 &&
                          option.placeholder.starts_with("FROM") &&
                          std::all_of(value.begin(), value.end(), is_time);
    return option.repeatable && value.is_array() && !one_span;
}

Json number_or_text(std::string_view word) {
    const std::optional<double> number = to_number(word);
    // Text keeps any digits that printing a number would drop.
    return number && std::abs(*number) < 1e30 && to_number(format_number(*number)) == number
               ? Json(*number)
               : Json(word);
}

Json from_word(const Option& option, const std::string& word) {
    if (option.shape == Shape::numbers && word.find(',') != std::string::npos) {
        Json numbers;
        for (const std::string_view piece : split(word, ',')) {
            numbers.push_back(number_or_text(piece));
        }
        return numbers;
    }
    const bool numeric = option.shape == Shape::number || option.shape == Shape::keys ||
                         option.shape == Shape::keys_or_file;
    return numeric ? number_or_text(word) : Json(word);
}

} // namespace

std::vector<Kind> recipe_kinds() {
    return {Kind::trail, Kind::rope, Kind::sample};
}

std::vector<std::string> to_words(const Option& option, const Json& value) {
    if (value.is_null()) {
        return {};
    }
    if (option.shape == Shape::flag) {
        if (!value.is_boolean()) {
            wrong_type(option, value);
        }
        return std::vector<std::string>(value.get<bool>() ? 1 : 0);
    }
    if (!is_list(option, value)) {
        return {to_word(option, value)};
    }
    std::vector<std::string> words;
    for (const Json& item : value) {
        words.push_back(to_word(option, item));
    }
    return words;
}

Json from_words(const Option& option, const std::vector<std::string>& words) {
    if (option.shape == Shape::flag) {
        return true;
    }
    Json values = Json::array();
    for (const std::string& word : words) {
        values.push_back(from_word(option, word));
    }
    return values.size() == 1 && !(option.repeatable && values.front().is_array()) ? values.front()
                                                                                   : values;
}

bool is_path(const Option& option, std::string_view word) {
    return option.shape == Shape::path || names_file(option, word);
}

Request with_paths(Request request, const std::function<Path(const Path&)>& change) {
    for (auto& setting : request.settings) {
        for (std::string& word : setting.second) {
            if (!word.empty() && is_path(*find_option(request.kind, setting.first), word)) {
                word = to_text(change(to_path(word)));
            }
        }
    }
    return request;
}

} // namespace trailbake
