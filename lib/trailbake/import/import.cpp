#include "trailbake/import/import.h"

#include "trailbake/core/error.h"
#include "trailbake/import/clip_names.h"
#include "trailbake/import/fbx/reader.h"
#include "trailbake/import/format.h"
#include "trailbake/import/gltf/reader.h"

namespace trailbake {

Scene load_scene(const ImportOptions& options) {
    Bytes bytes = read_file(options.input);
    return within(to_text(options.input), [&] {
        Scene scene = detect_format(bytes, options.input) == Format::fbx
                          ? read_fbx_scene(std::move(bytes), options.input)
                          : read_gltf_scene(bytes, options.input);
        add_clip_aliases(scene);
        return scene;
    });
}

} // namespace trailbake
