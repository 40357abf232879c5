#pragma once

#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {

/// Every record of a binary or ASCII file, in its order and version. Throws for a damaged one.
Builder copy_records(const Document& document);

/// The name of the effect that a node belongs to; empty for one of the character's own.
std::string effect_of(const Document& document, std::size_t model);

} // namespace trailbake::fbx
