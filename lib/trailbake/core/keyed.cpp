#include "trailbake/core/keyed.h"

#include "trailbake/core/time.h"

namespace trailbake {

Curve constant_curve(double value) {
    return {{0}, {value}};
}

double value_at(const Curve& curve, double key) {
    const KeyPosition position = locate(curve.keys, key);
    if (curve.easing == Easing::step) {
        return curve.values[position.index];
    }
    const double fraction =
        curve.easing == Easing::smooth ? smoothstep(position.fraction) : position.fraction;
    return mix(curve.values[position.index], curve.values[position.next], fraction);
}

double largest_value(const Curve& curve) {
    return *std::ranges::max_element(curve.values);
}

bool is_constant(const Curve& curve) {
    return *std::ranges::min_element(curve.values) == largest_value(curve);
}

Color color_at(const Gradient& gradient, double key) {
    if (gradient.keys.empty()) {
        return Color::Ones();
    }
    const KeyPosition position = locate(gradient.keys, key);
    const Color& from = gradient.colors[position.index];
    return from + (gradient.colors[position.next] - from) * position.fraction;
}

bool is_graded(const Gradient& gradient) {
    return std::ranges::adjacent_find(gradient.colors, std::not_equal_to()) !=
           gradient.colors.end();
}

Vec4 to_linear(const Color& color) {
    const auto decode = [](double value) {
        return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    };
    return {decode(color.x()), decode(color.y()), decode(color.z()), color.w()};
}

} // namespace trailbake
