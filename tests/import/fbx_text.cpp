#include "import/fbx_text.h"

#include "support/test.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"

#include <bit>

namespace trailbake::test {

std::string fbx_property(std::string_view name, std::string_view values) {
    return fmt::format("P: \"{}\", \"\", \"\", \"A\",{}\n", name, values);
}

float fbx_weights(unsigned right, unsigned next_left) {
    return std::bit_cast<float>(right | next_left << 16U);
}

int FbxText::object(std::string_view type, std::string_view name, std::string_view subtype,
                    std::string_view properties, std::string_view records) {
    objects += fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\nProperties70: {{\n{4}}}\n{5}}}\n",
                           type, ++last_id, name, subtype, properties, records);
    return last_id;
}

int FbxText::model(std::string_view name, std::string_view properties, int parent) {
    connect(object("Model", name, "LimbNode", properties), parent);
    return last_id;
}

int FbxText::layer(std::string_view properties, int stack) {
    connect(object("AnimationLayer", "", "", properties), stack);
    return last_id;
}

int FbxText::curve_node(int target, std::string_view property, std::string_view defaults,
                        int layer) {
    connect(object("AnimationCurveNode", "", "", defaults), layer);
    connect(last_id, target, property);
    return last_id;
}

void FbxText::connect(int source, int target, std::string_view property) {
    connections += property.empty()
                       ? fmt::format("C: \"OO\",{},{}\n", source, target)
                       : fmt::format("C: \"OP\",{},{}, \"{}\"\n", source, target, property);
}

void FbxText::curve(int node, std::string_view axis, const std::vector<FbxKey>& keys,
                    std::string_view records) {
    using Words = std::vector<std::string>;
    Words times;
    Words values;
    // A run of keys with the same flags and data shares one entry of these.
    Words flags;
    Words data;
    Words run_lengths;
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const FbxKey& key = keys[index];
        times.push_back(std::to_string(std::llround(key.seconds * ticks)));
        values.push_back(fmt::format("{}", key.value));
        if (index > 0 && key.flags == keys[index - 1].flags && key.data == keys[index - 1].data) {
            run_lengths.back() = std::to_string(std::stoi(run_lengths.back()) + 1);
            continue;
        }
        flags.push_back(std::to_string(key.flags));
        for (const float word : {key.data[0], key.data[1], key.data[2], 0.0F}) {
            data.push_back(version < 7200 ? fmt::format("{}", word)
                                          : std::to_string(std::bit_cast<int>(word)));
        }
        run_lengths.emplace_back("1");
    }
    std::string arrays(records);
    const auto add_array = [&](std::string_view name, const Words& words) {
        arrays += fmt::format("{}: *{} {{\na: {}\n}}\n", name, words.size(), join(words, ",\n"));
    };
    add_array("KeyTime", times);
    add_array("KeyValueFloat", values);
    add_array("KeyAttrFlags", flags);
    add_array("KeyAttrDataFloat", data);
    add_array("KeyAttrRefCount", run_lengths);
    connect(object("AnimationCurve", "", "", "", arrays), node, fmt::format("d|{}", axis));
}

void FbxText::animate(int model, std::string_view property, std::string_view axis,
                      const std::vector<FbxKey>& keys, int layer) {
    curve(curve_node(model, property, "", layer), axis, keys);
}

std::string FbxText::text() const {
    return fmt::format(R"(; FBX project file, with a brace {{ and a quote " in a comment
FBXHeaderExtension: {{
FBXVersion: {}
{}}}
GlobalSettings: {{ Properties70: {{
{}}} }}
Definitions: {{
{}}}
Objects: {{
AnimationStack: 1, "AnimStack::Take 001", "" {{ Properties70: {{
{}}} }}
AnimationLayer: 2, "AnimLayer::Base", "" {{ }}
{}}}
Connections: {{
C: "OO",2,1
{}}}
{})",
                       version, header, settings, definitions, take, objects, connections, ending);
}

Scene FbxText::read() const {
    return read_fbx_scene(text(), "test.fbx");
}

} // namespace trailbake::test
