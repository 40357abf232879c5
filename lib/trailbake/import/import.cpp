#include "trailbake/import/import.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/record.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/import/retarget/retarget.h"
#include "trailbake/mesh/mesh.h"

namespace trailbake {
namespace {

/// One number cannot be right for files in different units. It goes to those that state no unit;
/// if all do, to the rig's file and those that state the same as it.
void apply_unit_scale(std::vector<Scene>& scenes, double metres_per_unit) {
    const bool all_state = std::ranges::all_of(scenes, &Scene::states_unit);
    const double stated = scenes.front().metres_per_unit;
    for (Scene& scene : scenes) {
        if (all_state ? scene.metres_per_unit == stated : !scene.states_unit) {
            set_unit(scene, metres_per_unit);
        }
    }
}

/// Notes a skeleton whose size suggests a wrong unit, which is off by 40 times or more.
void note_odd_size(const Scene& scene) {
    // Metres that characters span.
    constexpr double smallest = 0.05;
    constexpr double typical = 1.5;
    constexpr double largest = 20;
    constexpr std::size_t fewest_bones = 3;
    const std::vector<Affine> pose = rest_pose(scene.rig);
    // A top node may stand anywhere, as lights and cameras do.
    const std::vector<int> bones = filtered(every_node(scene.rig), [&](int node) {
        return !scene.rig.nodes[node].has_mesh && scene.rig.nodes[node].parent != no_node;
    });
    const Box box =
        bounds_of(mapped(bones, [&](int node) { return Vec3(pose[node].translation()); }));
    const double size = bones.size() < fewest_bones ? 0 : box.sizes().maxCoeff();
    if (size > largest || (size > 0 && size < smallest)) {
        const double factor = std::pow(10.0, std::round(std::log10(typical / size)));
        note("the skeleton spans {:.3g} m, so its unit may be wrong. --unit-scale {:g} would make "
             "that {:.3g} m",
             size, scene.metres_per_unit * factor, size * factor);
    }
}

/// In lower case, without the number that tells one such name from the next.
std::string name_stem(std::string_view name) {
    return lower_case(name.substr(0, name.find_last_not_of("0123456789#._ ") + 1));
}

/// Blender joins the object, the action and, once imported from FBX, the layer with "|". Its glTF
/// exporter adds "_object" as well.
std::string action_name(std::string_view name) {
    std::vector<std::string_view> parts = split(name, '|');
    const std::string last = name_stem(parts.back());
    constexpr std::array layers{"layer", "baselayer", "base layer", "baseanimation"};
    if (parts.size() > 2 && contains(layers, last)) {
        parts.pop_back();
    }
    std::string_view action = parts.back();
    const std::string object = fmt::format("_{}", parts.front());
    if (parts.size() > 1 && action.ends_with(object) && action != object) {
        action.remove_suffix(object.size());
    }
    return std::string(action);
}

/// Names the clips of a file that is read for its clips alone. A generic name gives way to the
/// file's stem, and the stem selects the others too.
void name_borrowed_clips(Scene& scene) {
    const std::string stem = to_text(scene.path.stem());
    const bool stem_is_free = !selects_any(stem, scene.clips);
    const auto by_stem = [&](const Clip& clip) { return selects_clip(stem, clip); };
    const bool stem_is_shared = std::ranges::count_if(scene.clips, by_stem) > 1;
    for (Clip& clip : scene.clips) {
        if (stem_is_free) {
            clip.aliases.push_back(stem);
        } else if (is_generic_clip_name(clip.name)) {
            clip.aliases.push_back(clip.name);
            clip.name = by_stem(clip) && !stem_is_shared ? stem : stem + "|" + clip.name;
        }
    }
}

/// A borrowed clip replaces an own one of the same name. Two that share a name are told apart by
/// the stems of their files.
void borrow_clips(Scene& scene, std::span<Scene> sources, const ImportOptions& options) {
    const std::vector<BonePairs> pairs = options.bone_map.empty()
                                             ? std::vector<BonePairs>(sources.size())
                                             : read_bone_map(options.bone_map, scene.rig, sources);
    const bool unit_is_given = options.unit_scale || options.clips_unit_scale;
    std::vector<Clip> clips;
    std::vector<std::string> stems;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        Scene& source = sources[index];
        if (options.clips_unit_scale) {
            set_unit(source, *options.clips_unit_scale);
        }
        name_borrowed_clips(source);
        append(clips, within(to_text(source.path), [&] {
                   return retarget_clips(scene, source, source.states_unit || !unit_is_given,
                                         pairs[index]);
               }));
        stems.resize(clips.size(), to_text(source.path.stem()));
    }

