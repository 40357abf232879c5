#include "trailbake/import/import.h"

#include "trailbake/core/error.h"
#include "trailbake/import/gltf/reader.h"

namespace trailbake {

Scene load_scene(const ImportOptions& options) {
    const Bytes bytes = read_file(options.input);
    return within(to_text(options.input), [&] { return read_gltf_scene(bytes, options.input); });
}

} // namespace trailbake
