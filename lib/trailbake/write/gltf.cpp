#include "trailbake/write/gltf.h"

#include "trailbake/write/gltf_effect.h"

namespace trailbake {

Bytes write_gltf(const Baked& baked, const std::string& name, const Json& metadata, bool binary) {
    Document document;
    document.json["asset"] = {{"version", "2.0"}, {"generator", "trailbake"}};
    document.json["asset"]["extras"][extras_key] = to_gltf_json(metadata);
    document.json["scene"] = 0;
    std::vector<std::size_t> animations;
    animations.reserve(baked.animations.size());
    for (const Animation& animation : baked.animations) {
        animations.push_back(add_object(document, "animations", {{"name", animation.name}}));
    }
    add_effect(document, baked, name, {}, animations);
    return serialise(std::move(document), binary);
}

} // namespace trailbake
