#include "trailbake/rope/line/svg_path.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"

#include <fast_float/fast_float.h>

namespace trailbake::svg {
namespace {

/// Returns whether anything is left.
bool skip_separators(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
    return !text.empty();
}

double need_number(std::string_view& text) {
    const std::optional<double> number = take_number(text);
    if (!number) {
        fail("a number is missing at '{:.12}'", text.empty() ? "the end" : text);
    }
    return *number;
}

/// One digit, which needs no space after it.
bool need_flag(std::string_view& text) {
    if (!skip_separators(text) || (text[0] != '0' && text[0] != '1')) {
        fail("an arc's flag is not 0 or 1 at '{:.12}'", text);
    }
    return std::exchange(text, text.substr(1))[0] == '1';
}

struct Pen {
    Matrix matrix;
    double tolerance = 0;
    Vec2 at = Vec2::Zero(); ///< Before the matrix.
    std::vector<Vec2> line;
};

void line_to(Pen& pen, const Vec2& to) {
    pen.at = to;
    pen.line.push_back(pen.matrix * to);
    if (!(pen.line.back().norm() <= limits::metres) || pen.line.size() > limits::samples) {
        fail("the path is past the limit of {:g} in size, or of {} points", limits::metres,
             limits::samples);
    }
}

/// Halves the curve until its chords hold the tolerance.
void curve_to(Pen& pen, const Vec2& first, const Vec2& second, const Vec2& to, int depth = 0) {
    const auto placed = [&](const Vec2& point) { return Vec3((pen.matrix * point).homogeneous()); };
    const auto off = [&](const Vec2& control) {
        return distance_to_segment(placed(control), placed(pen.at), placed(to));
    };
    // A cubic strays at most 3/4 as far as its controls. A wide ribbon also shows a sharp kink in a
    // short curve, so chords turn by about 15 degrees at most.
    const double stray = 0.75 * std::max(off(first), off(second));
    const double chord = distance(placed(pen.at), placed(to));
    if (depth == 10 || !(stray > std::clamp(chord / 30, pen.tolerance / 16, pen.tolerance))) {
        line_to(pen, to);
        return;
    }
    const Vec2 early = (pen.at + 2 * first + second) / 4;
    const Vec2 late = (first + 2 * second + to) / 4;
    curve_to(pen, (pen.at + first) / 2, early, (early + late) / 2, depth + 1);
    curve_to(pen, late, (second + to) / 2, to, depth + 1);
}

/// By appendix B.2 of SVG 2: in the space where the ellipse is a unit circle.
void arc_to(Pen& pen, const Vec2& radii, double tilt, bool is_large, bool sweeps, const Vec2& to) {
    Eigen::Matrix2d axes = Eigen::Rotation2Dd(tilt).matrix() * radii.cwiseAbs().asDiagonal();
    Vec2 half = axes.inverse() * (to - pen.at) / 2;
    if (!std::isnormal(half.squaredNorm())) {
        line_to(pen, to);
        return;
    }
    const double growth = std::max(half.norm(), 1.0);
    axes *= growth;
    half /= growth;
    const double short_way = 2 * std::asin(saturate(half.norm()));
    const double angle = (is_large ? 360 * degree - short_way : short_way) * (sweeps ? 1 : -1);
    // The tangent at the start is turned from the chord by half of the angle.
    constexpr int pieces = 8;
    const Eigen::Rotation2Dd turn(angle / pieces);
    const double handle = 4.0 / 3 * std::tan(std::abs(angle) / pieces / 4);
    const double chord = 2 * std::sin(std::abs(angle) / pieces / 2);
    Vec2 way = Eigen::Rotation2Dd(-angle / 2) * half.normalized();
    for (int piece = 1; piece <= pieces; ++piece, way = turn * way) {
        const Vec2 end =
            piece == pieces ? to : pen.at + axes * (way + turn * way).normalized() * chord;
        curve_to(pen, pen.at + axes * way * handle, end - axes * (turn * way) * handle, end);
    }
}

} // namespace

std::optional<double> take_number(std::string_view& text) {
    skip_separators(text);
    double number = 0;
    const char* start = text.data() + (text.starts_with('+') ? 1 : 0);
    const auto read = fast_float::from_chars(start, text.data() + text.size(), number);
    if (read.ec != std::errc() || !std::isfinite(number)) {
        return std::nullopt;
    }
    text.remove_prefix(read.ptr - text.data());
    return number;
}

Matrix take_transform(std::string_view& text) {
    Matrix matrix = Matrix::Identity();
    while (skip_separators(text) && trim(text) != "none") {
        const std::string_view name = trim(text.substr(0, text.find('(')));
        text.remove_prefix(std::min(text.find('('), text.size() - 1) + 1);
        std::vector<double> given;
        while (!skip_separators(text) || text[0] != ')') {
            given.push_back(need_number(text));
        }
        text.remove_prefix(1);
        const std::size_t count = given.size();
        given.resize(6);
        if (name == "matrix" && count == 6) {
            matrix = matrix * Matrix(Eigen::Matrix<double, 2, 3>(given.data()));
        } else if (name == "translate" && (count == 1 || count == 2)) {
            matrix.translate(Vec2(given[0], given[1]));
        } else if (name == "scale" && (count == 1 || count == 2)) {
            matrix.scale(Vec2(given[0], given[count - 1]));
        } else if (name == "rotate" && (count == 1 || count == 3)) {
            const Vec2 centre(given[1], given[2]);
            matrix.translate(centre).rotate(given[0] * degree).translate(-centre);
        } else if ((name == "skewX" || name == "skewY") && count == 1) {
            Matrix skew = Matrix::Identity();
            (name == "skewX" ? skew(0, 1) : skew(1, 0)) = std::tan(given[0] * degree);
            matrix = matrix * skew;
        } else {
            fail("'{:.20}' with {} numbers is not a transform", name, count);
        }
    }
    return matrix;
}

std::vector<Vec2> take_path(std::string_view& text, const Matrix& matrix, double tolerance) {
    Pen pen{matrix, tolerance};
    char command = 0;
    char last = 0;
    Vec2 start = Vec2::Zero();
    Vec2 control = Vec2::Zero(); // Of the last curve, which S and T reflect.
    bool has_jumped = false;
    while (skip_separators(text)) {
        if (std::string_view("MmLlHhVvCcSsQqTtAaZz").find(text[0]) != text.npos) {
            command = std::exchange(text, text.substr(1))[0];
        } else if (last == 'M') {
            command = command == 'm' ? 'l' : 'L';
        } else if (last == 'Z') {
            command = 0;
        }
        const Vec2 origin = command >= 'a' ? pen.at : Vec2::Zero();
        const auto point = [&] {
            return Vec2(origin + Vec2{need_number(text), need_number(text)});
        };
        const char kind = static_cast<char>(command & ~0x20);
        if (command == 0 || (last == 0 && kind != 'M')) {
            fail("a command is missing at '{:.12}'", text);
        }
        if (has_jumped && kind != 'M') {
            fail("the path has separate parts, and a rope is one line. Join them, or break them "
                 "apart");
        }
        const bool is_cubic = kind == 'C' || kind == 'S';
        const bool reflects = is_cubic ? last == 'C' || last == 'S' : last == 'Q' || last == 'T';
        if (kind == 'M') {
            start = point();
            if (pen.line.size() <= 1) {
                pen.line.clear();
                line_to(pen, start);
            }
            has_jumped = (matrix * start - pen.line.back()).norm() > tolerance;
            pen.at = start;
        } else if (kind == 'Z') {
            // Rounded relative numbers end a hair from the start, which would be a corner.
            if (pen.line.size() > 2 && (matrix * start - pen.line.back()).norm() < tolerance) {
                pen.line.pop_back();
            }
            line_to(pen, start);
        } else if (kind == 'L') {
            line_to(pen, point());
        } else if (kind == 'H') {
            line_to(pen, {origin.x() + need_number(text), pen.at.y()});
        } else if (kind == 'V') {
            line_to(pen, {pen.at.x(), origin.y() + need_number(text)});
        } else if (kind == 'A') {
            const Vec3 ellipse{need_number(text), need_number(text), need_number(text)};
            const std::array flags{need_flag(text), need_flag(text)};
            arc_to(pen, ellipse.head<2>(), ellipse.z() * degree, flags[0], flags[1], point());
        } else {
            const Vec2 reflected = reflects ? Vec2(2 * pen.at - control) : pen.at;
            const Vec2 first = kind == 'C' || kind == 'Q' ? point() : reflected;
            control = is_cubic ? point() : first;
            const Vec2 to = point();
            const double share = is_cubic ? 1 : 2.0 / 3;
            curve_to(pen, pen.at + (first - pen.at) * share, to + (control - to) * share, to);
        }
        last = kind;
    }
    return pen.line;
}

} // namespace trailbake::svg
