// Assimp composes a node's transforms at its keys. Given a whole file it silently drops channels
// whose ids have dots, splits one node's channels into several clips, ignores clip ranges, and
// reads past arrays. So it is given a checked document with plain ids, made for the purpose.

#include "trailbake/import/assimp/collada_node.h"

#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/import/assimp/load.h"
#include "trailbake/import/encoding.h"

#include <assimp/scene.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace trailbake {
namespace {

/// Keys no farther apart than this are baked frames, which engines join by slerp as Assimp does.
constexpr double longest_frame = 1.0 / 23;
/// Between other keys angles are linear. In steps of a degree, slerp is within 0.1 mm at 1 m.
constexpr double degrees_per_key = 1;

/// The numbers in a step of a node's transform; 0 for any other element.
std::size_t step_size(std::string_view name) {
    static const std::map<std::string_view, std::size_t> sizes{
        {"translate", 3}, {"scale", 3}, {"rotate", 4}, {"lookat", 9}, {"skew", 7}, {"matrix", 16}};
    return sizes.contains(name) ? sizes.at(name) : 0;
}

std::string node_xml(const XmlElement& node, std::size_t number) {
    std::string xml = fmt::format(R"(<node id="n{}">)", number);
    for (const XmlElement& step : node.children) {
        if (step_size(step.name) == 0) {
            continue;
        }
        if (step.name == "skew" || step.name == "lookat") {
            fail("a node has a <{}>, which Assimp misreads. Export it with baked matrices",
                 step.name);
        }
        const std::vector<double> numbers = collada_numbers(step);
        if (numbers.size() != step_size(step.name)) {
            fail("a <{}> has {} numbers. Export the file again", step.name, numbers.size());
        }
        xml += fmt::format(R"(<{0} sid="s{1}">{2}</{0}>)", step.name, &step - node.children.data(),
                           fmt::join(numbers, " "));
    }
    return xml + "</node>";
}

std::string source_xml(const std::string& id, const std::vector<double>& numbers,
                       std::size_t width) {
    std::string parameters;
    for (std::size_t index = 0; index < width; ++index) {
        parameters += R"(<param type="float"/>)";
    }
    return fmt::format(R"(<source id="{0}"><float_array id="{0}a" count="{1}">{2}</float_array>)"
                       R"(<technique_common><accessor source="#{0}a" count="{3}" stride="{4}">{5})"
                       "</accessor></technique_common></source>",
                       id, numbers.size(), fmt::join(numbers, " "), numbers.size() / width, width,
                       parameters);
}

/// Which of a step's numbers a target such as ".X" or "(3)(0)" starts at, written as Assimp reads
/// it. Throws unless that takes `width` numbers.
std::string checked_member(const XmlElement& step, const std::string& target, std::size_t width) {
    std::string member = target.substr(std::min(target.find_first_of(".("), target.size()));
    const bool is_matrix = step.name == "matrix";
    const auto is_digit = [&](std::size_t at) { return member[at] >= '0' && member[at] <= '3'; };
    const bool single = is_matrix ? matches_glob("(?)(?)", member) && is_digit(1) && is_digit(4)
                                  : member == ".X" || member == ".Y" || member == ".Z" ||
                                        (member == ".ANGLE" && step.name == "rotate");
    if (member.empty() ? width != step_size(step.name) : !single || width != 1) {
        fail("the channel '{}' with {} numbers a key is one that Assimp misreads. Export it with "
             "baked matrices",
             target, width);
    }
    return member;
}

/// The angle is the last of each key's numbers.
ColladaChannel with_small_turns(const ColladaChannel& channel, std::size_t width) {
    ColladaChannel dense{channel.target};
    for (std::size_t key = 0; key < channel.times.size(); ++key) {
        const std::size_t next = std::min(key + 1, channel.times.size() - 1);
        const double* from = &channel.values[key * width];
        const double* to = &channel.values[next * width];
        const double turn = std::abs(to[width - 1] - from[width - 1]);
        const bool baked = channel.times[next] - channel.times[key] <= longest_frame;
        const double pieces = baked ? 1 : std::max(std::ceil(turn / degrees_per_key), 1.0);
        for (int piece = 0; piece < pieces && dense.times.size() <= limits::collada_keys; ++piece) {
            dense.times.push_back(mix(channel.times[key], channel.times[next], piece / pieces));
            for (std::size_t part = 0; part < width; ++part) {
                dense.values.push_back(mix(from[part], to[part], piece / pieces));
            }
        }
    }
    return dense;
}

std::string channel_xml(const XmlElement& node, ColladaChannel channel, std::size_t number) {
    const XmlElement& step = *collada_step(node, channel.target);
    const std::size_t width = channel.values.size() / channel.times.size();
    const std::string member = checked_member(step, channel.target, width);
    if (step.name == "rotate" && (member.empty() || member == ".ANGLE")) {
        channel = with_small_turns(channel, width);
    }
    if (channel.times.size() > limits::collada_keys) {
        fail("the channel '{}' is past the limit of {} keys for Collada. Export it as FBX or glTF",
             channel.target, limits::collada_keys);
    }
    return source_xml(fmt::format("t{}", number), channel.times, 1) +
           source_xml(fmt::format("v{}", number), channel.values, width) +
           fmt::format(R"(<sampler id="c{0}"><input semantic="INPUT" source="#t{0}"/>)"
                       R"(<input semantic="OUTPUT" source="#v{0}"/></sampler>)"
                       R"(<channel source="#c{0}" target="n0/s{1}{2}"/>)",
                       number, &step - node.children.data(), member);
}

std::shared_ptr<const aiScene> load_collada(const std::string& nodes, const std::string& channels) {
    return load_with_assimp(
        fmt::format(R"(<?xml version="1.0"?><COLLADA version="1.4.1"><library_animations>)"
                    R"(<animation id="clip">{}</animation></library_animations>)"
                    R"(<library_visual_scenes><visual_scene id="scene">{}</visual_scene>)"
                    R"(</library_visual_scenes><scene><instance_visual_scene url="#scene"/>)"
                    "</scene></COLLADA>",
                    channels, nodes),
        "dae");
}

} // namespace

