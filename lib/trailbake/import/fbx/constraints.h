#pragma once

#include "trailbake/import/fbx/take.h"

namespace trailbake::fbx {

/// A constraint, IK handle or character rig. We do not evaluate these: we only notice them.
struct Constraint {
    std::string name;
    std::vector<std::size_t> models; ///< Those that it drives.
    std::vector<Component> parts;    ///< A baked model has curves on one of these.
    /// A character rig links bones that it leaves alone, so it is baked if any of them is.
    bool is_character = false;
};

/// The constraints that are switched on.
std::vector<Constraint> read_constraints(const Document& document);

/// Throws, saying how to bake it, if a constraint drives `model` and the take has no keys for that.
void check_baked(const Document& document, const std::vector<Constraint>& constraints,
                 const Take& take, std::size_t model);

} // namespace trailbake::fbx
