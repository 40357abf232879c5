#include "support/gltf_views.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/import/gltf/file.h"

#include <meshoptimizer.h>

namespace trailbake::test {
namespace {

/// Replaces the data of an accessor with two compressed elements, as gltfpack does.
void compress(Json& document, std::size_t accessor, const void* elements, std::size_t stride,
              const char* filter) {
    meshopt_encodeVertexVersion(0); // The one that the extension allows.
    std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(2, stride));
    packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), elements, 2, stride));
    const std::size_t view = add_view(document, packed);
    Json extension = document["bufferViews"][view];
    extension.update(
        Json{{"byteStride", stride}, {"count", 2}, {"mode", "ATTRIBUTES"}, {"filter", filter}});
    document["bufferViews"][view] = {{"buffer", document["buffers"].size()},
                                     {"byteLength", 2 * stride},
                                     {"extensions", {{"EXT_meshopt_compression", extension}}}};
    document["buffers"].push_back({{"byteLength", 2 * stride}});
    document["accessors"][accessor]["bufferView"] = view;
    document["extensionsRequired"] = {"EXT_meshopt_compression"};
}

/// In one second the hand moves 3 along X and turns 90 degrees about Z.
Json compressed_swing() {
    Json document = make_gltf(R"([{"name": "hand"}])",
                              {{"a",
                                {{0, "translation", {0, 9}, {9, 9, 9, 9, 9, 9}},
                                 {0, "rotation", {0, 1}, turns(Vec3::UnitX(), {0, 0})}}}});
    const std::array<float, 2> times{0, 1};
    compress(document, 0, times.data(), 4, "NONE");
    // An 8-bit exponent over a 24-bit mantissa: 12 * 2^-2.
    const std::array<std::uint32_t, 6> places{0, 0, 0, 0xFE00000C, 0, 0};
    compress(document, 1, places.data(), 12, "EXPONENTIAL");
    const std::array<float, 8> rotations{0, 0, 0, 1, 0, 0, std::sqrt(0.5F), std::sqrt(0.5F)};
    std::array<std::int16_t, 8> filtered{};
    meshopt_encodeFilterQuat(filtered.data(), 2, 8, 16, rotations.data());
    compress(document, 3, filtered.data(), 8, "QUATERNION");
    document["accessors"][3].update(Json{{"componentType", 5122}, {"normalized", true}});
    return document;
}

} // namespace

TEST_CASE("Meshopt keys are decoded through their filters", "[import]") {
    const Scene scene = read_gltf(compressed_swing());
    const Vec3 expected = Vec3(1.5, 0, 0) + Vec3(1, 1, 0).normalized();
    CHECK(distance(bone_point(scene, scene.clips[0], "hand", 0.5, Vec3::UnitX()), expected) < 1e-4);
}

TEST_CASE("KHR meshopt streams and colours decode to their fallbacks", "[import]") {
    const Bytes bytes = read_file(testdata("cases/khr_meshopt_version_1.gltf"));
    const GltfFile file = read_gltf_file(bytes, {});
    REQUIRE(file.views.size() == 3);
    Bytes decoded;
    for (std::size_t view = 0; view < file.views.size(); ++view) {
        decoded += view_bytes(file, view);
    }
    CHECK((decoded == file.buffers[0]));

    for (const int length : {1, 24, 100, 900}) {
        Json cut = Json::parse(bytes);
        cut["bufferViews"][0]["extensions"]["KHR_meshopt_compression"]["byteLength"] = length;
        CHECK_ERROR(read_gltf_file(cut.dump(), {}), "damaged");
    }
}

TEST_CASE("Damaged meshopt data is an error", "[import]") {
    const auto with = [](const char* key, const Json& value) {
        Json document = compressed_swing();
        document["bufferViews"].back()["extensions"]["EXT_meshopt_compression"][key] = value;
        return read_gltf(document);
    };
    CHECK_ERROR(with("byteLength", 9), "damaged");
    CHECK_ERROR(with("byteStride", 12), "do not fit");
    CHECK_ERROR(with("count", 4'000'000'000), "past the limit");
}

} // namespace trailbake::test
