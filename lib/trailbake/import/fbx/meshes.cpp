#include "trailbake/import/fbx/meshes.h"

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

RigidPart to_part(const aiMesh& mesh, int node, const Affine& to_node) {
    RigidPart part{node};
    part.points.reserve(mesh.mNumVertices);
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices)) {
        part.points.push_back(to_node * Vec3(vertex.x, vertex.y, vertex.z));
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        const std::span corners(face.mIndices, face.mNumIndices);
        if (std::any_of(corners.begin(), corners.end(),
                        [&](unsigned corner) { return corner >= mesh.mNumVertices; })) {
            fail("a face has a vertex that is out of range. Export the file again");
        }
        for (std::size_t corner = 2; corner < corners.size(); ++corner) {
            part.triangles.push_back({corners[0], corners[corner - 1], corners[corner]});
        }
    }
    return part;
}

/// Whether the names from `source` up are those from `node` up. Assimp adds nodes for pivots, and
/// may number a name that it has met before.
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

} // namespace

std::vector<RigidPart> read_fbx_parts(const Scene& scene, int node) {
    const fbx::MeshBinding binding = fbx::read_binding(*scene.fbx, scene.rig.nodes[node].number);
    const int holder = indices_by_number(scene.rig)[binding.number];
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
    const std::string_view bytes = without_byte_order_mark(scene.fbx->bytes);
    const aiScene* source = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "fbx");
    if (source == nullptr || source->mRootNode == nullptr) {
        fail("Assimp cannot read it: {}. Export the file again",
             as_utf8(importer.GetErrorString()));
    }
    const aiNode& found = find_assimp_node(*source, scene.rig, node);
    std::vector<RigidPart> parts;
    parts.reserve(found.mNumMeshes);
    for (const unsigned mesh : std::span(found.mMeshes, found.mNumMeshes)) {
        parts.push_back(to_part(*source->mMeshes[mesh], holder, binding.to_node));
    }
    return parts;
}

} // namespace trailbake
