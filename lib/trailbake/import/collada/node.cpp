#include "trailbake/import/collada/node.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/core/time.h"

#include <map>

namespace trailbake {
namespace {

/// Keys no farther apart than this are baked frames, which engines join by slerp.
constexpr double longest_frame = 1.0 / 23;

/// Between other keys angles are linear. In steps of a degree, slerp is within 0.1 mm at 1 m.
constexpr double degrees_per_key = 1;

/// The numbers in a step of a node's transform; 0 for any other element.
std::size_t step_size(std::string_view name) {
    static const std::map<std::string_view, std::size_t> sizes{
        {"translate", 3}, {"scale", 3}, {"rotate", 4}, {"lookat", 9}, {"skew", 7}, {"matrix", 16}};
    return sizes.contains(name) ? sizes.at(name) : 0;
}

/// One of the transforms that a <node> lists, from the outermost.
struct ColladaStep {
    pugi::xml_node element;
    std::string_view name;
    std::vector<double> numbers;
};

std::vector<ColladaStep> read_steps(pugi::xml_node node) {
    std::vector<ColladaStep> steps;
    for (const pugi::xml_node element : node.children()) {
        const std::string_view name = element.name();
        if (name == "skew" || name == "lookat") {
            fail("a node has a <{}>, which trailbake does not read. Export it with baked matrices",
                 name);
        }
        if (step_size(name) > 0) {
            steps.push_back({element, name, collada_numbers(element)});
            if (steps.back().numbers.size() != step_size(name)) {
                fail("a <{}> has {} numbers. Export the file again", name,
                     steps.back().numbers.size());
            }
        }
    }
    return steps;
}

Transform compose(const std::vector<ColladaStep>& steps) {
    Affine matrix = Affine::Identity();
    for (const ColladaStep& step : steps) {
        const Vec3 vector(step.numbers.data());
        if (step.name == "translate") {
            matrix.translate(vector);
        } else if (step.name == "scale") {
            matrix.scale(vector);
        } else if (step.name == "matrix") {
            matrix = matrix * Affine(Eigen::Matrix4d(step.numbers.data()).transpose().topRows<3>());
        } else if (!vector.isZero()) {
            matrix.rotate(Eigen::AngleAxisd(step.numbers[3] * degree, vector.normalized()));
        }
    }
    return to_transform(matrix);
}

/// The numbers of a step that a channel moves: all of them, or one such as ".X" or "(3)(0)".
std::span<double> moved_numbers(ColladaStep& step, const ColladaChannel& channel) {
    const std::string& target = channel.target;
    const std::string member = target.substr(std::min(target.find_first_of(".("), target.size()));
    static const std::map<std::string_view, std::size_t> named{
        {".X", 0}, {".Y", 1}, {".Z", 2}, {".ANGLE", 3}};
    const auto digit = [&](std::size_t at) { return static_cast<std::size_t>(member[at] - '0'); };
    std::size_t first = step.numbers.size();
    if (step.name != "matrix" && named.contains(member)) {
        first = named.at(member);
    } else if (matches_glob("(?)(?)", member) && digit(1) < 4 && digit(4) < 4) {
        first = digit(1) + 4 * digit(4); // The column comes first, as exporters write it.
    }
    const std::size_t width = channel.values.size() / channel.times.size();
    if (member.empty() ? width != step.numbers.size()
                       : width != 1 || first >= step.numbers.size()) {
        fail("the channel '{}' with {} numbers a key does not fit its <{}>. Export it with baked "
             "matrices",
             target, width, step.name);
    }
    return std::span(step.numbers).subspan(member.empty() ? 0 : first, width);
}

/// Adds times between the keys of a channel whose last number is an angle.
void add_small_turns(std::vector<double>& times, const ColladaChannel& channel) {
    const std::size_t width = channel.values.size() / channel.times.size();
    for (std::size_t key = 1; key < channel.times.size(); ++key) {
        const Span span{channel.times[key - 1], channel.times[key]};
        const double turn = channel.values[(key + 1) * width - 1] - channel.values[key * width - 1];
        const double pieces =
            span.length() > longest_frame ? std::ceil(std::abs(turn) / degrees_per_key) : 1;
        if (static_cast<double>(times.size()) + pieces > limits::samples) {
            fail("the channel '{}' is past the limit of {} keys. Export a shorter take",
                 channel.target, limits::samples);
        }
        for (int piece = 1; piece < pieces; ++piece) {
            times.push_back(mix(span.from, span.to, piece / pieces));
        }
    }
}

} // namespace

std::vector<double> collada_numbers(pugi::xml_node element) {
    std::vector<double> numbers;
    for (std::string_view rest = trim(element.text().get()); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
        const std::optional<double> number = to_number(word);
        if (!number || std::abs(*number) > limits::metres) {
            fail("a <{}> holds '{}', which is not a usable number. Export the file again",
                 element.name(), to_utf8(word.substr(0, 20)));
        }
        if (numbers.size() == limits::array_bytes / sizeof(double)) {
            fail("an array is past the limit of {} MiB. Export a shorter take",
                 limits::array_bytes >> 20U);
        }
        numbers.push_back(*number);
        rest = trim(rest.substr(word.size()));
    }
    return numbers;
}

pugi::xml_node collada_step(pugi::xml_node node, std::string_view target) {
    const std::string_view id = target.substr(0, target.find_first_of(".("));
    return node.find_child([&](pugi::xml_node step) {
        return step_size(step.name()) > 0 && step.attribute("sid").value() == id;
    });
}

Transform collada_rest(pugi::xml_node node) {
    return compose(read_steps(node));
}

Track collada_track(pugi::xml_node node, const std::vector<ColladaChannel>& channels,
                    double start) {
    std::vector<ColladaStep> steps = read_steps(node);
    std::vector<std::span<double>> moved;
    std::vector<double> times;
    for (const ColladaChannel& channel : channels) {
        ColladaStep& step =
            *std::ranges::find(steps, collada_step(node, channel.target), &ColladaStep::element);
        moved.push_back(moved_numbers(step, channel));
        append(times, channel.times);
        if (step.name == "rotate" && &moved.back().back() == &step.numbers.back()) {
            add_small_turns(times, channel);
        }
    }
    sort_times(times);
    return sampled_track(times, start, [&](double time) {
        for (std::size_t index = 0; index < channels.size(); ++index) {
            const KeyPosition key = locate(channels[index].times, time);
            const std::vector<double>& values = channels[index].values;
            const std::size_t width = moved[index].size();
            for (std::size_t part = 0; part < width; ++part) {
                moved[index][part] = mix(values[key.index * width + part],
                                         values[key.next * width + part], key.fraction);
            }
        }
        return compose(steps);
    });
}

} // namespace trailbake
