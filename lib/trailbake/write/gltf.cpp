#include "trailbake/write/formats.h"
#include "trailbake/write/gltf_effect.h"

namespace trailbake {

Bytes write_gltf(EffectFile&& effect, bool binary) {
    GltfDocument document;
    document.json["asset"] = {{"version", "2.0"}, {"generator", "trailbake"}};
    document.json["asset"]["extras"][extras_key] = to_gltf_json(effect.metadata);
    document.json["scene"] = 0;
    const auto animations = mapped(effect.baked.animations, [&](const Animation& animation) {
        return add_object(document, "animations", {{"name", animation.name}});
    });
    if (effect.nodes.empty()) {
        add_effect(document, std::move(effect.baked), effect.name, {}, animations);
    } else {
        add_pack(document, effect);
    }
    return serialise(std::move(document), binary);
}

} // namespace trailbake
