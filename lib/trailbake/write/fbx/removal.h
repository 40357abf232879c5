#pragma once

#include "trailbake/import/fbx/document.h"
#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {

/// Places in a document's `objects`.
using Places = std::set<std::size_t>;

Id id_of(const Document& document, std::size_t object);

/// The name of the effect that a node belongs to; empty for one of the character's own.
std::string effect_of(const Document& document, std::size_t model);

/// An effect's nodes and bind pose.
Places effect_objects(const Document& document, const std::string& effect);

/// Takes these objects out of a fresh copy of the document, with all that serves only them and
/// every mention of them. Throws if another node hangs from one.
void remove_objects(Tree& copy, const Document& document, Places places);

} // namespace trailbake::fbx
