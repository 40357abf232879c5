#include "trailbake/review/baked_clips.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

void add_baked_clips(std::vector<BakedClip>& clips, const Json& effect) {
    const auto add = [&](const Json& figures) {
        if (figures.is_object() && !figures.empty()) {
            const Json name = figures.value("clip", Json());
            clips.push_back({name.is_string() ? name.get<std::string>() : "", &effect, &figures});
        }
    };
    if (effect.contains("clips")) {
        std::for_each(effect.at("clips").begin(), effect.at("clips").end(), add);
    } else {
        add(effect);
    }
}

} // namespace

std::string part_name(const BakedClip& baked) {
    const Json name = baked.figures->value("node", baked.effect->value("name", Json()));
    return name.is_string() ? name.get<std::string>() : "";
}

bool is_embedded(const Json& metadata) {
    return metadata.contains("effects");
}

std::vector<BakedClip> baked_clips(const Json& metadata) {
    std::vector<BakedClip> clips;
    if (!is_embedded(metadata)) {
        add_baked_clips(clips, metadata);
        return clips;
    }
    for (const Json& effect : metadata.at("effects")) {
        add_baked_clips(clips, effect);
    }
    return clips;
}

} // namespace trailbake
