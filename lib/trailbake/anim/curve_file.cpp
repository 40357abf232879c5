#include "trailbake/anim/prepare.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

void append_key(Curve& curve, std::span<const Cell> cells, const Quantity& quantity) {
    const double time = *cells[0].number;
    const double value = *cells[1].number;
    if (cells[0].in_frames) {
        fail("a curve's file has no frame rate. Give each 'time', in seconds");
    }
    if (value < 0 || value > quantity.most) {
        fail("the {} {:g} at {:g} s must be from 0 to {:g}", quantity.name, value, time,
             quantity.most);
    }
    if (!curve.keys.empty() && time <= curve.keys.back()) {
        fail("the time {:g} follows {:g}. Put the keys in order, each at its own time", time,
             curve.keys.back());
    }
    curve.keys.push_back(time);
    curve.values.push_back(value);
}

Easing json_easing(const Json& document) {
    const std::map<std::string, Easing> easings{
        {"linear", Easing::linear}, {"smooth", Easing::smooth}, {"step", Easing::step}};
    Easing easing = Easing::linear;
    for (const auto& field : document.items()) {
        const std::string key = lower_case(field.key());
        const Json& value = field.value();
        if (document.is_array() || key == "keys") {
            continue;
        }
        if (key != "ease") {
            fail(R"("{}" is not a field of a curve. Use "keys" and "ease")", field.key());
        }
        const auto found =
            easings.find(value.is_string() ? lower_case(value.get<std::string>()) : "");
        if (found == easings.end()) {
            fail(R"("ease" is {}. Use "linear", "smooth" or "step")", value.dump());
        }
        easing = found->second;
    }
    return easing;
}

} // namespace

Curve read_curve_file(const Path& path, const Quantity& quantity) {
    const TableLayout layout{"key",
                             {{{"time", "t", "seconds", "frame", "frames"}, Measure::time},
                              {{quantity.name, "value"}, quantity.measure},
                              {{quantity.other}, Measure::text, Need::titled}}};
    const std::string text = read_text_file(path);
    Curve curve;
    within(to_text(path), [&] {
        curve.easing = looks_like_json(text) ? json_easing(parse_json(text)) : curve.easing;
        read_table(text, layout, [&](auto cells) { append_key(curve, cells, quantity); });
    });
    return curve;
}

} // namespace trailbake
