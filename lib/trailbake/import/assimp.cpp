// What Assimp reads: the meshes of Collada, and whole files of OBJ, PLY and STL.

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"
#include "trailbake/import/parts.h"

#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <list>

namespace trailbake {
namespace {

/// Gives Assimp no file but those beside the model, such as an OBJ's materials.
struct FilesBeside : Assimp::IOSystem {
    Path model;
    std::list<Bytes> opened;

    explicit FilesBeside(Path path) : model(std::move(path)) {}
    bool Exists(const char* name) const override { return !read_beside(model, name).empty(); }
    char getOsSeparator() const override { return '/'; }
    void Close(Assimp::IOStream* stream) override { delete stream; }
    Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
        const std::string_view bytes =
            without_byte_order_mark(opened.emplace_back(read_beside(model, name)));
        const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
        return bytes.empty() ? nullptr : new Assimp::MemoryIOStream(data, bytes.size());
    }
};

bool is_collada(const Path& path) {
    return extension_of(path) == ".dae";
}

/// Assimp waits for ever for the end of a PLY's header, and believes its counts.
void check_ply_header(std::string_view bytes) {
    const std::size_t end = bytes.find("end_header");
    bool is_sound = end != bytes.npos && bytes.size() > end + 11;
    for (const std::string_view line : split(bytes.substr(0, is_sound ? end : 0), '\n')) {
        const double count = to_number(line.substr(line.rfind(' ') + 1)).value_or(-1);
        is_sound = is_sound && (!line.starts_with("element") ||
                                (count >= 0 && count < static_cast<double>(bytes.size() - end)));
    }
    if (!is_sound) {
        fail("the file is cut short or damaged. Copy or export it again");
    }
}

const aiScene& read_with_assimp(Assimp::Importer& importer, std::string_view bytes,
                                const Path& path) {
    importer.SetIOHandler(new FilesBeside(path));
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    bytes = without_byte_order_mark(bytes);
    if (extension_of(path) == ".ply") {
        check_ply_header(bytes);
    }
    const unsigned check = is_collada(path) ? 0 : unsigned{aiProcess_ValidateDataStructure};
    const aiScene* source = importer.ReadFileFromMemory(bytes.data(), bytes.size(), check,
                                                        extension_of(path).substr(1).c_str());
    // Assimp aborts when it triangulates faces that the file promised and does not have.
    for (unsigned index = 0; source != nullptr && index < source->mNumMeshes; ++index) {
        const aiMesh& mesh = *source->mMeshes[index];
        if (contains(std::span(mesh.mFaces, mesh.mNumFaces), 0U, &aiFace::mNumIndices)) {
            fail("the file is cut short or damaged. Copy or export it again");
        }
    }
    // Joining would merge vertices that differ only in their weights.
    const unsigned joins = is_collada(path) ? 0 : unsigned{aiProcess_JoinIdenticalVertices};
    if (source != nullptr) {
        source = importer.ApplyPostProcessing(aiProcess_Triangulate | joins);
    }
    if (source == nullptr || source->mRootNode == nullptr) {
        fail("Assimp cannot read its meshes: {}. Export the file again",
             to_utf8(importer.GetErrorString()));
    }
    return *source;
}

Affine from_assimp(const aiMatrix4x4& matrix) {
    const Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor> rows(&matrix.a1);
    return Affine(Eigen::Matrix4d(rows.cast<double>()));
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

/// The node of the rig for each of Assimp's. Both keep the file's order, and Assimp puts the copies
/// that Collada's <instance_node> makes last. The rig does not have those, nor Collada's root.
std::map<const aiNode*, int> pair_nodes(const aiScene& source, const Scene& scene) {
    std::map<int, const aiNode*> found{{no_node, source.mRootNode}};
    std::map<int, unsigned> children_seen;
    std::map<const aiNode*, int> nodes;
    for (const int node : indices_by_number(scene.rig)) {
        const int above = scene.rig.nodes[node].parent;
        const aiNode* parent = found.at(above);
        const unsigned child = children_seen[above]++;
        const bool is_root = above == no_node && !is_collada(scene.path);
        if (!is_root && child >= parent->mNumChildren) {
            fail("Assimp does not find the node '{}'. Export the file as FBX or glTF",
                 node_path(scene.rig, node));
        }
        found[node] = is_root ? parent : parent->mChildren[child];
        nodes[found[node]] = node;
    }
    return nodes;
}

/// The nearest node of the rig at or above one of Assimp's, or no_node; and the way into its space.
std::pair<int, Affine> rig_node(const std::map<const aiNode*, int>& nodes, const aiNode* source) {
    Affine to_node = Affine::Identity();
    for (; source != nullptr && !nodes.contains(source); source = source->mParent) {
        to_node = from_assimp(source->mTransformation) * to_node;
    }
    return {source != nullptr ? nodes.at(source) : no_node, to_node};
}

Mesh read_assimp_mesh(const aiMesh& source) {
    const auto vector = [](const aiVector3D& given) { return Vec3(given.x, given.y, given.z); };
    check_vertex_count(source.mNumVertices);
    Mesh mesh;
    for (unsigned vertex = 0; vertex < source.mNumVertices; ++vertex) {
        mesh.positions.push_back(vector(source.mVertices[vertex]));
        if (source.HasNormals()) {
            mesh.normals.push_back(vector(source.mNormals[vertex]));
        }
        if (const aiVector3D* uvs = source.mTextureCoords[0]) {
            mesh.uvs.emplace_back(uvs[vertex].x, 1 - uvs[vertex].y);
        }
        if (const aiColor4D* colors = source.mColors[0]) {
            const aiColor4D& color = colors[vertex];
            mesh.colors.push_back(to_linear(Color(color.r, color.g, color.b, 1)));
        }
    }
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        for (const unsigned corner : std::span(face.mIndices, face.mNumIndices == 3 ? 3 : 0)) {
            if (corner >= source.mNumVertices) {
                fail("a face has a vertex that is out of range. Export the file again");
            }
            mesh.indices.push_back(corner);
        }
    }
    return mesh;
}

void read_assimp_skin(Primitive& part, const aiMesh& mesh, const aiScene& source,
                      const std::map<const aiNode*, int>& paired) {
    std::vector<VertexWeights> weights(mesh.mNumVertices);
    for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
        const auto joint = rig_node(paired, source.mRootNode->FindNode(bone->mName));
        if (joint.first == no_node) {
            continue;
        }
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
            if (weight.mVertexId >= weights.size() || part.joints.size() > UINT16_MAX) {
                fail("its skin is damaged. Export the file again");
            }
            if (weight.mWeight > 0) {
                weights[weight.mVertexId].emplace_back(weight.mWeight, part.joints.size());
            }
        }
        part.joints.push_back(joint.first);
        part.inverse_binds.push_back(joint.second * from_assimp(bone->mOffsetMatrix));
    }
    set_influences(part, [&](std::size_t vertex) { return weights[vertex]; });
}

