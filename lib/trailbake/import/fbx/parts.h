#pragma once

#include "trailbake/import/fbx/document.h"
#include "trailbake/import/parts.h"

namespace trailbake::fbx {

/// A geometry's triangles. Vertex i is control point i; a point whose corners differ in normal,
/// colour or UV has further vertices after the last of those.
struct Polygons {
    Mesh mesh;
    std::vector<std::uint32_t> points;   ///< The control point of each vertex.
    std::vector<std::int64_t> materials; ///< For each triangle, a place among its node's materials.
};

Polygons read_polygons(const Record& geometry, Detail detail);

/// Reads materials, and decodes each texture once.
struct Materials {
    const Scene& scene;
    std::map<std::string, std::shared_ptr<const Image>> images;

    Surface read(std::size_t material);
};

} // namespace trailbake::fbx
