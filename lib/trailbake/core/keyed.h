#pragma once

#include "trailbake/core/math.h"

namespace trailbake {

enum class Easing { linear, smooth, step };

/// A number that changes with time, age or length. Keys rise strictly, and the ends hold.
struct Curve {
    std::vector<double> keys;
    std::vector<double> values;
    Easing easing = Easing::linear;

    bool operator==(const Curve&) const = default;
};

Curve constant_curve(double value);
double value_at(const Curve& curve, double key);
double largest_value(const Curve& curve);
bool is_constant(const Curve& curve);

/// Red, green and blue in sRGB, as a colour picker gives them, and alpha. Each is 0 to 1.
using Color = Vec4;

/// Colours from key 0 to key 1, mixed in sRGB. With no keys it is white.
struct Gradient {
    std::vector<double> keys;
    std::vector<Color> colors;

    bool operator==(const Gradient&) const = default;
};

Color color_at(const Gradient& gradient, double key);

/// Whether it has more than one colour.
bool is_graded(const Gradient& gradient);

/// glTF's vertex colours and factors are linear; its textures are sRGB.
Vec4 to_linear(const Color& color);

} // namespace trailbake
