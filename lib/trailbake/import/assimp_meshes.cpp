#include "trailbake/import/assimp_meshes.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/skin.h"

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <span>

namespace trailbake {
namespace {

const aiScene& read_with_assimp(Assimp::Importer& importer, std::string_view bytes,
                                const char* extension) {
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
    bytes = without_byte_order_mark(bytes);
    const aiScene* source = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, extension);
    if (source == nullptr || source->mRootNode == nullptr) {
        fail("Assimp cannot read its meshes: {}. Export the file again",
             as_utf8(importer.GetErrorString()));
    }
    return *source;
}

Affine from_assimp(const aiMatrix4x4& matrix) {
    const Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor> rows(&matrix.a1);
    return Affine(Eigen::Matrix4d(rows.cast<double>()));
}

/// Empty for a bone that is not in the rig.
using BindBone = std::function<std::optional<Binding>(const aiBone&)>;

void add_weights(BoundMesh& bound, const aiMesh& mesh, const BindBone& bind) {
    std::vector<double> totals(bound.points.size());
    std::vector<double> heaviest(bound.points.size());
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
        const std::optional<Binding> binding = bind(*bone);
        if (!binding) {
            continue;
        }
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
            const std::size_t vertex = weight.mVertexId;
            if (vertex >= totals.size()) {
                fail("a skin has a vertex that is out of range. Export the file again");
            }
            totals[vertex] += weight.mWeight;
            if (weight.mWeight > heaviest[vertex]) {
                heaviest[vertex] = weight.mWeight;
                bound.holds[vertex].binding = bound.bindings.size();
            }
        }
        bound.bindings.push_back(*binding);
    }
    for (std::size_t vertex = 0; vertex < totals.size(); ++vertex) {
        bound.holds[vertex].share = totals[vertex] > 0 ? heaviest[vertex] / totals[vertex] : 1;
    }
}

/// A vertex with no weight follows `own`.
BoundMesh bind_mesh(const aiMesh& mesh, const Binding& own, const BindBone& bind) {
    BoundMesh bound{.node = own.node, .bindings = {own}};
    bound.points.reserve(mesh.mNumVertices);
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
        bound.points.emplace_back(vertex.x, vertex.y, vertex.z);
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        const std::span corners(face.mIndices, face.mNumIndices);
        if (std::any_of(corners.begin(), corners.end(),
                        [&](unsigned corner) { return corner >= mesh.mNumVertices; })) {
            fail("a face has a vertex that is out of range. Export the file again");
        }
        for (std::size_t corner = 2; corner < corners.size(); ++corner) {
            bound.triangles.push_back({corners[0], corners[corner - 1], corners[corner]});
        }
    }
    bound.holds.resize(bound.points.size());
    add_weights(bound, mesh, bind);
    return bound;
}

/// Whether `source` and its ancestors have the names of `node` and its ancestors. Assimp adds nodes
/// for pivots, which are skipped, and may add a number to a repeated name, which `numbered` allows.
bool is_same_node(const aiNode* source, const Rig& rig, int node, bool numbered) {
    for (; source->mParent != nullptr; source = source->mParent) {
        const std::string name = as_utf8(source->mName.C_Str());
        if (name.find("$AssimpFbx$") != std::string::npos) {
            continue;
        }
        if (node == no_node ||
            !(numbered ? name.starts_with(rig.nodes[node].name) : name == rig.nodes[node].name)) {
            return false;
        }
        node = rig.nodes[node].parent;
    }
    return node == no_node;
}

/// `node` and all below it, parents first.
std::vector<const aiNode*> assimp_nodes(const aiNode& node) {
    std::vector<const aiNode*> nodes{&node};
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const aiNode& parent = *nodes[index];
        nodes.insert(nodes.end(), parent.mChildren, parent.mChildren + parent.mNumChildren);
    }
    return nodes;
}

