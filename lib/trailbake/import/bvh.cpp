#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"
#include "trailbake/mesh/mesh.h"

#include <set>

namespace trailbake {
namespace {

/// BVH states no unit. A skeleton smaller than this is taken to be in metres, and any other in
/// centimetres: few characters are over 5 m or under 5 cm.
constexpr double largest_in_metres = 5;

struct BvhWords {
    std::string_view rest;

    std::string_view take_until(std::string_view stops) {
        rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
        const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
        rest.remove_prefix(taken.size());
        return taken;
    }
    std::string_view next() { return take_until(" \t\r\n"); }

    void expect(std::string_view wanted, std::string_view word) const {
        if (lower_case(word) != lower_case(wanted)) {
            fail_at(word, wanted);
        }
    }
    double number() {
        const std::string_view word = next();
        const std::optional<double> value = to_number(word);
        if (!value) {
            fail_at(word, "a number");
        }
        return *value;
    }
    [[noreturn]] static void fail_at(std::string_view word, std::string_view wanted) {
        if (word.empty()) {
            fail("the file is cut short where {} should be. Copy it again", wanted);
        }
        fail("it has '{}' where {} should be. Copy or export it again", to_utf8(word.substr(0, 20)),
             wanted);
    }
};

struct BvhChannel {
    bool is_position = false;
    int axis = 0;
    std::size_t column = 0; ///< In a frame.
};

struct Bvh {
    std::vector<Node> nodes;
    std::vector<std::vector<BvhChannel>> channels; ///< For each node, in the file's order.
    std::size_t columns = 0;
    std::vector<double> numbers; ///< Frame by frame.
    std::size_t frames = 0;
    double frame_time = 0;
};

void read_bvh_channels(BvhWords& words, Bvh& bvh) {
    words.expect("CHANNELS", words.next());
    const double count = words.number();
    constexpr double most_channels = 6; // One more must be unknown or a repeat, and fails below.
    std::set<std::string> seen;
    for (int index = 0; index < std::min(count, most_channels + 1); ++index) {
        const std::string_view word = words.next();
        const std::string channel = lower_case(word);
        const bool is_position = channel.ends_with("position");
        if (channel.size() != 9 || channel[0] < 'x' || channel[0] > 'z' ||
            !(is_position || channel.ends_with("rotation")) || !seen.insert(channel).second) {
            BvhWords::fail_at(word, "a position or rotation channel");
        }
        bvh.channels.back().push_back({is_position, channel[0] - 'x', bvh.columns++});
    }
}

/// After ROOT, JOINT or End. An end site is a node too, named as Blender names it.
void read_joint(BvhWords& words, Bvh& bvh, int parent, bool is_end, std::size_t depth) {
    if (depth > limits::nesting || bvh.nodes.size() >= limits::nodes) {
        fail("the joints are past the limit of {} levels or {} nodes. Export one character",
             limits::nesting, limits::nodes);
    }
    const auto number = static_cast<int>(bvh.nodes.size());
    const std::string name = to_utf8(trim(words.take_until("{\r\n")));
    Node& node =
        bvh.nodes.emplace_back(Node{is_end ? bvh.nodes[parent].name + "_end" : name, parent});
    bvh.channels.emplace_back();
    words.expect("{", words.next());
    words.expect("OFFSET", words.next());
    for (double& coordinate : node.rest.translation) {
        coordinate = words.number();
    }
    if (!is_end) {
        read_bvh_channels(words, bvh);
    }
    for (std::string_view word = words.next(); word != "}"; word = words.next()) {
        const bool child_is_end = lower_case(word) == "end";
        if (is_end || !child_is_end) {
            words.expect(is_end ? "}" : "JOINT", word);
        }
        read_joint(words, bvh, number, child_is_end, depth + 1);
    }
}

void read_bvh_frames(BvhWords& words, Bvh& bvh) {
    const auto number_after = [&](std::string_view label) {
        words.expect(label, trim(words.take_until(":")));
        words.rest.remove_prefix(words.rest.empty() ? 0 : 1);
        return words.number();
    };
    const double stated = number_after("Frames");
    bvh.frame_time = number_after("Frame Time");
    if (!(bvh.frame_time > 0)) {
        fail("its Frame Time is {}. Export it again", bvh.frame_time);
    }
    while (!trim(words.rest).empty()) {
        if (bvh.numbers.size() == limits::array_bytes / sizeof(double)) {
            fail("the frames are past the limit of {} MiB. Export a shorter take",
                 limits::array_bytes >> 20U);
        }
        bvh.numbers.push_back(words.number());
    }
    bvh.frames = bvh.numbers.size() / std::max<std::size_t>(bvh.columns, 1);
    if (static_cast<double>(bvh.frames) < stated ||
        bvh.frames * bvh.columns != bvh.numbers.size()) {
        fail("the file is cut short or damaged: {:g} frames of {} channels do not make the {} "
             "numbers that it holds. Copy it again",
             stated, bvh.columns, bvh.numbers.size());
    }
}

Bvh read_bvh(std::string_view bytes) {
    BvhWords words{without_byte_order_mark(bytes)};
    Bvh bvh;
    words.expect("HIERARCHY", words.next());
    std::string_view word = words.next();
    words.expect("ROOT", word);
    for (; lower_case(word) == "root"; word = words.next()) {
        read_joint(words, bvh, no_node, false, 1);
    }
    words.expect("MOTION", word);
    read_bvh_frames(words, bvh);
    return bvh;
}

/// A position channel replaces its part of the offset. Turns apply in the order of their channels.
std::optional<Track> bvh_track(const Bvh& bvh, int node) {
    if (bvh.channels[node].empty()) {
        return std::nullopt;
    }
    const bool moves = std::ranges::any_of(bvh.channels[node], &BvhChannel::is_position);
    Channel translation;
    Channel rotation;
    for (std::size_t frame = 0; frame < bvh.frames; ++frame) {
        Transform pose = bvh.nodes[node].rest;
        for (const BvhChannel& channel : bvh.channels[node]) {
            const double number = bvh.numbers[frame * bvh.columns + channel.column];
            if (channel.is_position) {
                pose.translation[channel.axis] = number;
            } else {
                pose.rotation *= Quat(Eigen::AngleAxisd(number * degree, Vec3::Unit(channel.axis)));
            }
        }
        translation.values.emplace_back(pose.translation.homogeneous());
        rotation.values.push_back(pose.rotation.coeffs());
        rotation.times.push_back(static_cast<double>(frame) * bvh.frame_time);
    }
    translation.times = rotation.times;
    return keyed_track(bvh.nodes[node].rest, moves ? translation : Channel(), rotation, {});
}

} // namespace

Scene read_bvh_scene(Bytes&& bytes, const Path& path) {
    const auto bvh = std::make_shared<const Bvh>(read_bvh(bytes));
    Scene scene{.path = path, .format = "BVH", .rig = make_rig(bvh->nodes), .states_unit = false};
    const Box bounds = bounds_of(mapped(
        rest_pose(scene.rig), [](const Affine& joint) -> Vec3 { return joint.translation(); }));
    set_unit(scene, bounds.sizes().maxCoeff() < largest_in_metres ? 1 : 0.01);
    if (bvh->frames > 0) {
        // The file lists parents first, so a node's number is also its index in the rig.
        scene.clips.push_back({.name = to_text(path.stem()),
                               .duration = static_cast<double>(bvh->frames - 1) * bvh->frame_time,
                               .frame_rate = 1 / bvh->frame_time,
                               .track = [bvh](int node) { return bvh_track(*bvh, node); }});
    }
    return scene;
}

} // namespace trailbake
