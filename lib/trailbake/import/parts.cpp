#include "trailbake/import/parts.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"

namespace trailbake {

std::vector<Primitive> read_parts(const Scene& scene, const std::vector<int>& nodes,
                                  Detail detail) {
    PartReader* const read = scene.gltf  ? read_gltf_parts
                             : scene.fbx ? read_fbx_parts
                                         : read_assimp_parts;
    return nodes.empty() ? std::vector<Primitive>() : read(scene, nodes, detail);
}

void set_influences(Primitive& part, const std::function<VertexWeights(std::size_t)>& weights_of) {
    if (part.joints.size() == 1) {
        return;
    }
    const std::size_t count = part.mesh.positions.size();
    part.influences = {std::vector<Influence>(count)};
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
        VertexWeights weights = weights_of(vertex);
        std::ranges::sort(weights, std::greater());
        const double sum = sum_of(weights, &VertexWeights::value_type::first);
        for (std::size_t slot = 0; slot < weights.size(); ++slot) {
            if (slot / 4 == part.influences.size()) {
                check_vertex_count(static_cast<double>(count * part.influences.size()));
                part.influences.emplace_back(count, Influence{{}, Vec4::Zero()});
            }
            Influence& influence = part.influences[slot / 4][vertex];
            influence.joints[slot % 4] = weights[slot].second;
            influence.weights[static_cast<Eigen::Index>(slot % 4)] = weights[slot].first / sum;
        }
    }
}

Hold heaviest_joint(const Primitive& part, std::size_t vertex) {
    const auto weight_on = [&](std::size_t joint) {
        double sum = 0;
        for (const std::vector<Influence>& set : part.influences) {
            for (int slot = 0; slot < 4; ++slot) {
                sum += set[vertex].joints[slot] == joint ? set[vertex].weights[slot] : 0;
            }
        }
        return sum;
    };
    Hold heaviest{0, 0};
    double total = 0;
    for (const std::vector<Influence>& set : part.influences) {
        total += set[vertex].weights.sum();
        for (const std::size_t joint : set[vertex].joints) {
            const double weight = weight_on(joint);
            heaviest = weight > heaviest.share ? Hold{joint, weight} : heaviest;
        }
    }
    return total > 0 ? Hold{heaviest.joint, heaviest.share / total} : Hold();
}

std::vector<Vec3> rest_points(const Rig& rig, const Primitive& part) {
    const auto to_world = tabulate(part.joints.size(), [&](std::size_t joint) {
        return rest_matrix(rig, part.joints[joint]) * part.inverse_binds[joint];
    });
    return tabulate(part.mesh.positions.size(), [&](std::size_t vertex) -> Vec3 {
        return to_world[heaviest_joint(part, vertex).joint] * part.mesh.positions[vertex];
    });
}

Bytes read_beside(const Path& model, std::string name) {
    std::ranges::replace(name, '\\', '/');
    const Path folder = model.parent_path();
    for (const Path& path : {folder / to_path(name), folder / to_path(name).filename()}) {
        if (std::error_code missing;
            lies_within(path, folder) && !to_path(name).filename().empty()) {
            depend_on(path);
            if (std::filesystem::is_regular_file(path, missing)) {
                return read_file(path);
            }
        }
    }
    return {};
}

std::shared_ptr<const Image> load_texture(const Path& model, const std::string& name,
                                          const Bytes& embedded) {
    try {
        const Bytes bytes = embedded.empty() ? read_beside(model, name) : embedded;
        if (bytes.empty()) {
            fail("it is neither in the file nor in its folder");
        }
        return std::make_shared<const Image>(decode_image(bytes));
    } catch (const Error& error) {
        note("the texture '{}' is left out: {}", name, error.what());
        return nullptr;
    }
}

MorphWeights sparse_weights(std::span<const double> weights) {
    MorphWeights sparse;
    for (std::size_t target = 0; target < weights.size(); ++target) {
        if (weights[target] != 0) {
            sparse.emplace_back(target, weights[target]);
        }
    }
    return sparse;
}

} // namespace trailbake
