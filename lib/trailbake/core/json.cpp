#include "trailbake/core/json.h"

#include "trailbake/core/text.h"

#include <set>
#include <sstream>
#include <tuple>

namespace trailbake {
namespace {

/// Names in old files may not be UTF-8; their stray bytes become U+FFFD.
std::string plain_json(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool holds_records(const Json& value) {
    if (value.is_array()) {
        return !value.empty() && value.front().is_structured();
    }
    return value.is_object() && std::ranges::any_of(value, holds_records);
}

/// `indent` is empty for a value that stays on its line.
void append_json(std::string& text, const Json& value, std::optional<std::size_t> indent) {
    if (!value.is_structured()) {
        text += value.is_number_float() ? format_number(value.get<double>()) : plain_json(value);
        return;
    }
    const bool spread = indent && !value.empty() && (value.is_object() || holds_records(value));
    text += value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
        if (item != value.begin()) {
            text += spread ? "," : ", ";
        }
        if (spread) {
            text.append("\n").append(*indent + 2, ' ');
        }
        if (value.is_object()) {
            text.append(plain_json(item.key())).append(": ");
        }
        const bool may_spread = spread && (value.is_object() || holds_records(*item));
        append_json(text, *item, may_spread ? std::optional(*indent + 2) : std::nullopt);
    }
    if (spread) {
        text.append("\n").append(*indent, ' ');
    }
    text += value.is_object() ? '}' : ']';
}

} // namespace

void check_json_nesting(std::size_t depth) {
    if (depth > limits::nesting) {
        fail("the JSON nests deeper than the limit of {} levels", limits::nesting);
    }
}

Json parse_json(std::string_view text) {
    std::vector<std::set<std::string>> open_objects;
    // A first pass only checks. It keeps no value: with a callback, each kept object costs a
    // search of its parent.
    const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
        check_json_nesting(static_cast<std::size_t>(depth));
        if (event == Json::parse_event_t::object_start) {
            open_objects.emplace_back();
        } else if (event == Json::parse_event_t::object_end) {
            open_objects.pop_back();
        } else if (event == Json::parse_event_t::key &&
                   !open_objects.back().insert(value.get<std::string>()).second) {
            fail("the key {} appears twice in one object. Remove one", plain_json(value));
        }
        return event != Json::parse_event_t::object_end && event != Json::parse_event_t::array_end;
    };
    return reading_json("not valid JSON", "", [&] {
        std::ignore = Json::parse(text, check, true, true);
        return Json::parse(text, nullptr, true, true);
    });
}

std::string member_place(const std::string& object, const std::string& key) {
    return object.empty() ? key : fmt::format("{}.{}", object, key);
}

std::string item_place(const std::string& list, std::size_t index) {
    return fmt::format("{}[{}]", list, index);
}

std::string with_json_line(const std::string& text, const Error& error) {
    using Step = Json::parse_event_t;
    struct Open {
        std::string place;
        std::optional<std::size_t> items; ///< Of a list: those passed.
    };
    std::istringstream stream(text);
    std::vector<Open> open(1);
    std::string place;
    std::streamoff position = 0;
    const auto follow = [&](int, Step step, const Json& value) {
        if (step == Step::object_end || step == Step::array_end) {
            open.pop_back();
            return false;
        }
        if (Open& holder = open.back(); step == Step::key) {
            place = member_place(holder.place, value.get<std::string>());
        } else if (holder.items) {
            place = item_place(holder.place, (*holder.items)++);
        }
        if (position == 0 && !place.empty() && place == error.place) {
            position = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
        }
        if (step == Step::object_start || step == Step::array_start) {
            open.push_back({place, step == Step::array_start ? std::optional(0) : std::nullopt});
        }
        return true;
    };
    std::ignore = Json::parse(stream, follow, false, true);
    return position == 0
               ? error.what()
               : fmt::format("line {}: {}",
                             1 + std::count(text.begin(), text.begin() + position - 1, '\n'),
                             error.what());
}

void within_json(const std::string& text, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        throw Error(with_json_line(text, error));
    }
}

std::vector<Json> json_pieces(const Json& value, char separator) {
    if (value.is_string()) {
        const auto pieces = split(value.get_ref<const std::string&>(), separator);
        return {pieces.begin(), pieces.end()};
    }
    return value.is_array() ? value.get<std::vector<Json>>() : std::vector<Json>(1, value);
}

std::string format_json(const Json& value) {
    std::string text;
    append_json(text, value, 0);
    return text + '\n';
}

std::string format_json_line(const Json& value) {
    std::string text;
    append_json(text, value, std::nullopt);
    return text;
}

Json to_json(const Affine& matrix) {
    return to_json(Eigen::Matrix<double, 16, 1>(Eigen::Projective3d(matrix).matrix().reshaped()));
}

} // namespace trailbake
