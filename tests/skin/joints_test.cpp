// How many joints a skin has, what they are called, and what each may cost.
#include "support/trails.h"

namespace trailbake::test {
namespace {

std::map<std::string, std::string> parents_by_name(const Result& result) {
    const std::vector<Node>& nodes = result.file.scene.rig.nodes;
    std::map<std::string, std::string> parents;
    for (const int joint : result.effect().joints) {
        const Node& node = nodes[joint];
        parents[node.name] = node.parent == no_node ? "" : nodes[node.parent].name;
    }
    return parents;
}

} // namespace

TEST_CASE("--joints limits the whole skin, and more are never worse", "[skin]") {
    for (const std::string flags : {"", "--embed", "--window auto", "--window auto --embed"}) {
        double error = HUGE_VAL;
        for (const std::size_t joints : {6, 12, 16, 20, 32, 48}) {
            INFO(flags << " --joints " << joints);
            const Result result =
                hero_trail(fmt::format("--clip Slash --max-error 2 --joints {} {}", joints, flags));
            CHECK(result.effect().joints.size() <= joints);
            CHECK(reported_error(result) <= error);
            error = reported_error(result);
        }
    }
}

TEST_CASE("A joint keeps its parent when the clips or the lifetime change", "[skin]") {
    for (const std::string place : {"", " --embed"}) {
        const auto first = parents_by_name(hero_trail("--clip Slash --window auto" + place));
        CHECK(first.contains("trail_head"));
        CHECK(first.contains("trail_body_01"));
        for (const char* flags :
             {"--clip Spin", "--clip Slash Spin Run", "--clip Slash --lifetime 1",
              "--clip Slash --window 0.3:0.4 0.45:0.6"}) {
            INFO(flags << place);
            for (const auto& [name, parent] : parents_by_name(hero_trail(flags + place))) {
                CHECK((!first.contains(name) || first.at(name) == parent));
            }
        }
    }
}

TEST_CASE("A turn of over 100 degrees in a frame, and a sheared arm, get a small skin", "[skin]") {
    const std::string flags = " --clip * --window auto --embed";
    for (const auto& [file, more] : {std::pair("cases/snap.gltf", "--blade Sword"),
                                     {"cases/snap.fbx", "--bone Hand --height 1.5 --output a.fbx"},
                                     {"cases/shear.gltf", "--blade Sword"}}) {
        INFO(file);
        const Result result = bake_one(Kind::trail, testdata(file), more + flags);
        CHECK(result.effect().joints.size() <= 32);
        CHECK(reported_error(result) < 0.15);
        CHECK(reported_error(result, "head") < 1e-3);
    }
}

TEST_CASE("Every attack of the packs bakes with 32 joints at most", "[.][assets]") {
    for (const Json& pack : Json::parse(read_file(asset("packs/packs.json")))) {
        const auto words = pack.at("words").get<std::vector<std::string>>();
        std::string flags;
        for (const std::string& word : std::span(words).subspan(1)) {
            flags +=
                (to_path(word).has_parent_path() ? to_text(asset("packs/" + word)) : word) + ' ';
        }
        for (const auto& [clip, cuts] : pack.at("attacks").items()) {
            INFO(clip << " of " << pack.at("name"));
            Request request = make_request(Kind::trail, asset("packs/" + words[0]), flags);
            request.settings["clip"] = {clip};
            for (const Json& cut : cuts) {
                request.settings["window"].push_back(
                    fmt::format("{}:{}", cut[0].get<double>(), cut[2].get<double>()));
            }
            const Output output = bake(request).at(0);
            CHECK(read_played_file(output.bytes, output.path).parts.at(0).joints.size() <= 32);
        }
    }
}

} // namespace trailbake::test
