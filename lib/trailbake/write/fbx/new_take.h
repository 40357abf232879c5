#pragma once

#include "trailbake/import/fbx/take.h"
#include "trailbake/import/scene.h"
#include "trailbake/write/fbx/keys.h"

namespace trailbake::fbx {

/// One of the character's takes, and its AnimationStack among the objects.
struct OldTake {
    Take take;
    std::size_t stack = 0;
    std::string motion; ///< The hash of one that an earlier bake added. Empty for the user's own.
};

std::vector<OldTake> read_old_takes(const Document& document);

/// A clip that the character does not have, such as a blend, as keys of its own nodes.
struct NewTake {
    std::string name;
    double duration = 0;
    std::vector<double> times;
    std::vector<std::pair<Id, NodeKeys>> nodes;
    std::string motion; ///< Tells it from any other.
};

NewTake make_take(const Scene& character, const Clip& clip);

Timeline add_new_take(Builder& file, const NewTake& take);

} // namespace trailbake::fbx