    std::map<std::string, int> uses;
    std::set<std::string> actions;
    for (const Clip& clip : clips) {
        ++uses[clip.name];
        actions.insert(action_name(clip.name));
    }
    std::erase_if(scene.clips,
                  [&](const Clip& own) { return actions.contains(action_name(own.name)); });
    for (std::size_t index = 0; index < clips.size(); ++index) {
        Clip& clip = scene.clips.emplace_back(std::move(clips[index]));
        if (uses[clip.name] > 1 && clip.name != stems[index]) {
            clip.aliases.push_back(clip.name);
            clip.name = stems[index] + "|" + clip.name;
        }
    }
    make_names_unique(scene.clips);
}

using namespace std::string_view_literals;

struct KnownFormat {
    SceneReader* read;
    std::string_view name;
    std::string_view extension;
};

/// VRM is GLB with extensions that leave the nodes alone.
constexpr std::array<KnownFormat, 7> known_formats{{{read_gltf_scene, "glTF", ".glb"},
                                                    {read_gltf_scene, "glTF", ".gltf"},
                                                    {read_gltf_scene, "glTF", ".vrm"},
                                                    {read_gltf_scene, "glTF", ".vrma"},
                                                    {read_fbx_scene, "FBX", ".fbx"},
                                                    {read_bvh_scene, "BVH", ".bvh"},
                                                    {read_collada_scene, "Collada", ".dae"}}};

/// The first 64 KiB, which is enough to pass the comments at the top of a text file.
std::string_view opening_text(std::string_view bytes) {
    return trim(without_byte_order_mark(bytes).substr(0, std::size_t{1} << 16U));
}

SceneReader* format_of_content(std::string_view bytes) {
    const std::string_view text = opening_text(bytes);
    const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
    if (bytes.starts_with("glTF") || text.starts_with('{')) {
        return read_gltf_scene;
    }
    if (text.starts_with('<')) {
        return has("<COLLADA") ? read_collada_scene : nullptr;
    }
    if (fbx::is_binary_fbx(bytes) || text.starts_with("; FBX") || has("FBXHeaderExtension:")) {
        return read_fbx_scene;
    }
    return text.starts_with("HIERARCHY") ? read_bvh_scene : nullptr;
}

/// What files that arrive under a model's name usually turn out to be, and what to do.
std::string_view describe_stranger(std::string_view bytes) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> signatures{
        {{"PK\3\4", "a ZIP archive. Unpack it first"},
         {"\x1F\x8B", "a gzip archive. Unpack it first"},
         {"\x89PNG", "a PNG image. Check the path"},
         {"\xFF\xD8\xFF", "a JPEG image. Check the path"},
         {"BLENDER", "a Blender file. Export it from Blender"},
         {"\xFF\xFE", "UTF-16 text. Save it as UTF-8"},
         {"\xFE\xFF", "UTF-16 text. Save it as UTF-8"},
         {"\0\0\0\0"sv, "zeros, as a copy that did not finish leaves. Copy it again"},
         {"<", "a web page or other XML, as a failed download leaves. Download it again"}}};
    for (const auto& signature : signatures) {
        if (opening_text(bytes).starts_with(signature.first)) {
            return signature.second;
        }
    }
    return "something else, or is cut short. Export or copy it again";
}

/// The reader for the format that a file's content shows. Throws, with the cause, if it is not one
/// that we read or not the one that the extension promises.
SceneReader* detect_format(std::string_view bytes, const Path& path) {
    const std::string extension = extension_of(path);
    SceneReader* const content = format_of_content(bytes);
    const auto named = std::ranges::find(known_formats, extension, &KnownFormat::extension);
    const auto found = std::ranges::find(known_formats, content, &KnownFormat::read);
    if (named != known_formats.end() && named->read == content) {
        return content;
    }
    if (content == nullptr && (extension == ".obj" || extension == ".ply" || extension == ".stl")) {
        return read_mesh_scene;
    }
    const bool only_json = content == read_gltf_scene && bytes.find("\"asset\"") == bytes.npos;
    if (found != known_formats.end() && !only_json) {
        fail("the content is {}, but the extension is '{}'. Rename the file to end in {}",
             found->name, extension, found->extension);
    }
    if (named == known_formats.end()) {
        fail("trailbake does not read '{}' files. Export it as .glb, .gltf, .fbx, .bvh or .dae",
             extension);
    }
    fail("this is not {}: it holds {}", named->name, describe_stranger(bytes));
}

} // namespace

