#include "trailbake/bake/options/values.h"

#include "trailbake/core/table.h"

#include <charconv>

namespace trailbake {
namespace {

[[noreturn]] void wrong_type(const Json& given, std::string_view expected) {
    fail("{:.60} has the wrong type. Give {}", given.dump(), expected);
}

/// A value, as messages quote it.
std::string quoted_text(const Json& given) {
    return given.is_string() ? given.get<std::string>()
                             : fmt::format("{:.60}", format_json_line(given));
}

double parse_number(const Json& given, decltype(to_number)* read_text, std::string_view example) {
    if (!given.is_number() && !given.is_string()) {
        wrong_type(given, "a number");
    }
    const std::optional<double> number =
        given.is_number() ? given.get<double>() : read_text(given.get<std::string>());
    if (!number) {
        fail("'{}' is not a finite number. Write it like {}", quoted_text(given), example);
    }
    return *number;
}

void check_range(double number, Range range) {
    if (!(number >= range.least && number <= range.most)) {
        fail("'{:g}' is out of range. Give a number from {:g} to {:g}", number, range.least,
             range.most);
    }
}

Reader<double> quantity(std::string placeholder, Range range, decltype(to_number)* read_text,
                        const char* example) {
    return {ValueForm::number, std::move(placeholder),
            [=](const Json& given) { return parse_number(given, read_text, example); },
            [](double number) { return Json(number); },
            [range](double number) { check_range(number, range); }};
}

/// Frames, events and seconds cannot be compared until the clip is known.
bool may_rise(const Time& early, const Time& late) {
    return early.unit != late.unit || early.unit == Time::Unit::event || early.value < late.value;
}

/// For a type with `keys`, and as many of `items`: "key:value,key:value", or a list of pairs.
template <class Keyed, class Key, class Value>
Reader<Keyed> keyed(std::vector<Value> Keyed::*items, const Reader<Key>& key,
                    const Reader<Value>& value, std::string placeholder) {
    const auto parse = [=](const Json& given) {
        Keyed result;
        for (const Json& piece : json_pieces(given, ',')) {
            within(fmt::format("key {} ('{}')", result.keys.size() + 1, quoted_text(piece)), [&] {
                const std::vector<Json> parts = json_pieces(piece, ':');
                if (parts.size() != 2) {
                    fail("write each key as KEY:VALUE, with commas between keys and '.' for "
                         "decimals");
                }
                result.keys.push_back(key(parts[0]));
                (result.*items).push_back(value(parts[1]));
            });
        }
        return result;
    };
    const auto show = [=](const Keyed& all) {
        Json pairs;
        for (std::size_t index = 0; index < all.keys.size(); ++index) {
            pairs.push_back(
                Json::array({key.show(all.keys[index]), value.show((all.*items)[index])}));
        }
        return pairs;
    };
    const auto check = [=](const Keyed& all) {
        if (all.keys.empty() || all.keys.size() != (all.*items).size()) {
            fail("there are {} keys and {} values. Give a value for each key", all.keys.size(),
                 (all.*items).size());
        }
        for (std::size_t index = 0; index < all.keys.size(); ++index) {
            key.check(all.keys[index]);
            value.check((all.*items)[index]);
            if (index > 0 && !may_rise(all.keys[index - 1], all.keys[index])) {
                fail(
                    "key {} ('{}:{}') is not after the key before it. Put the keys in rising order",
                    index + 1, quoted_text(key.show(all.keys[index])),
                    quoted_text(value.show((all.*items)[index])));
            }
        }
    };
    return {ValueForm::numbers, std::move(placeholder), parse, show, check};
}

/// The same, where one value alone is a constant.
template <class Keyed, class Key, class Value>
Reader<Keyed> curve_reader(const Reader<Key>& key, const Reader<Value>& value) {
    Reader<Keyed> reader = keyed(&Keyed::values, key, value, "CURVE");
    reader.parse = [value, parse = reader.parse](const Json& given) {
        const bool alone = json_pieces(given, ':').size() == 1 && !given.is_array();
        return alone ? Keyed{{0.0}, {value.parse(given)}} : parse(given);
    };
    reader.show = [value, show = reader.show](const Keyed& curve) {
        return curve.keys.size() == 1 ? value.show(curve.values.front()) : show(curve);
    };
    return reader;
}

Color read_hex_color(std::string_view digits) {
    const std::size_t width = digits.size() <= 4 ? 1 : 2;
    Color color = Color::Ones();
    bool valid = digits.size() == 3 * width || digits.size() == 4 * width;
    for (std::size_t channel = 0; valid && channel * width < digits.size(); ++channel) {
        const char* first = digits.data() + channel * width;
        unsigned level = 0;
        valid = std::from_chars(first, first + width, level, 16).ptr == first + width;
        color[static_cast<Eigen::Index>(channel)] = level / (width == 1 ? 15.0 : 255.0);
    }
    if (!valid) {
        fail("'{}' is not a colour. Write it like '#ff8000', '#ff8000c0' or 1,0.5,0", digits);
    }
    return color;
}

Color parse_color(const Json& given) {
    const std::vector<Json> parts = json_pieces(given, ',');
    if (parts.size() != 3 && parts.size() != 4) {
        const std::string text = quoted_text(given);
        return read_hex_color(trim(text).substr(trim(text).starts_with('#') ? 1 : 0));
    }
    Color color = Color::Ones();
    std::transform(parts.begin(), parts.end(), color.begin(), value::number({0, 1}).parse);
    return color;
}

Json show_hex_color(const Color& color) {
    std::string text = "#";
    for (const double channel : color) {
        text += fmt::format("{:02x}", std::lround(channel * 255));
    }
    return text;
}

} // namespace

namespace value {

const std::string& text_of(const Json& given) {
    if (!given.is_string()) {
        wrong_type(given, "text in quotes");
    }
    return given.get_ref<const std::string&>();
}

Reader<bool> flag() {
    const auto parse = [](const Json& given) {
        if (!given.is_boolean()) {
            wrong_type(given, "true or false");
        }
        return given.get<bool>();
    };
    return {ValueForm::flag, "", parse, [](bool on) { return Json(on); }};
}

Reader<std::string> text(std::string placeholder) {
    return {ValueForm::text, std::move(placeholder), text_of,
            [](const std::string& text) { return text.empty() ? Json() : Json(text); },
            [](const std::string& text) {
                if (text.empty()) {
                    fail("the value is empty. Give one, or leave the option out");
                }
            }};
}

Reader<Path> file() {
    return {ValueForm::text, "FILE", [](const Json& given) { return to_path(text_of(given)); },
            [](const Path& path) { return path.empty() ? Json() : Json(to_text(path.filename())); },
            [](const Path& path) { text("").check(to_text(path)); }};
}

Reader<int> count(Range range) {
    const Reader<double> number = quantity("N", range, to_number, "12");
    const auto parse = [number](const Json& given) {
        const double read = number(given);
        if (read != std::floor(read)) {
            fail("'{}' is not a whole number", read);
        }
        return static_cast<int>(read);
    };
    return {number.form, "N", parse, [](int whole) { return Json(whole); }, number.check};
}

Reader<double> number(Range range, std::string placeholder) {
    return quantity(std::move(placeholder), range, to_number, "0.5");
}

Reader<double> length(Range range) {
    return quantity("LENGTH", range, to_metres, "0.25, 25cm or 250mm; or with --units px, like 48");
}

Reader<Time> time(Range range) {
    const auto parse = [](const Json& given) -> Time {
        const std::string word = given.is_string() ? lower_case(trim(text_of(given))) : "";
        if (word.starts_with('@')) {
            return at_event(std::string(trim(trim(text_of(given)).substr(1))));
        }
        const auto frames =
            word.ends_with('f') ? to_number(word.substr(0, word.size() - 1)) : std::nullopt;
        return frames ? Time(*frames, Time::Unit::frames)
                      : parse_number(given, to_seconds, "0.25, 250ms or 8f, or an event as @NAME");
    };
    const auto show = [](const Time& time) {
        if (time.unit == Time::Unit::event) {
            return Json('@' + time.event);
        }
        return time.unit == Time::Unit::frames ? Json(fmt::format("{}f", time.value))
                                               : Json(time.value);
    };
    // Until frames are seconds, only their sign can be wrong.
    const auto check = [range](const Time& time) {
        if (time.unit == Time::Unit::event && time.event.empty()) {
            fail("'@' names no event. Write it like @TrailOn");
        }
        if (time.unit == Time::Unit::seconds || (time.value < 0 && range.least >= 0)) {
            check_range(time.value, range);
        }
    };
    return {ValueForm::number, "TIME", parse, show, check};
}

Reader<Vec3> vector() {
    const Reader<double> part = length({-limits::metres, limits::metres});
    const auto parse = [part](const Json& given) {
        const std::vector<Json> parts = json_pieces(given, ',');
        if (parts.size() != 3) {
            fail("'{}' is not a vector. Write three numbers like 0,1.5,-0.2", quoted_text(given));
        }
        return Vec3{part.parse(parts[0]), part.parse(parts[1]), part.parse(parts[2])};
    };
    return {ValueForm::numbers, "X,Y,Z", parse, [](const Vec3& vector) { return to_json(vector); },
            [part](const Vec3& vector) { std::ranges::for_each(vector, part.check); }};
}

Reader<Vec3> direction() {
    Reader<Vec3> reader = vector();
    reader.check = [check = reader.check](const Vec3& along) {
        check(along);
        if (along.isZero()) {
            fail("'0,0,0' has no direction. Write one like 0,1,0");
        }
    };
    return reader;
}

Reader<TimeSpan> span() {
    const Reader<Time> end = time({0, limits::take_seconds});
    const auto parse = [end](const Json& given) {
        const std::vector<Json> parts = json_pieces(given, ':');
        if (parts.size() == 1 && quoted_text(parts[0]).starts_with('@')) {
            return TimeSpan{end.parse(parts[0]), end.parse(parts[0])};
        }
        if (parts.size() != 2) {
            fail("'{}' is not a span of time. Write it like 0.3:0.5, 9f:15f or @On:@Off",
                 quoted_text(given));
        }
        return TimeSpan{end.parse(parts[0]), end.parse(parts[1])};
    };
    const auto check = [end](const TimeSpan& span) {
        end.check(span.from);
        end.check(span.to);
        if (!may_rise(span.from, span.to)) {
            fail("'{}:{}' does not end after it starts. Write the earlier time first",
                 quoted_text(end.show(span.from)), quoted_text(end.show(span.to)));
        }
    };
    return {ValueForm::span, "FROM:TO", parse,
            [end](const TimeSpan& span) {
                return Json::array({end.show(span.from), end.show(span.to)});
            },
            check};
}

Reader<Color> color() {
    return {ValueForm::numbers, "COLOR", parse_color, show_hex_color, [](const Color& color) {
                std::ranges::for_each(color, number({0, 1}).check);
            }};
}

Reader<Gradient> gradient() {
    return keyed(&Gradient::colors, number({0, 1}), color(), "AT:COLOR,...");
}

Reader<Curve> curve(Range values) {
    return curve_reader<Curve>(number({0, 1}), number(values));
}

Reader<TimeCurve<double>> curve_over_time(Range keys, const Reader<double>& values) {
    return curve_reader<TimeCurve<double>>(time(keys), values);
}

Reader<TimeCurve<Time>> curve_over_time(Range keys, const Reader<Time>& values) {
    return curve_reader<TimeCurve<Time>>(time(keys), values);
}

} // namespace value

} // namespace trailbake
