#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/write/fbx/keys.h"

namespace trailbake::fbx {

/// Every record of a binary or ASCII file, in its order and version. Throws for a damaged one.
Tree copy_records(const Document& document);

/// A record of an ASCII file with the types that the SDK gives it in a binary one. Its children are
/// left out, unless they are the numbers of an array. `parent` is the name of the record above.
Element typed_element(const Record& record, std::string_view parent, std::int64_t version);

/// A clip that the character does not have, such as a blend, as keys of its own nodes and of every
/// other property that the clip animates.
Timeline add_new_take(Builder& file, const Scene& character, const Clip& clip);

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
