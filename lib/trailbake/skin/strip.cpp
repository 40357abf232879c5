#include "trailbake/skin/strip.h"

namespace trailbake {

Mesh mesh_of_lanes(const Mesh& lane, std::size_t lanes) {
    Mesh mesh;
    for (std::size_t copy = 0; copy < lanes; ++copy) {
        append_mesh(mesh, lane);
    }
    return mesh;
}

std::vector<double> even_places(std::size_t count) {
    std::vector<double> places(count);
    for (std::size_t index = 0; index < count; ++index) {
        places[index] = static_cast<double>(index) / static_cast<double>(count - 1);
    }
    return places;
}

} // namespace trailbake