/// As in the authoring tools, a texture replaces the colour.
Surface read_assimp_surface(const aiScene& source, const aiMaterial& material, const Path& model) {
    Surface surface{.double_sided = true};
    if (aiString name; material.GetTexture(aiTextureType_DIFFUSE, 0, &name) == aiReturn_SUCCESS) {
        const aiTexture* own = source.GetEmbeddedTexture(name.C_Str());
        const bool is_file = own != nullptr && own->mHeight == 0; // Its width is then its bytes.
        surface.texture = load_texture(
            model, to_utf8(name.C_Str()),
            is_file ? Bytes(reinterpret_cast<const char*>(own->pcData), own->mWidth) : "");
    }
    if (aiColor3D color;
        !surface.texture && material.Get(AI_MATKEY_COLOR_DIFFUSE, color) == aiReturn_SUCCESS) {
        surface.color = Vec4(color.r, color.g, color.b, 1).unaryExpr(&saturate);
    }
    return surface;
}

} // namespace

std::vector<Primitive> read_assimp_parts(const Scene& scene, const std::vector<int>& nodes,
                                         Detail detail) {
    Assimp::Importer importer;
    const aiScene& source = read_with_assimp(importer, read_file(scene.path), scene.path);
    const std::map<const aiNode*, int> paired = pair_nodes(source, scene);
    std::map<unsigned, Surface> surfaces;
    std::vector<Primitive> parts;
    for (const aiNode* found : assimp_nodes(*source.mRootNode)) {
        const auto own = rig_node(paired, found);
        const bool is_wanted = contains(nodes, own.first);
        for (const unsigned index : std::span(found->mMeshes, is_wanted ? found->mNumMeshes : 0)) {
            const aiMesh& mesh = *source.mMeshes[index];
            const unsigned material = mesh.mMaterialIndex;
            if (detail == Detail::look && !surfaces.contains(material)) {
                surfaces[material] =
                    read_assimp_surface(source, *source.mMaterials[material], scene.path);
            }
            Primitive& part = parts.emplace_back(Primitive{scene.rig.nodes[own.first].name,
                                                           false,
                                                           read_assimp_mesh(mesh),
                                                           surfaces[material],
                                                           own.first,
                                                           {own.first},
                                                           {own.second}});
            read_assimp_skin(part, mesh, source, paired);
            // A model has its colours in its vertices or in its material, and not in both.
            if (!is_collada(scene.path) && !part.mesh.colors.empty()) {
                part.surface.color = Vec4::Ones();
            } else {
                part.mesh.colors.clear();
            }
        }
    }
    return parts;
}

Scene read_mesh_scene(Bytes&& bytes, const Path& path) {
    Assimp::Importer importer;
    const aiScene& source = read_with_assimp(importer, bytes, path);
    std::map<const aiNode*, int> numbers{{nullptr, no_node}};
    std::vector<Node> nodes;
    for (const aiNode* node : assimp_nodes(*source.mRootNode)) {
        numbers[node] = static_cast<int>(nodes.size());
        nodes.push_back(
            {.name = nodes.empty() ? to_text(path.stem()) : to_utf8(node->mName.C_Str()),
             .parent = numbers.at(node->mParent),
             .has_mesh = node->mNumMeshes > 0});
    }
    return {
        .path = path, .format = "a mesh", .rig = make_rig(std::move(nodes)), .states_unit = false};
}

} // namespace trailbake
