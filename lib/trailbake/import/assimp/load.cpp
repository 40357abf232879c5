#include "trailbake/import/assimp/load.h"

#include "trailbake/core/error.h"
#include "trailbake/import/encoding.h"

#include <assimp/Importer.hpp>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <span>

namespace trailbake {
namespace {

Vec4 key_numbers(const aiVector3D& vector) {
    return {vector.x, vector.y, vector.z, 0};
}

Vec4 key_numbers(const aiQuaternion& turn) {
    return {turn.x, turn.y, turn.z, turn.w};
}

template <class Key>
Channel assimp_channel(const Key* keys, unsigned count, double seconds_per_tick) {
    Channel channel;
    channel.times.reserve(count);
    channel.values.reserve(count);
    for (const Key& key : std::span(keys, count)) {
        channel.times.push_back(key.mTime * seconds_per_tick);
        channel.values.push_back(key_numbers(key.mValue));
    }
    return channel;
}

} // namespace

std::shared_ptr<const aiScene> load_with_assimp(std::string_view bytes, const char* extension) {
    const auto importer = std::make_shared<Assimp::Importer>();
    importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
    importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
    const aiScene* scene = importer->ReadFileFromMemory(bytes.data(), bytes.size(), 0, extension);
    if (scene == nullptr || scene->mRootNode == nullptr) {
        const std::string problem = as_utf8(importer->GetErrorString());
        if (problem.find("Draco mesh compression not supported") != std::string::npos) {
            fail("this Assimp was built without Draco, so the mesh cannot be measured. Give "
                 "--bone, --base and --tip");
        }
        fail("Assimp cannot read it: {}. Export the file again", problem);
    }
    return {importer, scene};
}

Track assimp_track(const aiNodeAnim& keys, double seconds_per_tick) {
    return keyed_track({},
                       assimp_channel(keys.mPositionKeys, keys.mNumPositionKeys, seconds_per_tick),
                       assimp_channel(keys.mRotationKeys, keys.mNumRotationKeys, seconds_per_tick),
                       assimp_channel(keys.mScalingKeys, keys.mNumScalingKeys, seconds_per_tick));
}

Transform assimp_rest(const aiNode& node) {
    const aiMatrix4x4& rows = node.mTransformation;
    Affine matrix;
    matrix.matrix() << rows.a1, rows.a2, rows.a3, rows.a4, rows.b1, rows.b2, rows.b3, rows.b4,
        rows.c1, rows.c2, rows.c3, rows.c4;
    return to_transform(matrix);
}

std::vector<const aiNode*> assimp_nodes(const aiNode& node) {
    std::vector<const aiNode*> nodes{&node};
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        const aiNode& parent = *nodes[index];
        nodes.insert(nodes.end(), parent.mChildren, parent.mChildren + parent.mNumChildren);
    }
    return nodes;
}

} // namespace trailbake
