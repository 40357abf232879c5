// The HTML preview: the scripts in page/, with the file as a GLB and where to look in each clip.

#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/playback/keys.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"
#include "trailbake/write/gltf/effect.h"

namespace trailbake {

/// page.html with its script bundled in, or nothing in a build that has no HTML preview.
/// page.cmake generates the definition.
std::string page_template();

namespace {

/// The same pose for nodes that all take their parent's whole matrix, as glTF's do.
std::vector<Transform> as_plain_locals(const Skeleton& skeleton, std::vector<Transform> locals) {
    const std::vector<Affine> world = to_world_pose(skeleton, locals);
    for (std::size_t slot = 0; slot < locals.size(); ++slot) {
        const int parent = skeleton.parents[slot];
        if (parent != no_node && skeleton.inherits[slot] != Inherit::matrix &&
            world[parent].linear().determinant() != 0) {
            locals[slot] = to_transform(world[parent].inverse() * world[slot]);
        }
    }
    return locals;
}

/// Node i of the rig becomes node i of the document. One more, their root, holds the unit and axes.
void add_rig_nodes(GltfDocument& document, const Rig& rig, const Skeleton& skeleton) {
    std::vector<Transform> locals = as_plain_locals(skeleton, mapped(rig.nodes, &Node::rest));
    locals.push_back(to_transform(rig.to_world));
    for (const Transform& local : locals) {
        GltfJson node = GltfJson::object();
        set_transform(node, local);
        add_object(document, "nodes", std::move(node));
    }
    for (std::size_t node = 0; node < rig.nodes.size(); ++node) {
        const int parent = rig.nodes[node].parent;
        document.json["nodes"][parent == no_node ? rig.nodes.size() : parent]["children"].push_back(
            node);
    }
    document.json["scenes"][0]["nodes"].push_back(rig.nodes.size());
}

Material material_of(const Surface& surface) {
    return {surface.lit,
            surface.alpha_mode,
            surface.double_sided,
            surface.color,
            surface.texture ? encode_picture(*surface.texture) : Bytes(),
            surface.wraps[0] == Wrap::repeat,
            surface.glow};
}

/// Every part gets a skin, since its one inverse bind matrix can place a rigid mesh too. Returns
/// its node.
std::size_t add_skinned_part(GltfDocument& document, const Primitive& part) {
    const std::size_t material = add_material(document, material_of(part.surface), part.name);
    if (part.effect && !part.mesh.births.empty()) {
        // A player draws it, and takes no skin.
        const std::size_t index =
            add_object(document, "nodes",
                       {{"name", part.name},
                        {"mesh", add_mesh(document, part.mesh, part.name, material)},
                        {"extras", {{extras_key, part.name}}}});
        document.json["nodes"][part.node]["children"].push_back(index);
        return index;
    }
    Mesh mesh = part.mesh;
    mesh.influences = part.influences.empty() ? std::vector<Influence>(mesh.positions.size())
                                              : part.influences.front();
    for (Influence& influence : mesh.influences) {
        influence.weights /= influence.weights.sum();
    }
    std::vector<MorphTarget> targets;
    for (std::size_t target = 0; part.effect && target < part.position_targets.size(); ++target) {
        targets.push_back({part.position_targets[target]});
    }
    Floats binds;
    for (const Affine& bind : part.inverse_binds) {
        append_floats(binds, Eigen::Projective3d(bind).matrix());
    }
    GltfJson skin{{"joints", part.joints},
                  {"inverseBindMatrices", add_floats(document, binds, 16)}};
    GltfJson node{{"name", part.name},
                  {"mesh", add_mesh(document, mesh, part.name, material, targets)}};
    node["skin"] = add_object(document, "skins", std::move(skin));
    if (part.effect) {
        node["extras"][extras_key] = part.name;
    }
    const std::size_t index = add_object(document, "nodes", std::move(node));
    document.json["scenes"][0]["nodes"].push_back(index);
    return index;
}

void add_weight_keys(GltfDocument& document, const MorphTrack& track, std::size_t targets,
                     std::size_t node) {
    Floats times;
    Floats weights(track.times.size() * targets);
    for (const double time : track.times) {
        for (const auto& [target, weight] : weights_at(track, time)) {
            weights[times.size() * targets + target] += narrow(weight);
        }
        times.push_back(narrow(time));
    }
    const std::size_t input = add_floats(document, times, 1);
    add_channels(document.json["animations"].back(), input, add_floats(document, weights, 1),
                 {&node, 1}, "weights");
}

void add_sampled_clip(GltfDocument& document, const Rig& rig, const Skeleton& skeleton,
                      const Clip& clip) {
    check_clip_length(clip);
    const std::vector<Track> tracks = tracks_of(rig, clip, skeleton);
    std::vector<JointKeys> keys(tracks.size());
    std::vector<double> times = time_grid({0, clip.duration}, clip.frame_rate);
    for (const Track& track : tracks) {
        append(times, times_within(track.corners, {0, clip.duration}));
    }
    sort_times(times);
    for (const double time : times) {
        const auto locals = as_plain_locals(
            skeleton, mapped(tracks, [&](const Track& track) { return track.at(time); }));
        for (std::size_t node = 0; node < keys.size(); ++node) {
            keys[node].push_back({time, locals[node]});
        }
    }
    Animation animation{clip.name, clip.duration};
    for (const JointKeys& node : keys) {
        add_track(animation, without_holds(node));
    }
    const std::size_t index = add_object(document, "animations", {{"name", clip.name}});
    const std::vector<std::size_t> nodes(skeleton.nodes.begin(), skeleton.nodes.end());
    add_joint_channels(document, document.json["animations"][index], animation, nodes);
}

/// A GLB of the file's nodes, parts and clips, with four joints for each vertex. Only effects keep
/// their morph targets.
Bytes rebuilt_glb(const PlayedFile& file) {
    const Rig& rig = file.scene.rig;
    const Skeleton skeleton = make_skeleton(rig, every_node(rig));
    GltfDocument document;
    document.json["asset"]["version"] = "2.0";
    document.json["scene"] = 0;
    add_rig_nodes(document, rig, skeleton);
    const auto nodes =
        mapped(file.parts, [&](const Primitive& part) { return add_skinned_part(document, part); });
    for (std::size_t clip = 0; clip < file.scene.clips.size(); ++clip) {
        add_sampled_clip(document, rig, skeleton, file.scene.clips[clip]);
        for (std::size_t index = 0; index < nodes.size(); ++index) {
            if (const Primitive& part = file.parts[index];
                part.effect && file.morphs[clip].contains(part.node)) {
                add_weight_keys(document, file.morphs[clip].at(part.node),
                                part.position_targets.size(), nodes[index]);
            }
        }
    }
    return serialise(std::move(document), true);
}

void unpack_meshopt_views(GltfDocument& document, const GltfFile& file) {
    for (std::size_t index = 0; index < file.views.size(); ++index) {
        if (meshopt_extension(file.json.at("bufferViews").at(index)) != nullptr) {
            const std::size_t added = add_view(document, view_bytes(file, index));
            GltfJson& views = document.json["bufferViews"];
            views[index].erase("extensions");
            views[index].update(GltfJson(views[added]));
        }
    }
}

/// The page has no decoder for Draco meshes or for compressed textures.
void drop_compressed(GltfJson& json) {
    json.erase("extensionsRequired");
    auto used = json.value("extensionsUsed", std::vector<std::string>());
    std::erase(used, draco_extension);
    json["extensionsUsed"] = used;
    for (GltfJson& mesh : json["meshes"]) {
        auto& primitives = mesh.at("primitives").get_ref<GltfJson::array_t&>();
        std::erase_if(primitives, is_draco);
        for (GltfJson& primitive : primitives) {
            primitive.erase("extensions");
        }
    }
}

/// The file as one GLB that three.js loads with no decoder and no side file. Its animations keep
/// their order.
Bytes standalone_glb(const PlayedFile& file) {
    // A part that the document does not have, as a skeleton is.
    const auto is_added = [&](const Primitive& part) {
        return !part.effect && !part.influences.empty() &&
               !file.scene.rig.nodes[part.node].has_mesh;
    };
    if (!file.scene.gltf || std::ranges::any_of(file.parts, is_added) || !file.reveals.empty()) {
        return rebuilt_glb(file);
    }
    return reading_gltf([&] {
        GltfDocument document = copy_character(*file.scene.gltf);
        unpack_meshopt_views(document, *file.scene.gltf);
        drop_compressed(document.json);
        return serialise(std::move(document), true);
    });
}

Box drawn_box(const Moment& moment) {
    Box box;
    for (const PosedPart& posed : moment) {
        for_drawn_triangles(posed, [&](const auto& corners) {
            box.extend(posed.positions[corners[0]]).extend(posed.positions[corners[1]]);
        });
    }
    return box;
}

/// A `Frame` of page/data.js.
Json frame_json(const Box& box) {
    return {{"centre", to_json(box.isEmpty() ? Vec3::Zero() : Vec3(box.center()))},
            {"radius", box.isEmpty() ? 1 : box.diagonal().norm() / 2}};
}

/// A `Shot` of page/data.js: a clip, with where to look while it plays.
Json page_shot(const PlayedFile& file, ClipIndex clip, const PreviewOptions& options) {
    constexpr std::size_t framed_moments = 9;
    const Poser poser = make_poser(file, clip);
    const std::vector<double> times = telling_times(poser, framed_moments);
    const std::vector<Moment> moments = pose_moments(poser, times);
    const std::vector<Box> boxes = mapped(moments, drawn_box);
    Box whole;
    for (const Box& box : boxes) {
        whole.extend(box);
    }
    const auto largest = std::ranges::max_element(
        boxes, {}, [](const Box& box) { return box.isEmpty() ? -1 : box.diagonal().norm(); });
    Json shot{{"name", poser.name},
              {"animation", clip ? Json(*clip) : Json()},
              {"duration", poser.duration},
              {"time", options.times.empty() ? times[times.size() / 2] : options.times.front()},
              {"view", to_json(options.view ? *options.view : choose_view(moments))},
              {"whole", frame_json(whole)},
              {"near", frame_json(*largest)},
              {"nearTime", largest->isEmpty() ? 0 : times[largest - boxes.begin()]},
              {"effects", Json::array()}};
    for (const BakedClip& baked : baked_clips(*file.metadata)) {
        if (!clip || baked.name == poser.name || baked.name.empty()) {
            shot["effects"].push_back(
                {{"name", baked.effect->value("name", Json(""))},
                 {"part", baked.part},
                 {"counts", baked.effect->value("counts", Json::object())},
                 {"error", baked.figures->value(Json::json_pointer("/error/distance"), Json())},
                 {"windows", baked.figures->value("windows", Json::array())}});
        }
    }
    return shot;
}

} // namespace

Bytes preview_page(const PlayedFile& file, const PreviewOptions& options,
                   const std::vector<std::string>& hidden, const std::vector<std::string>& notes) {
    Bytes page = page_template();
    if (page.empty()) {
        fail("the HTML preview is off in this build. Write a .png, or build again with Node.js and "
             "npm installed and -DTRAILBAKE_HTML_PREVIEW=ON");
    }
    if (options.size) {
        fail("--size has no effect on a page, which fills its window. Leave it out");
    }
    if (options.times.size() > 1) {
        fail("--at has {} times, and a page starts at one. Give one", options.times.size());
    }
    // The baked clips, and then the rest of a character's, where the effect should be gone.
    std::vector<std::size_t> clips = clips_to_show(file, options);
    for (std::size_t clip = 0; options.clips.empty() && clip < file.scene.clips.size(); ++clip) {
        if (!contains(clips, clip)) {
            clips.push_back(clip);
        }
    }
    const auto shots = mapped_in_parallel(
        or_at_rest(clips), [&](ClipIndex clip) { return page_shot(file, clip, options); });
    const Json data{{"title", to_text(file.scene.path.filename())},
                    {"shots", shots},
                    {"paused", !options.times.empty()},
                    {"wireframe", options.wireframe},
                    {"speed", options.speed.value_or(1)},
                    {"background", options.background ? to_json(*options.background) : Json()},
                    {"hidden", hidden},
                    {"plays", !file.reveals.empty()},
                    {"notes", notes},
                    {"metadata", format_json(*file.metadata)},
                    {"glb", to_base64(standalone_glb(file))}};
    std::string text = format_json_line(data);
    replace_all(text, "<", "\\u003c"); // So that no name from a file can end the script element.
    constexpr std::string_view mark = "@DATA@";
    return page.replace(page.find(mark), mark.size(), text);
}

} // namespace trailbake
