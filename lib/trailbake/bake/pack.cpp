#include "trailbake/bake/draft.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

/// One that no engine changes. Godot gives a meaning to some endings, so the effect's comes last.
std::string node_name(const EffectFile& trail, bool with_weapon, std::set<std::string>& taken) {
    const std::string stem =
        trail.metadata.value("clip", "") + (with_weapon ? "_" + trail.weapon : "");
    std::string name = plain_name(stem + "_" + trail.name);
    for (std::size_t number = taken.size(); !taken.insert(lower_case(name)).second; ++number) {
        name = plain_name(fmt::format("{}_{}_{}", stem, number, trail.name));
    }
    return name;
}

} // namespace

EffectFile make_pack(std::vector<EffectFile> trails) {
    const EffectFile& first = trails.front();
    EffectFile pack{.baked = {.material = first.baked.material}, .name = first.name};
    const bool with_weapon =
        std::ranges::count(trails, first.weapon, &EffectFile::weapon) < std::ssize(trails);
    Json& metadata = pack.metadata;
    for (const char* key : {"version", "kind", "name", "playback", "options"}) {
        metadata[key] = first.metadata.at(key);
    }
    std::map<std::string, std::size_t> counts;
    Json worst;
    Json entries = Json::array();
    std::set<std::string> names;
    std::set<std::pair<std::string, std::string>> pairs;
    for (EffectFile& trail : trails) {
        Json& own = trail.metadata;
        const std::string clip = own.value("clip", "");
        if (!pairs.emplace(clip, trail.weapon).second) {
            fail("two weapons are named '{}'. Rename one of their files", trail.weapon);
        }
        if (trail.baked.material != pack.baked.material || trail.name != pack.name) {
            fail(
                "'{}' has a look of its own, and a pack has one. Put {{clip}} in the output's name",
                clip);
        }
        pack.nodes.push_back({node_name(trail, with_weapon, names), std::move(trail.baked.mesh),
                              std::move(trail.sections)});
        pack.baked.bounds.extend(trail.baked.bounds);
        for (const auto& count : own.at("counts").items()) {
            counts[count.key()] += count.value().get<std::size_t>();
        }
        if (worst.is_null() || own.at("error").at("distance") > worst.at("distance")) {
            (worst = own.at("error"))["clip"] = clip;
        }
        Json& entry = entries.emplace_back(
            Json{{"clip", clip}, {"weapon", trail.weapon}, {"node", pack.nodes.back().name}});
        for (const auto& item : own.items()) {
            if (item.key() != "counts" && item.key() != "bounds" &&
                metadata.value(item.key(), Json()) != item.value()) {
                entry[item.key()] = item.value();
            }
        }
    }
    metadata.update({{"counts", counts}, {"bounds", to_json(pack.baked.bounds)}, {"error", worst}});
    metadata["clips"] = std::move(entries);
    return pack;
}

} // namespace trailbake
