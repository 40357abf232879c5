// Assimp trusts a BVH file's counts, recurses on its joints, splits names at spaces and drops some
// position channels. So the text is checked here, and Assimp gets it with numbers for names.

#include "trailbake/import/assimp/bvh.h"

#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/import/assimp/load.h"
#include "trailbake/import/encoding.h"

#include <assimp/scene.h>

#include <set>
#include <span>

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
        fail("it has '{}' where {} should be. Copy or export it again", as_utf8(word.substr(0, 20)),
             wanted);
    }
};

struct CheckedBvh {
    std::string text = "HIERARCHY\n";
    std::vector<Node> nodes;
    std::vector<bool> moves; ///< For each node, whether it has position channels.
    std::size_t channels = 0;
    std::size_t frames = 0;
    double frame_time = 0;
};

void check_channels(BvhWords& words, CheckedBvh& bvh) {
    words.expect("CHANNELS", words.next());
    const double count = words.number();
    std::set<std::string> seen;
    std::string listed;
    int positions = 0;
    for (int index = 0; index < std::min(count, 7.0); ++index) {
        const std::string_view word = words.next();
        std::string channel = lower_case(word);
        const bool is_position = channel.ends_with("position");
        if (channel.size() != 9 || channel[0] < 'x' || channel[0] > 'z' ||
            !(is_position || channel.ends_with("rotation")) || !seen.insert(channel).second) {
            BvhWords::fail_at(word, "a position or rotation channel");
        }
        positions += is_position ? 1 : 0;
        channel[0] = "XYZ"[channel[0] - 'x'];
        listed += " " + channel;
    }
    if (positions > 0 && seen.size() != 6) {
        fail("'{}' has position channels but not all six, which Assimp misreads. Export it with "
             "six channels",
             bvh.nodes.back().name);
    }
    bvh.text += fmt::format("CHANNELS {}{}\n", seen.size(), listed);
    bvh.channels += seen.size();
    bvh.moves.back() = positions > 0;
}

/// After ROOT, JOINT or End. An end site is a node too, named as Blender names it.
void check_joint(BvhWords& words, CheckedBvh& bvh, int parent, bool is_end, std::size_t depth) {
    if (depth > limits::nesting || bvh.nodes.size() >= limits::nodes) {
        fail("the joints are past the limit of {} levels or {} nodes. Export one character",
             limits::nesting, limits::nodes);
    }
    const auto number = static_cast<int>(bvh.nodes.size());
    const std::string name = as_utf8(trim(words.take_until("{\r\n")));
    Node& node =
        bvh.nodes.emplace_back(Node{is_end ? bvh.nodes[parent].name + "_end" : name, parent});
    bvh.moves.push_back(false);
    words.expect("{", words.next());
    words.expect("OFFSET", words.next());
    for (double& coordinate : node.rest.translation) {
        coordinate = words.number();
    }
    if (!is_end) {
        bvh.text += fmt::format("{} {}\n{{\nOFFSET 0 0 0\n", depth == 1 ? "ROOT" : "JOINT", number);
        check_channels(words, bvh);
    }
    for (std::string_view word = words.next(); word != "}"; word = words.next()) {
        const bool child_is_end = lower_case(word) == "end";
        if (is_end || !child_is_end) {
            words.expect(is_end ? "}" : "JOINT", word);
        }
        check_joint(words, bvh, number, child_is_end, depth + 1);
    }
    bvh.text += is_end ? "" : "}\n";
}

void check_frames(BvhWords& words, CheckedBvh& bvh) {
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
    const std::string_view rows = words.rest;
    std::size_t numbers = 0;
    for (; !trim(words.rest).empty(); ++numbers) {
        words.number();
    }
    bvh.frames = numbers / std::max<std::size_t>(bvh.channels, 1);
    if (static_cast<double>(bvh.frames) < stated || bvh.frames * bvh.channels != numbers) {
        fail("the file is cut short or damaged: {:g} frames of {} channels do not make the {} "
             "numbers that it holds. Copy it again",
             stated, bvh.channels, numbers);
    }
    if (bvh.frames * bvh.nodes.size() > limits::array_bytes / sizeof(aiQuatKey)) {
        fail("{} frames of {} joints are past the limit of {} MiB. Export a shorter take",
             bvh.frames, bvh.nodes.size(), limits::array_bytes >> 20U);
    }
    bvh.text += fmt::format("MOTION\nFrames: {}\nFrame Time: 1{}\n", bvh.frames, rows);
}

CheckedBvh check_bvh(std::string_view bytes) {
    BvhWords words{without_byte_order_mark(bytes)};
    CheckedBvh bvh;
    words.expect("HIERARCHY", words.next());
    words.expect("ROOT", words.next());
    check_joint(words, bvh, no_node, false, 1);
    const std::string_view word = words.next();
    if (word == "ROOT") {
        fail("it has several skeletons, which Assimp cannot read. Export one in each file");
    }
    words.expect("MOTION", word);
    check_frames(words, bvh);
    return bvh;
}

Clip read_bvh_clip(const CheckedBvh& bvh, const Path& path) {
    const std::shared_ptr<const aiScene> scene = load_with_assimp(bvh.text, "bvh");
    const aiAnimation& animation = *scene->mAnimations[0];
    std::vector<const aiNodeAnim*> channels(bvh.nodes.size());
    for (const aiNodeAnim* channel : std::span(animation.mChannels, animation.mNumChannels)) {
        channels.at(std::stoul(channel->mNodeName.C_Str())) = channel;
    }
    Clip clip{to_text(path.stem()),
              {},
              static_cast<double>(bvh.frames - 1) * bvh.frame_time,
              1 / bvh.frame_time};
    // The file lists parents first, so a node's number is also its index in the rig.
    clip.track = [scene, channels, nodes = bvh.nodes, moves = bvh.moves,
                  frame_time = bvh.frame_time](int node) -> std::optional<Track> {
        if (channels[node] == nullptr) {
            return std::nullopt;
        }
        Track track = assimp_track(*channels[node], frame_time);
        return moves[node] ? track : with_rest_translation(track, nodes[node].rest.translation);
    };
    return clip;
}

} // namespace

Scene read_bvh_scene(std::string_view bytes, const Path& path) {
    const CheckedBvh bvh = check_bvh(bytes);
    Scene scene{path, "BVH"};
    scene.states_unit = false;
    scene.rig = make_rig(bvh.nodes);
    Box bounds;
    for (const Affine& joint : rest_pose(scene.rig)) {
        bounds.extend(Vec3(joint.translation()));
    }
    set_unit(scene, bounds.sizes().maxCoeff() < largest_in_metres ? 1 : 0.01);
    if (bvh.frames > 0) {
        scene.clips.push_back(read_bvh_clip(bvh, path));
    }
    return scene;
}

} // namespace trailbake
