#include "support/trails.h"
#include "trailbake/core/image.h"
#include "trailbake/import/gltf/file.h"

#include <assimp/Importer.hpp>
#include <assimp/scene.h>

namespace trailbake::test {
namespace {

const std::string hero_sword = "--bone weapon.r --base 0,0.15,0 --tip 0,1.1,0 --embed ";

Result embed_again(const Result& earlier, const std::string& flags) {
    const Scratch scratch;
    return bake_one(Kind::trail, scratch.write("again.glb", earlier.output.bytes), flags);
}

/// Whether all of `source` is in `copy`, which may have more items and members.
bool survives(const GltfJson& source, const GltfJson& copy) {
    if (!source.is_structured()) {
        return source == copy;
    }
    std::size_t index = 0;
    for (auto item = source.begin(); item != source.end(); ++item, ++index) {
        if (!survives(*item, source.is_array() ? copy.at(index) : copy.at(item.key()))) {
            return false;
        }
    }
    return true;
}

void show_first_image(Json& rig) {
    rig["textures"][0]["source"] = 0;
    rig["materials"][0]["emissiveTexture"]["index"] = 0;
}

} // namespace

TEST_CASE("An embedded trail is on the blade, in its own clip only", "[write]") {
    const Scene hero = load_scene({testdata("hero.glb")});
    for (const std::string form : {"skinned", "morph"}) {
        INFO(form);
        const Result result =
            bake_one(Kind::trail, testdata("hero.glb"),
                     fmt::format("{}--clip Slash --playback {}", hero_sword, form));
        const EdgeErrors errors = edge_errors(
            result, point_path(hero, "Slash", "weapon.r", {0, 1.1, 0}), {0, 0.9}, "Slash");
        CHECK(errors.head < 1e-4);
        CHECK(errors.worst < 0.03);
        CHECK(visible_area_at(result, 1, "Slash") == 0);
        CHECK(visible_area_at(result, 0.45, "Spin") == 0);
        for (std::size_t clip = 0; clip < hero.clips.size(); ++clip) {
            CHECK(result.file.scene.clips.at(clip).duration == hero.clips[clip].duration);
        }
        CHECK(survives(hero.gltf->json.at("animations"),
                       result.file.scene.gltf->json.at("animations")));
        CHECK(result.file.scene.gltf->buffers[0].starts_with(hero.gltf->buffers[0]));
    }
}

TEST_CASE("Embedding keeps unknown extensions, and takes in the files beside the source",
          "[write]") {
    const Scratch scratch;
    Json rig = sliding_rig(1);
    const Bytes picture = encode_png(blank_image(2, 2));
    scratch.write("maps/a b.png", picture);
    scratch.write("extra.bin", "1234");
    rig["buffers"].push_back({{"uri", "extra.bin"}, {"byteLength", 4}});
    rig["bufferViews"].push_back({{"buffer", 1}, {"byteLength", 4}});
    rig["images"] = {{{"uri", "maps/a%20b.png"}}};
    show_first_image(rig);
    rig["extensionsUsed"] = {"ACME_notes"};
    rig["accessors"][0]["extensions"]["ACME_notes"] = {{"precise", 0.1234567890123},
                                                       {"bufferView", 2}};
    rig["asset"]["extras"] = {{"author", "studio"}};
    const Result result = bake_one(Kind::trail, scratch.write("rig.gltf", rig.dump()),
                                   "--bone hand --height 1 --embed");

    const GltfFile& copy = *result.file.scene.gltf;
    for (const char* table : {"accessors", "nodes", "animations", "asset", "extensionsUsed"}) {
        CHECK(survives(GltfJson(rig[table]), copy.json.at(table)));
    }
    CHECK(view_bytes(copy, 2) == "1234");
    CHECK(view_bytes(copy, copy.json["images"][0]["bufferView"]) == picture);
}

TEST_CASE("A file that a texture's URI names is not copied unless it is an image", "[write]") {
    const Scratch scratch;
    Json rig = sliding_rig(1);
    scratch.write("notes.txt", "private words");
    rig["images"] = {{{"uri", "notes.txt"}}};
    show_first_image(rig);
    const Output output = bake(make_request(Kind::trail, scratch.write("rig.gltf", rig.dump()),
                                            "--bone hand --height 1 --embed"))
                              .at(0);
    CHECK(!mentions(output.bytes, "private words"));
    CHECK(mentions(output.notes.at(0), "notes.txt"));
}

TEST_CASE("Embedding again replaces the trail of that name, and keeps the other", "[write]") {
    const Path hero = testdata("hero.glb");
    const Result first = bake_one(Kind::trail, hero, hero_sword + "--clip Slash");
    const Result direct = bake_one(Kind::trail, hero, hero_sword + "--clip Spin");
    CHECK(embed_again(first, hero_sword + "--clip Spin").output.bytes == direct.output.bytes);

    const Result both =
        embed_again(first, "--clip Run --bone foot.l --width 0.1 --embed --name foot");
    const Result replaced = embed_again(both, hero_sword + "--clip Spin");
    CHECK(replaced.metadata().at("effects").size() == 2);
    CHECK(replaced.file.parts.size() == both.file.parts.size());
    CHECK(replaced.at(0.3, "Run", "foot") == both.at(0.3, "Run", "foot"));
    CHECK(visible_area_at(replaced, 0.3, "Run", "foot") > 0.02);
    CHECK(visible_area_at(replaced, 0.45, "Slash", "trail") == 0);
    CHECK(visible_area_at(replaced, 0.45, "Spin", "trail") > 1);
}

TEST_CASE("A retimed clip is embedded as a new one, with the trail on its blade", "[write]") {
    const std::string flags = hero_sword + "--clip Slash --time-scale 0.5";
    CHECK(bake_one(Kind::trail, testdata("hero.glb"), flags).file.scene.clips.back().name ==
          "Slash_edited");
    CHECK_ERROR(bake_one(Kind::trail, testdata("hero.glb"), flags + " --clip-name Run"),
                "is taken");
    const Result result = bake_one(Kind::trail, testdata("hero.glb"), flags + " --clip-name Slow");
    const auto source = point_path(result.file.scene, "Slash", "weapon.r", {0, 1.1, 0});
    const auto slow = point_path(result.file.scene, "Slow", "weapon.r", {0, 1.1, 0});
    CHECK(distance(slow(0.91), source(0.455)) < 1e-3);
    CHECK(edge_errors(result, slow, {0, 1.9}, "Slow").head < 1e-4);
    CHECK(embed_again(result, flags + " --clip-name Slow").output.bytes == result.output.bytes);
}

TEST_CASE("A second effect can share a new clip, but cannot change its motion", "[write]") {
    const std::string blend = "--clip Walk --blend Run --weight ";
    const Result first = bake_one(Kind::trail, testdata("hero.glb"), hero_sword + blend + "0.5");
    const std::string foot = "--bone foot.l --width 0.1 --embed --name foot " + blend;
    CHECK(embed_again(first, foot + "0.5").at(0.4, "Walk+Run", "trail") ==
          first.at(0.4, "Walk+Run"));
    CHECK_ERROR(embed_again(first, foot + "0.9"), "holds a different motion");
    CHECK(embed_again(first, hero_sword + blend + "1").file.scene.clips.back().duration < 0.61);
}

TEST_CASE("An embedded trail hides with a weapon that is scaled away", "[write]") {
    const Json rig = hand_rig({{1, "translation", {0, 1}, {0, 0, 0, 2, 0, 0}},
                               {1, "scale", {0.4, 0.5}, {1, 1, 1, 0, 0, 0}}});
    const Result result = bake_trail_of(rig, "--bone hand --height 1 --embed");
    CHECK(std::abs(visible_box(result, 0.35).min().x() - 0.2) < 5e-3);
    CHECK(visible_area_at(result, 0.45) == 0);
    CHECK(result.metadata().at("effects").at("trail").at("error").at("distance") < 0.02);
}

TEST_CASE("Embedding an FBX character into glTF says what to do", "[write]") {
    CHECK_ERROR(bake_one(Kind::trail, testdata("hero.fbx"), hero_sword + "--clip Slash"),
                "an FBX one to .fbx");
}

TEST_CASE("Assimp loads each form", "[write]") {
    for (const std::string flags :
         {"--output a.gltf", "--playback static", "--playback morph", "--embed"}) {
        INFO(flags);
        const Result result = bake_trail_of(turning_rig(180, 1), "--bone hand --height 1 " + flags);
        const Scratch scratch;
        Assimp::Importer importer;
        const aiScene* scene = importer.ReadFile(
            to_text(scratch.write(to_text(result.output.path), result.output.bytes)), 0);
        REQUIRE(scene != nullptr);
        REQUIRE(scene->mNumMeshes == 1);
        const std::size_t bounds_triangles = result.file.scene.clips.empty() ? 0 : 1;
        CHECK(scene->mMeshes[0]->mNumFaces ==
              result.effect().mesh.indices.size() / 3 + bounds_triangles);
        CHECK(scene->mNumAnimations == result.file.scene.clips.size());
    }
}

} // namespace trailbake::test