const aiNode& find_assimp_node(const aiScene& source, const Rig& rig, int node) {
    for (const bool numbered : {false, true}) {
        std::vector<const aiNode*> matches = assimp_nodes(*source.mRootNode);
        std::erase_if(matches, [&](const aiNode* other) {
            return other->mNumMeshes == 0 || !is_same_node(other, rig, node, numbered);
        });
        if (matches.size() == 1) {
            return *matches.front();
        }
    }
    fail("Assimp finds no single mesh at '{}'. Give the mesh a name of its own, or give --bone, "
         "--base and --tip",
         node_path(rig, node));
}

/// The node of the rig for each of Assimp's. Both keep a Collada file's order, and Assimp puts the
/// copies that <instance_node> makes last. The rig does not have those.
std::map<const aiNode*, int> pair_collada_nodes(const aiScene& source, const Rig& rig) {
    std::map<int, const aiNode*> found{{no_node, source.mRootNode}};
    std::map<int, unsigned> children_seen;
    std::map<const aiNode*, int> nodes;
    for (const int node : indices_by_number(rig)) {
        const aiNode& parent = *found.at(rig.nodes[node].parent);
        const unsigned child = children_seen[rig.nodes[node].parent]++;
        if (child >= parent.mNumChildren) {
            fail("Assimp does not find the node '{}'. Export the file as FBX or glTF",
                 node_path(rig, node));
        }
        found[node] = parent.mChildren[child];
        nodes[parent.mChildren[child]] = node;
    }
    return nodes;
}

/// The nearest node of the rig at or above one of Assimp's; no_node if there is none.
Binding collada_binding(const std::map<const aiNode*, int>& nodes, const aiNode* source) {
    Affine to_node = Affine::Identity();
    for (; source != nullptr && !nodes.contains(source); source = source->mParent) {
        to_node = from_assimp(source->mTransformation) * to_node;
    }
    return {source != nullptr ? nodes.at(source) : no_node, to_node};
}

} // namespace

std::vector<BoundMesh> read_fbx_meshes(const Scene& scene, const std::vector<int>& nodes) {
    Assimp::Importer importer;
    const aiScene& source = read_with_assimp(importer, scene.fbx->bytes, "fbx");
    const std::vector<int> indices = indices_by_number(scene.rig);
    std::vector<BoundMesh> meshes;
    for (const int node : nodes) {
        const fbx::Skin skin = fbx::read_skin(*scene.fbx, scene.rig.nodes[node].number);
        const auto bind = [&](const aiBone& bone) -> std::optional<Binding> {
            const auto found = skin.bones.find(as_utf8(bone.mName.C_Str()));
            if (found == skin.bones.end()) {
                return std::nullopt;
            }
            return Binding{indices[found->second.number], found->second.to_bone};
        };
        const aiNode& found = find_assimp_node(source, scene.rig, node);
        for (const unsigned mesh : std::span(found.mMeshes, found.mNumMeshes)) {
            meshes.push_back(bind_mesh(*source.mMeshes[mesh], {node, skin.to_node}, bind));
        }
    }
    return meshes;
}

std::vector<BoundMesh> read_collada_meshes(const Scene& scene, const std::vector<int>& nodes) {
    Assimp::Importer importer;
    const aiScene& source = read_with_assimp(importer, read_file(scene.path), "dae");
    const std::map<const aiNode*, int> paired = pair_collada_nodes(source, scene.rig);
    const auto bind = [&](const aiBone& bone) -> std::optional<Binding> {
        const Binding joint = collada_binding(paired, source.mRootNode->FindNode(bone.mName));
        if (joint.node == no_node) {
            return std::nullopt;
        }
        return Binding{joint.node, joint.to_node * from_assimp(bone.mOffsetMatrix)};
    };
    std::vector<BoundMesh> meshes;
    for (const aiNode* found : assimp_nodes(*source.mRootNode)) {
        const Binding own = collada_binding(paired, found);
        if (std::ranges::find(nodes, own.node) == nodes.end()) {
            continue;
        }
        for (const unsigned mesh : std::span(found->mMeshes, found->mNumMeshes)) {
            meshes.push_back(bind_mesh(*source.mMeshes[mesh], own, bind));
        }
    }
    return meshes;
}

} // namespace trailbake
