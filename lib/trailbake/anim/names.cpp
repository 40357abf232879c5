#include "trailbake/anim/names.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

using NameRule = std::function<bool(int index)>;

/// The indices that the first rule with any match accepts.
std::vector<int> first_matches(std::size_t count, std::initializer_list<NameRule> rules) {
    for (const NameRule& rule : rules) {
        if (auto matches = filtered(tabulate(static_cast<int>(count), std::identity()), rule);
            !matches.empty()) {
            return matches;
        }
    }
    return {};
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

std::string without_counter(const std::string& name) {
    const std::size_t mark = name.find_last_not_of("0123456789");
    return mark != name.npos && mark + 1 < name.size() && name[mark] == '_' ? name.substr(0, mark)
                                                                            : name;
}

std::string node_path(const Rig& rig, int node) {
    std::vector<std::string> names;
    for (; node != no_node; node = rig.nodes[node].parent) {
        names.push_back(rig.nodes[node].name);
    }
    std::ranges::reverse(names);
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

std::string list_nodes(const Rig& rig, const std::vector<int>& nodes) {
    constexpr std::size_t most_listed = 8;
    const auto quoted = [&](int node) { return fmt::format("'{}'", node_address(rig, node)); };
    return join(mapped(std::span(nodes).first(std::min(nodes.size(), most_listed)), quoted)) +
           (nodes.size() > most_listed ? " and more" : "");
}

int find_node(const Rig& rig, std::string_view name) {
    const std::vector<int> matches = matching_nodes(rig, name);
    if (matches.size() == 1) {
        return matches.front();
    }
    if (matches.empty()) {
        const auto names = mapped(rig.nodes, [](const Node& node) {
            return node.name.empty() ? fmt::format("#{}", node.number) : node.name;
        });
        fail("there is no bone '{}'. The nearest names are {}; 'trailbake inspect' lists all", name,
             nearest_names(name, names));
    }
    fail("{} nodes match '{}'. Name one by its path or number: {}", matches.size(), name,
         list_nodes(rig, matches));
}

bool selects_clip(std::string_view pattern, const Clip& clip) {
    const auto selected = [&](std::string_view name) { return matches_glob(pattern, name); };
    return selected(clip.name) || selected(without_namespace(clip.name)) ||
           std::ranges::any_of(clip.aliases, selected);
}

bool selects_any(std::string_view pattern, const std::vector<Clip>& clips) {
    return std::ranges::any_of(clips,
                               [&](const Clip& clip) { return selects_clip(pattern, clip); });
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
        const auto names = mapped(matches, [&](int index) { return clips[index].name; });
        fail("{} clips match '{}'. Name one, such as {}", matches.size(), name,
             nearest_names(name, names));
    }
    return clips[matches.front()];
}

std::pair<std::string_view, std::string_view> split_clip_range(const std::vector<Clip>& clips,
                                                               std::string_view text) {
    // Names may have "@" in them, and so may times. The longest name that exists wins.
    std::size_t at = text.size();
    while (at > 0 && at != text.npos && !selects_any(text.substr(0, at), clips)) {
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
        if (std::ranges::count_if(clips, &Clip::borrowed) == 1) {
            return {&*std::ranges::find_if(clips, &Clip::borrowed)};
        }
        if (clips.size() > 1) {
            fail("there are {} clips. Choose with --clip, such as {}, or '*' for all", clips.size(),
                 nearest_names("", names_of(clips), 3));
        }
        return {&find_clip(clips, "*")};
    }
    std::vector<const Clip*> selected;
    for (const std::string& pattern : patterns) {
        const bool expands = is_glob(pattern) && !contains(clips, pattern, &Clip::name) &&
                             selects_any(pattern, clips);
        const Clip* named = expands ? nullptr : &find_clip(clips, pattern);
        for (const Clip& clip : clips) {
            const bool matches = expands ? selects_clip(pattern, clip) : &clip == named;
            if (matches && !contains(selected, &clip)) {
                selected.push_back(&clip);
            }
        }
    }
    return selected;
}

} // namespace trailbake
