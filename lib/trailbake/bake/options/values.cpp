#include "trailbake/bake/options/values.h"

#include "trailbake/core/limits.h"

#include <charconv>

namespace trailbake {
namespace {

struct Suffix {
    std::string_view text;
    double per_unit; ///< How many of these make a metre or a second.
};

double read_quantity(std::string_view word, std::initializer_list<Suffix> suffixes, Range range,
                     std::string_view example) {
    const std::string lower = lower_case(trim(word));
    std::optional<double> number = to_number(lower);
    for (const Suffix& suffix : suffixes) {
        if (!number && lower.ends_with(suffix.text)) {
            number =
                to_number(std::string_view(lower).substr(0, lower.size() - suffix.text.size()));
            number = number ? std::optional(*number / suffix.per_unit) : std::nullopt;
        }
    }
    if (!number) {
        fail("'{}' is not a finite number. Write it like {}", word, example);
    }
    if (*number < range.least || *number > range.most) {
        fail("'{}' is out of range. Give a number from {:g} to {:g}", word, range.least,
             range.most);
    }
    return *number;
}

/// Reads "key:value,key:value" and hands each pair to `add`.
template <class Add>
void read_keys(std::string_view word, const Reader<double>& reader, double frame_rate,
               std::vector<double>& keys, const Add& add) {
    for (const std::string_view piece : split(word, ',')) {
        within(fmt::format("key {} ('{}')", keys.size() + 1, piece), [&] {
            const std::vector<std::string_view> parts = split(piece, ':');
            if (parts.size() != 2) {
                fail("write each key as KEY:VALUE, with commas between keys and '.' for decimals");
            }
            const double key = reader.read(parts[0], frame_rate);
            if (!keys.empty() && key <= keys.back()) {
                fail("it is not after the key before it. Put the keys in rising order");
            }
            add(parts[1]);
            keys.push_back(key);
        });
    }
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

Color read_color(std::string_view word, double frame_rate) {
    const std::vector<std::string_view> parts = split(word, ',');
    if (parts.size() != 3 && parts.size() != 4) {
        word = trim(word);
        return read_hex_color(word.substr(word.starts_with('#') ? 1 : 0));
    }
    Color color = Color::Ones();
    for (std::size_t channel = 0; channel < parts.size(); ++channel) {
        color[static_cast<Eigen::Index>(channel)] =
            value::number({0, 1}).read(parts[channel], frame_rate);
    }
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

Reader<bool> flag() {
    return {Shape::flag, "", [](std::string_view, double) { return true; }};
}

Reader<std::string> text(std::string placeholder) {
    const auto read = [](std::string_view word, double) {
        if (word.empty()) {
            fail("the value is empty. Give one, or leave the option out");
        }
        return std::string(word);
    };
    return {Shape::text, std::move(placeholder), read,
            [](const std::string& text) { return text.empty() ? Json() : Json(text); }};
}

Reader<Path> file() {
    return {
        Shape::path, "FILE",
        [](std::string_view word, double) { return to_path(text("").read(word, 0)); },
        [](const Path& path) { return path.empty() ? Json() : Json(to_text(path.filename())); }};
}

Reader<int> count(Range range) {
    return {Shape::number, "N", [range](std::string_view word, double) {
                const double number = read_quantity(word, {}, range, "12");
                if (number != std::floor(number)) {
                    fail("'{}' is not a whole number", word);
                }
                return static_cast<int>(number);
            }};
}

Reader<double> number(Range range, std::string placeholder) {
    return {Shape::number, std::move(placeholder), [range](std::string_view word, double) {
                return read_quantity(word, {}, range, "0.5");
            }};
}

Reader<double> length(Range range) {
    return {Shape::number, "LENGTH", [range](std::string_view word, double) {
                return read_quantity(word, {{"mm", 1000}, {"cm", 100}, {"m", 1}}, range,
                                     "0.25, 25cm or 250mm");
            }};
}

Reader<double> time(Range range) {
    return {Shape::number, "TIME", [range](std::string_view word, double frame_rate) {
                return read_quantity(word, {{"ms", 1000}, {"s", 1}, {"f", frame_rate}}, range,
                                     "0.25, 250ms or 8f");
            }};
}

Reader<Vec3> vector() {
    const auto read = [](std::string_view word, double) {
        const std::vector<std::string_view> parts = split(word, ',');
        if (parts.size() != 3) {
            fail("'{}' is not a vector. Write three numbers like 0,1.5,-0.2", word);
        }
        const Reader<double> part = length({-limits::metres, limits::metres});
        return Vec3{part.read(parts[0], 0), part.read(parts[1], 0), part.read(parts[2], 0)};
    };
    return {Shape::numbers, "X,Y,Z", read, [](const Vec3& vector) { return to_json(vector); }};
}

Reader<Vec3> direction() {
    Reader<Vec3> reader = vector();
    reader.read = [read = reader.read](std::string_view word, double frame_rate) {
        Vec3 along = read(word, frame_rate);
        if (along.isZero()) {
            fail("'{}' has no direction. Write one like 0,1,0", word);
        }
        return along;
    };
    return reader;
}

Reader<Span> span() {
    const auto read = [](std::string_view word, double frame_rate) {
        const std::vector<std::string_view> parts = split(word, ':');
        if (parts.size() != 2) {
            fail("'{}' is not a span of time. Write it like 0.3:0.5 or 9f:15f", word);
        }
        const Reader<double> end = time({0, limits::metres});
        const Span span{end.read(parts[0], frame_rate), end.read(parts[1], frame_rate)};
        // Frames and seconds cannot be compared before the clip's rate is known.
        if (span.length() <= 0 && (frame_rate != unknown_frame_rate ||
                                   parts[0].ends_with('f') == parts[1].ends_with('f'))) {
            fail("'{}' does not end after it starts. Write the earlier time first", word);
        }
        return span;
    };
    return {Shape::span, "FROM:TO", read, [](const Span& span) {
                return Json{span.from, span.to};
            }};
}

Reader<Color> color() {
    return {Shape::numbers, "COLOR", read_color, show_hex_color};
}

Reader<Gradient> gradient() {
    const auto read = [](std::string_view word, double frame_rate) {
        Gradient gradient;
        read_keys(word, number({0, 1}), frame_rate, gradient.keys, [&](std::string_view part) {
            gradient.colors.push_back(read_color(part, frame_rate));
        });
        return gradient;
    };
    const auto show = [](const Gradient& gradient) {
        Json keys;
        for (std::size_t key = 0; key < gradient.keys.size(); ++key) {
            keys.push_back({gradient.keys[key], show_hex_color(gradient.colors[key])});
        }
        return keys;
    };
    return {Shape::keys, "AT:COLOR,...", read, show};
}

Reader<Curve> curve(const Reader<double>& keys, const Reader<double>& values) {
    const auto read = [keys, values](std::string_view word, double frame_rate) {
        if (word.find(':') == std::string_view::npos) {
            return constant_curve(values.read(word, frame_rate));
        }
        Curve curve;
        read_keys(word, keys, frame_rate, curve.keys, [&](std::string_view part) {
            curve.values.push_back(values.read(part, frame_rate));
        });
        return curve;
    };
    const auto show = [](const Curve& curve) {
        Json pairs;
        for (std::size_t key = 0; key < curve.keys.size(); ++key) {
            pairs.push_back({curve.keys[key], curve.values[key]});
        }
        return curve.keys.size() == 1 ? Json(curve.values.front()) : pairs;
    };
    return {Shape::keys, "CURVE", read, show};
}

} // namespace value

void add_group(std::vector<Option>& options, const std::string& heading,
               std::vector<Option> members) {
    for (Option& member : members) {
        member.group = heading;
        options.push_back(std::move(member));
    }
}

} // namespace trailbake
