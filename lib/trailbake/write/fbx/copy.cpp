#include "trailbake/write/fbx/copy.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/take.h"

namespace trailbake::fbx {
namespace {

/// At every depth. An object has about ten records.
constexpr std::size_t most_copied = 10 * limits::records;

Element binary_element(const Record& record) {
    const std::size_t count = values_of(record, limits::records).items.size();
    check_record_count(count, "values of a record");
    return {
        std::string(record.name), std::string(record.values), count, {}, !record.children.empty()};
}

struct Copier {
    std::int64_t version = 0;
    std::size_t records = 0;

    void copy_children(Element& copy, const Record& source, std::size_t depth) {
        check_record_nesting(depth);
        for_each_child(source, [&](const Record& record) {
            if (++records > most_copied) {
                fail("the records are past the limit of {} for --embed. Export fewer takes in each "
                     "file",
                     most_copied);
            }
            Element child = record.syntax.binary ? binary_element(record)
                                                 : typed_element(record, source.name, version);
            if (child.has_block) {
                copy_children(child, record, depth + 1);
            }
            copy.children.push_back(std::move(child));
        });
    }
};

/// Empty if a binary file has no footer.
std::string_view read_seal(const Record& root) {
    constexpr std::size_t seal_size = 16;
    const char* end = root.children.data();
    for_each_child(root, [&](const Record& section) {
        end = section.children.data() + section.children.size();
    });
    const std::size_t empty_header = root.syntax.wide ? 25 : 13; // Three sizes and a byte.
    const std::size_t start = static_cast<std::size_t>(end - root.children.data()) + empty_header;
    return start + seal_size <= root.children.size() ? root.children.substr(start, seal_size) : "";
}

} // namespace

Tree copy_records(const Document& document) {
    const Record& root = document.container.root;
    if (root.syntax.big_endian) {
        fail("--embed cannot copy a big-endian FBX file. Export it again on a PC or a Mac");
    }
    Tree tree{.version = document.container.version};
    if (tree.version > INT32_MAX) {
        fail("its FBX version is {}. Export the file again", tree.version);
    }
    Copier{tree.version}.copy_children(tree.root, root, 0);
    tree.seal = root.syntax.binary ? read_seal(root) : "";
    if (tree.seal.empty()) {
        add_fixed_seal(tree);
    }
    return tree;
}

Timeline add_new_take(Builder& file, const Scene& character, const Clip& clip) {
    const Document& document = *character.fbx;
    const Timeline timeline =
        add_take(file, clip.name, clip.duration, {user_text(marks::motion, "added")});
    const std::vector<double> times = frame_times(file, clip.duration);
    int index = 0;
    for (const Node& node : character.rig.nodes) {
        const std::optional<Track> track = node.of_effect ? std::nullopt : clip.track(index);
        ++index;
        if (!track) {
            continue;
        }
        const std::size_t model = document.models[node.number];
        const NodeKeys keys =
            to_node_keys(read_placement(properties_of(document, model)), mapped(times, track->at));
        for (std::size_t part = 0; part < keys.size(); ++part) {
            add_curves(file, timeline, id_of(document, model), keyed_components[part], times,
                       keys[part]);
        }
    }
    for (const AnimatedProperty& property : read_animated_properties(document)) {
        if (const std::optional<Track> track = clip.track(index++)) {
            const auto values =
                mapped(times, [&](double time) { return track->at(time).translation; });
            add_curves(file, timeline,
                       {id_of(document, property.object), property.name, property.name,
                        property.is_vector, !track->steps.empty()},
                       times, values);
        }
    }
    return timeline;
}

} // namespace trailbake::fbx
