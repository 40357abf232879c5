#pragma once

#include "trailbake/write/document.h"

namespace trailbake {

/// Takes out every object marked as this owner's, with its bytes and the channels that used it,
/// and renumbers the rest. Throws if something else has come to depend on one of them.
void remove_owned(GltfDocument& document, const std::string& owner);

} // namespace trailbake