std::vector<double> collada_numbers(const XmlElement& element) {
    std::vector<double> numbers;
    for (std::string_view rest = trim(element.text); !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
        const std::optional<double> number = to_number(word);
        if (!number || std::abs(*number) > limits::metres) {
            fail("a <{}> holds '{}', which is not a usable number. Export the file again",
                 element.name, as_utf8(word.substr(0, 20)));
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

const XmlElement* collada_step(const XmlElement& node, std::string_view target) {
    const std::string_view id = target.substr(0, target.find_first_of(".("));
    for (const XmlElement& step : node.children) {
        if (step_size(step.name) > 0 && step.attribute("sid") == id) {
            return &step;
        }
    }
    return nullptr;
}

std::vector<Transform> collada_rests(const std::vector<const XmlElement*>& nodes) {
    std::string xml;
    for (std::size_t number = 0; number < nodes.size(); ++number) {
        xml += node_xml(*nodes[number], number);
    }
    const std::shared_ptr<const aiScene> scene = load_collada(xml, "");
    std::vector<Transform> rests(nodes.size());
    for (unsigned number = 0; number < scene->mRootNode->mNumChildren; ++number) {
        rests.at(number) = assimp_rest(*scene->mRootNode->mChildren[number]);
    }
    return rests;
}

Track collada_track(const XmlElement& node, std::vector<ColladaChannel> channels, double start) {
    std::string xml;
    for (std::size_t number = 0; number < channels.size(); ++number) {
        for (double& time : channels[number].times) {
            time -= start;
        }
        xml += channel_xml(node, std::move(channels[number]), number);
    }
    const std::shared_ptr<const aiScene> scene = load_collada(node_xml(node, 0), xml);
    if (scene->mNumAnimations != 1 || scene->mAnimations[0]->mNumChannels != 1) {
        fail("Assimp finds no motion in a node's channels. Export it as FBX or glTF");
    }
    const aiAnimation& animation = *scene->mAnimations[0];
    return assimp_track(*animation.mChannels[0], 1 / animation.mTicksPerSecond);
}

} // namespace trailbake
