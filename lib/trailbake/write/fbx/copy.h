#pragma once

#include "trailbake/import/fbx/document.h"
#include "trailbake/write/fbx/tree.h"

namespace trailbake::fbx {

/// Every record of a binary or ASCII file, in its order and version. Throws for a damaged one.
Tree copy_records(const Document& document);

/// A record of an ASCII file with the types that the SDK gives it in a binary one. Its children are
/// left out, unless they are the numbers of an array. `parent` is the name of the record above.
Element typed_element(const Record& record, std::string_view parent, std::int64_t version);

} // namespace trailbake::fbx