void set_unit(Scene& scene, double metres_per_unit) {
    scene.rig.to_world.prescale(metres_per_unit / scene.metres_per_unit);
    scene.metres_per_unit = metres_per_unit;
}

double guess_frame_rate(const std::vector<double>& times) {
    constexpr double ntsc = 1000.0 / 1001;
    constexpr std::array rates{30.0, 24.0,  25.0,  60.0,      50.0,      48.0,     120.0,
                               90.0, 240.0, 100.0, 30 * ntsc, 24 * ntsc, 60 * ntsc};
    const auto lie_on = [&](double rate, double rounding) {
        return std::ranges::all_of(times, [&](double time) {
            constexpr double float_share = 2e-7;
            return std::abs(time - std::round(time * rate) / rate) <= rounding + float_share * time;
        });
    };
    // Times that were rounded to 10 ms all lie on 100 Hz, but leave frames of it out.
    const double frames = times.empty() ? 0 : (times.back() - times.front()) * 100;
    const bool skips_frames = frames > static_cast<double>(times.size());
    // Seconds: of a float, and of text with 4, 3 and 2 decimals.
    for (const double rounding : {1e-6, 5.1e-5, 5.1e-4, 5.01e-3}) {
        for (const double rate : rates) {
            const bool says_nothing = rounding * rate > 0.35 || (rate == 100 && skips_frames);
            if (!says_nothing && lie_on(rate, rounding)) {
                return rate;
            }
        }
    }
    return lie_on(100, 1e-6) ? 100 : rates.front();
}

bool is_generic_clip_name(std::string_view name) {
    constexpr std::array<std::string_view, 13> generic{
        "",           "action",       "anim",   "animation",  "animstack", "armatureaction",
        "clip",       "default take", "motion", "mixamo.com", "scene",     "take",
        "unreal take"};
    return contains(generic, name_stem(action_name(name)));
}

void add_clip_aliases(Scene& scene) {
    for (Clip& clip : scene.clips) {
        if (std::string action = action_name(clip.name); action != without_namespace(clip.name)) {
            clip.aliases.push_back(std::move(action));
        }
    }
    const std::string stem = to_text(scene.path.stem());
    const bool stem_is_free = !selects_any(stem, scene.clips);
    for (Clip& clip : scene.clips) {
        if (stem_is_free && is_generic_clip_name(clip.name)) {
            clip.aliases.push_back(stem);
        }
    }
}

Scene read_scene(Bytes bytes, const Path& path) {
    return within(to_text(path), [&] {
        const std::size_t size = bytes.size();
        Scene scene = detect_format(bytes, path)(std::move(bytes), path);
        scene.bytes = size + (scene.gltf ? scene.gltf->side_bytes : 0);
        add_clip_aliases(scene);
        scene.stored = scene.clips;
        return scene;
    });
}

Scene load_scene(const ImportOptions& options) {
    std::vector<Scene> scenes;
    scenes.push_back(read_scene(read_file(options.input), options.input));
    for (const Path& path : options.clips_from) {
        // A glob such as "*.fbx" takes in the rig's own file too.
        const auto same_file = [&](const Scene& scene) {
            std::error_code missing;
            return std::filesystem::equivalent(scene.path, path, missing);
        };
        if (std::ranges::none_of(scenes, same_file)) {
            scenes.push_back(read_scene(read_file(path), path));
        }
    }
    if (scenes.size() == 1 && (!options.bone_map.empty() || options.clips_unit_scale)) {
        fail("--{} has no effect without clips from another file. Add --clips-from",
             options.bone_map.empty() ? "clips-unit-scale" : "bone-map");
    }
    if (options.unit_scale) {
        apply_unit_scale(scenes, *options.unit_scale);
    } else {
        note_odd_size(scenes.front());
    }
    apply_unity_metas(scenes, options.meta);
    borrow_clips(scenes.front(), std::span(scenes).subspan(1), options);
    for (const Path& path : options.events) {
        add_event_file(scenes.front().clips, path);
    }
    return std::move(scenes.front());
}

} // namespace trailbake
