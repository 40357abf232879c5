#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/core/time.h"
#include "trailbake/import/import.h"

#include <pugixml.hpp>

namespace trailbake {
namespace {

/// Throws unless the element's text is all finite numbers.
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

/// The keys of one <channel>.
struct ColladaChannel {
    std::string target; ///< Within its node, such as "rotateZ.ANGLE".
    std::vector<double> times;
    std::vector<double> values; ///< The same count for each time.

    std::size_t width() const { return values.size() / times.size(); }
};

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
    const std::size_t width = channel.width();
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
    const std::size_t width = channel.width();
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

/// The child of a <node> that a channel moves; empty if it aims at something else.
pugi::xml_node collada_step(pugi::xml_node node, std::string_view target) {
    const std::string_view id = target.substr(0, target.find_first_of(".("));
    return node.find_child([&](pugi::xml_node step) {
        return step_size(step.name()) > 0 && step.attribute("sid").value() == id;
    });
}

/// A <node> under LINEAR channels, with time 0 at `start`.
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

using namespace std::string_view_literals;

struct ColladaFile {
    pugi::xml_document document;
    pugi::xml_node root;
    std::map<std::string, pugi::xml_node> by_id;
    std::vector<pugi::xml_node> nodes; ///< Parents first, as in the rig.
};

/// The <channel> elements that move each <node>.
using ChannelsByNode = std::map<pugi::xml_node, std::vector<pugi::xml_node>>;

std::string xml_attribute(pugi::xml_node element, const char* key) {
    return to_utf8(element.attribute(key).value());
}

std::string name_or_id(pugi::xml_node element) {
    return xml_attribute(element, xml_attribute(element, "name").empty() ? "id" : "name");
}

/// Also checks the depth, so that whatever recurses later is safe.
void index_ids(ColladaFile& file, pugi::xml_node element, std::size_t depth) {
    if (depth > limits::nesting) {
        fail("its XML is past the limit of {} levels. Export one character", limits::nesting);
    }
    if (std::string id = xml_attribute(element, "id"); !id.empty()) {
        file.by_id.emplace(std::move(id), element);
    }
    for (const pugi::xml_node child : element.children()) {
        index_ids(file, child, depth + 1);
    }
}

void parse_collada(ColladaFile& file, std::string_view bytes) {
    // Count elements before the parser spends memory on them. Each has at most two '<'.
    if (static_cast<std::size_t>(std::ranges::count(bytes, '<')) > 2 * limits::records) {
        fail("its XML is past the limit of {} elements. Export one character", limits::records);
    }
    const pugi::xml_parse_result result = file.document.load_buffer(bytes.data(), bytes.size());
    if (!result) {
        fail("its XML is damaged or cut short at byte {}: {}. Copy or export it again",
             result.offset, result.description());
    }
    file.root = file.document.document_element();
    index_ids(file, file.root, 1);
}

/// The element whose id is in the attribute `key`, as "#id" or "id". Empty if there is none.
pugi::xml_node linked(const ColladaFile& file, pugi::xml_node from, const char* key) {
    const std::string url = xml_attribute(from, key);
    const auto found = file.by_id.find(url.substr(url.starts_with('#') ? 1 : 0));
    return found == file.by_id.end() ? pugi::xml_node() : found->second;
}

/// The same, but throws if there is none.
pugi::xml_node follow(const ColladaFile& file, pugi::xml_node from, const char* key) {
    const pugi::xml_node target = linked(file, from, key);
    if (target.empty()) {
        fail("a <{}> points to '{}', which is not in the file. Export it again", from.name(),
             xml_attribute(from, key));
    }
    return target;
}

/// Empty if the node has no mesh. A broken link is an error only once the mesh is used.
std::string collada_mesh_name(const ColladaFile& file, pugi::xml_node node) {
    const pugi::xml_node skin =
        linked(file, node.child("instance_controller"), "url").child("skin");
    return xml_attribute(skin.empty() ? linked(file, node.child("instance_geometry"), "url")
                                      : linked(file, skin, "source"),
                         "name");
}

void collect_nodes(ColladaFile& file, pugi::xml_node parent, int number, std::vector<Node>& nodes) {
    for (pugi::xml_node child : parent.children("node")) {
        nodes.push_back({.name = name_or_id(child),
                         .parent = number,
                         .rest = compose(read_steps(child)),
                         .has_mesh = child.child("instance_geometry") ||
                                     child.child("instance_controller") ||
                                     child.child("instance_node"),
                         .mesh_name = collada_mesh_name(file, child)});
        file.nodes.push_back(child);
        collect_nodes(file, child, static_cast<int>(nodes.size()) - 1, nodes);
    }
}

void read_collada_rig(ColladaFile& file, Scene& scene) {
    pugi::xml_node instance = file.root.child("scene").child("instance_visual_scene");
    std::vector<Node> nodes;
    collect_nodes(file,
                  instance.empty() ? file.root.child("library_visual_scenes").child("visual_scene")
                                   : follow(file, instance, "url"),
                  no_node, nodes);
    scene.rig = make_rig(std::move(nodes));

    pugi::xml_node asset = file.root.child("asset");
    const std::string_view up = trim(asset.child("up_axis").text().get());
    if (up == "Z_UP") {
        scene.up_axis = "+Z";
        scene.rig.to_world.linear() << 1, 0, 0, 0, 0, 1, 0, -1, 0;
    } else if (up == "X_UP") {
        scene.up_axis = "+X";
        scene.rig.to_world.linear() << 0, -1, 0, 1, 0, 0, 0, 0, 1;
    }
    // Some exporters write the unit in the user's locale.
    std::string unit = xml_attribute(asset.child("unit"), "meter");
    std::ranges::replace(unit, ',', '.');
    const double metres = unit.empty() ? 1 : to_number(unit).value_or(0);
    if (metres <= 0) {
        fail("its unit is '{}' metres. Export it again", unit);
    }
    set_unit(scene, metres);
}

std::string target_within_node(pugi::xml_node channel) {
    const std::string target = xml_attribute(channel, "target");
    return target.substr(target.rfind('/') + 1);
}

void collect_channels(const ColladaFile& file, pugi::xml_node element, ChannelsByNode& channels) {
    for (pugi::xml_node child : element.children()) {
        if (child.name() == "animation"sv || child.name() == "library_animations"sv) {
            collect_channels(file, child, channels);
        } else if (child.name() == "channel"sv) {
            const std::string target = xml_attribute(child, "target");
            const auto node = file.by_id.find(target.substr(0, target.find('/')));
            if (node == file.by_id.end() || node->second.name() != "node"sv) {
                continue;
            }
            if (std::ranges::count(target, '/') > 1) {
                fail("the channel '{}' is one that trailbake does not read. Export it as FBX or "
                     "glTF",
                     target);
            }
            if (collada_step(node->second, target_within_node(child))) {
                channels[node->second].push_back(child);
            }
        }
    }
}

/// The <source> of one of a channel's inputs; an empty element if there is none.
pugi::xml_node channel_input(const ColladaFile& file, pugi::xml_node channel, const char* name) {
    const auto input = follow(file, channel, "source").find_child_by_attribute("semantic", name);
    return input.empty() ? input : follow(file, input, "source");
}

std::vector<double> channel_times(const ColladaFile& file, pugi::xml_node channel) {
    std::vector<double> times =
        collada_numbers(channel_input(file, channel, "INPUT").child("float_array"));
    if (times.empty() || !std::ranges::is_sorted(times)) {
        fail("the key times of '{}' are not numbers in rising order. Export the file again",
             xml_attribute(channel, "target"));
    }
    return times;
}

ColladaChannel read_collada_channel(const ColladaFile& file, pugi::xml_node element) {
    ColladaChannel channel{
        target_within_node(element), channel_times(file, element),
        collada_numbers(channel_input(file, element, "OUTPUT").child("float_array"))};
    const std::vector<double>& values = channel.values;
    if (values.empty() || values.size() % channel.times.size() != 0) {
        fail("'{}' has {} values for {} keys. Export the file again",
             xml_attribute(element, "target"), values.size(), channel.times.size());
    }
    const auto width = static_cast<std::ptrdiff_t>(channel.width());
    // If all keys have the same value, any interpolation will do.
    if (std::equal(values.begin() + width, values.end(), values.begin())) {
        return channel;
    }
    const std::string_view modes =
        channel_input(file, element, "INTERPOLATION").child("Name_array").text().get();
    for (const std::string_view mode : {"BEZIER", "BSPLINE", "CARDINAL", "HERMITE", "STEP"}) {
        if (modes.find(mode) != std::string_view::npos) {
            fail("'{}' has {} keys, and trailbake reads only LINEAR ones. Export it with baked or "
                 "sampled animation, or as FBX or glTF",
                 xml_attribute(element, "target"), mode);
        }
    }
    return channel;
}

/// `range` is the <animation_clip>, or an empty element.
Clip read_collada_clip(const std::shared_ptr<const ColladaFile>& file, pugi::xml_node range,
                       ChannelsByNode by_node) {
    Span keyed; // It always holds 0.
    std::vector<double> densest;
    for (const auto& entry : by_node) {
        for (pugi::xml_node channel : entry.second) {
            const std::vector<double> times = channel_times(*file, channel);
            keyed = {std::min(keyed.from, times.front()), std::max(keyed.to, times.back())};
            if (times.size() > densest.size() ||
                (times.size() == densest.size() && times < densest)) {
                densest = times;
            }
        }
    }
    const double start = to_number(xml_attribute(range, "start")).value_or(keyed.from);
    const double end = to_number(xml_attribute(range, "end")).value_or(start);
    Clip clip{.name = name_or_id(range),
              .duration = std::max((end > start ? end : keyed.to) - start, 0.0),
              .frame_rate = guess_frame_rate(densest),
              .start = start};
    clip.track = [file, start, by_node = std::move(by_node)](int node) -> std::optional<Track> {
        const auto found = by_node.find(file->nodes[node]);
        if (found == by_node.end()) {
            return std::nullopt;
        }
        std::map<std::string, pugi::xml_node> by_target;
        std::vector<ColladaChannel> channels;
        for (pugi::xml_node element : found->second) {
            const auto entry = by_target.emplace(target_within_node(element), element);
            if (entry.second) {
                channels.push_back(read_collada_channel(*file, element));
            } else if (entry.first->second != element) {
                fail("'{}' has two channels and no clip that chooses one. Export one action",
                     xml_attribute(element, "target"));
            }
        }
        return collada_track(found->first, channels, start);
    };
    return clip;
}

} // namespace

Scene read_collada_scene(Bytes&& bytes, const Path& path) {
    const auto file = std::make_shared<ColladaFile>();
    parse_collada(*file, bytes);
    Scene scene{path, std::string(trim("Collada " + xml_attribute(file->root, "version")))};
    read_collada_rig(*file, scene);

    for (pugi::xml_node range : file->root.child("library_animation_clips").children()) {
        ChannelsByNode channels;
        for (pugi::xml_node instance : range.children("instance_animation")) {
            collect_channels(*file, follow(*file, instance, "url"), channels);
        }
        if (!channels.empty()) {
            scene.clips.push_back(read_collada_clip(file, range, std::move(channels)));
        }
    }
    ChannelsByNode all;
    collect_channels(*file, file->root, all);
    if (scene.clips.empty() && !all.empty()) {
        scene.clips.push_back(read_collada_clip(file, {}, std::move(all)));
        scene.clips.back().name = to_text(path.stem());
    }
    make_names_unique(scene.clips);
    return scene;
}

} // namespace trailbake
