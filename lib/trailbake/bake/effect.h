#pragma once

#include "trailbake/bake/plan.h"
#include "trailbake/core/json.h"
#include "trailbake/trail/still.h"

#include <nlohmann/json.hpp>

namespace trailbake {

/// The motions of one task, after all edits.
struct Performance {
    const Rig& rig;
    int space = no_node;
    std::vector<Clip> clips;
    std::vector<BlendReport> blends; ///< One for each clip.
};

/// A trail or a rope, in the terms that the writers and the metadata take.
struct Effect {
    Baked baked;
    std::vector<Section> sections;
    std::vector<const Clip*> clips; ///< For each of `figures`, unless there is no input.
    /// The metadata of each clip that drew anything. Each has an "error" from measured_json.
    std::vector<Json> figures;
    std::vector<std::string> notes;
    Json common = Json::object(); ///< Metadata that holds for every clip.
};

Effect trail_effect(const SharedWork& work, const Performance& performance);
Effect rope_effect(const SharedWork& work, const Performance& performance);

} // namespace trailbake
