#include "trailbake/anim/names.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

using NameRule = std::function<bool(int index)>;

/// The indices that the first rule with any match accepts.
std::vector<int> first_matches(std::size_t count, std::initializer_list<NameRule> rules) {
    std::vector<int> matches;
    for (const NameRule& rule : rules) {
        for (int index = 0; index < static_cast<int>(count); ++index) {
            if (rule(index)) {
                matches.push_back(index);
            }
        }
        if (!matches.empty()) {
            break;
        }
    }
    return matches;
}

bool path_ends_with(const Rig& rig, int node, std::string_view path) {
    for (; node != no_node; node = rig.nodes[node].parent) {
        const std::string& name = rig.nodes[node].name;
        if (!path.ends_with(name)) {
            return false;
        }
        path.remove_suffix(name.size());
        if (path.empty()) {
            return true;
        }
        if (!path.ends_with('/')) {
            return false;
        }
        path.remove_suffix(1);
    }
    return path.empty();
}

std::vector<int> matching_nodes(const Rig& rig, std::string_view name) {
    if (name.empty()) {
        return {};
    }
    const std::vector<Node>& nodes = rig.nodes;
    return first_matches(
        nodes.size(),
        {[&](int node) { return nodes[node].name == name; },
         [&](int node) { return fmt::format("#{}", nodes[node].number) == name; },
         [&](int node) { return path_ends_with(rig, node, name); },
         [&](int node) { return without_namespace(nodes[node].name) == without_namespace(name); }});
}

} // namespace

std::string_view without_namespace(std::string_view name) {
    return name.substr(name.find_last_of(":|") + 1);
}

std::string node_path(const Rig& rig, int node) {
    std::vector<std::string> names;
    for (; node != no_node; node = rig.nodes[node].parent) {
        names.push_back(rig.nodes[node].name);
    }
    std::reverse(names.begin(), names.end());
    return join(names, "/");
}

std::string node_address(const Rig& rig, int node) {
    if (!rig.nodes[node].name.empty()) {
        for (const std::string& address : {rig.nodes[node].name, node_path(rig, node)}) {
            if (matching_nodes(rig, address) == std::vector{node}) {
                return address;
            }
        }
    }
    return fmt::format("#{}", rig.nodes[node].number);
}

int find_node(const Rig& rig, std::string_view name) {
    const std::vector<int> matches = matching_nodes(rig, name);
    if (matches.size() == 1) {
        return matches.front();
    }
    std::vector<std::string> names;
    if (matches.empty()) {
        for (const Node& node : rig.nodes) {
            names.push_back(node.name.empty() ? fmt::format("#{}", node.number) : node.name);
        }
        fail("there is no bone '{}'. The nearest names are {}; 'trailbake inspect' lists all", name,
             nearest_names(name, names));
    }
    constexpr std::size_t most_listed = 8;
    for (std::size_t index = 0; index < std::min(matches.size(), most_listed); ++index) {
        names.push_back(fmt::format("'{}'", node_address(rig, matches[index])));
    }
    fail("{} nodes match '{}'. Name one by its path or number: {}", matches.size(), name,
         join(names));
}

bool selects_clip(std::string_view pattern, const Clip& clip) {
    const auto selected = [&](std::string_view name) { return matches_glob(pattern, name); };
    return selected(clip.name) || selected(without_namespace(clip.name)) ||
           std::any_of(clip.aliases.begin(), clip.aliases.end(), selected);
}

const Clip& find_clip(const std::vector<Clip>& clips, std::string_view name) {
    if (clips.empty()) {
        fail("there is no animation. Export the file with its clips, or add --clips-from");
    }
    const std::vector<int> matches =
        first_matches(clips.size(), {[&](int index) { return clips[index].name == name; },
                                     [&](int index) { return fmt::format("#{}", index) == name; },
                                     [&](int index) { return selects_clip(name, clips[index]); }});
    if (matches.empty()) {
        fail("there is no clip '{}'. The nearest names are {}; 'trailbake inspect' lists all", name,
             nearest_names(name, names_of(clips)));
    }
    if (matches.size() > 1) {
        std::vector<std::string> names;
        names.reserve(matches.size());
        for (const int index : matches) {
            names.push_back(clips[index].name);
        }
        fail("{} clips match '{}'. Name one, such as {}", matches.size(), name,
             nearest_names(name, names));
    }
    return clips[matches.front()];
}

std::pair<std::string_view, std::string_view> split_clip_range(const std::vector<Clip>& clips,
                                                               std::string_view text) {
    const auto names_clip = [&](std::string_view name) {
        return std::any_of(clips.begin(), clips.end(),
                           [&](const Clip& clip) { return selects_clip(name, clip); });
    };
    // Names may have "@" in them, and so may times. The longest name that exists wins.
    std::size_t at = text.size();
    while (at > 0 && at != text.npos && !names_clip(text.substr(0, at))) {
        at = text.rfind('@', at - 1);
    }
    at = at == 0 || at == text.npos ? text.find('@') : at;
    if (at >= text.size() || at + 1 == text.size()) {
        return {text, {}};
    }
    return {text.substr(0, at), text.substr(at + 1)};
}

std::vector<const Clip*> select_clips(const std::vector<Clip>& clips,
                                      const std::vector<std::string>& patterns) {
    if (patterns.empty()) {
        const auto borrowed = [](const Clip& clip) { return clip.borrowed; };
        if (std::count_if(clips.begin(), clips.end(), borrowed) == 1) {
            return {&*std::find_if(clips.begin(), clips.end(), borrowed)};
        }
        if (clips.size() > 1) {
            fail("there are {} clips. Choose with --clip, such as {}, or '*' for all", clips.size(),
                 nearest_names("", names_of(clips), 3));
        }
        return {&find_clip(clips, "*")};
    }
    std::vector<const Clip*> selected;
    for (const std::string& pattern : patterns) {
        const bool exact = std::any_of(clips.begin(), clips.end(),
                                       [&](const Clip& clip) { return clip.name == pattern; });
        std::vector<const Clip*> matches;
        for (const Clip& clip : clips) {
            if (!exact && is_glob(pattern) && selects_clip(pattern, clip)) {
                matches.push_back(&clip);
            }
        }
        if (matches.empty()) {
            matches.push_back(&find_clip(clips, pattern));
        }
        for (const Clip* clip : matches) {
            if (std::find(selected.begin(), selected.end(), clip) == selected.end()) {
                selected.push_back(clip);
            }
        }
    }
    return selected;
}

} // namespace trailbake
