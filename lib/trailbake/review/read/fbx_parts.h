#pragma once

#include "trailbake/import/fbx/document.h"
#include "trailbake/review/played.h"

namespace trailbake::fbx {

/// A geometry's triangles. Vertex i is control point i; a point whose corners differ in normal,
/// colour or UV has further vertices after the last of those.
struct Polygons {
    Mesh mesh;
    std::vector<std::uint32_t> points;   ///< The control point of each vertex.
    std::vector<std::int64_t> materials; ///< For each triangle, a place among its node's materials.
};

Polygons read_polygons(const Record& geometry);

/// Reads materials, and decodes each texture once.
struct Materials {
    PlayedFile& file; ///< Gets the warnings, and the names of the images that are opened.
    std::map<std::string, std::shared_ptr<const Image>> images;

    Surface read(std::size_t material);
};

} // namespace trailbake::fbx
