#include "trailbake/bake/kinds.h"

namespace trailbake {
namespace {

/// Multiplies every length, and turns Y over. Points are converted as they are read.
void rescale(Job& job, double factor) {
    RopeOptions& rope = job.rope;
    HangOptions& hang = rope.hang;
    const auto flip = [&](Vec3* vector) {
        if (vector != nullptr) {
            *vector = vector->cwiseProduct(Vec3(factor, -factor, factor));
        }
    };
    for (double* length : {&rope.width, &rope.noise.amplitude, &job.smooth.tolerance}) {
        *length *= factor;
    }
    for (std::optional<double>* length :
         {&rope.tile_length, &rope.link_spacing, &rope.noise.spacing, &job.smooth.segment_length,
          &job.playback.max_error}) {
        *length = *length ? std::optional(**length * factor) : std::nullopt;
    }
    hang.ground = hang.ground ? std::optional(-*hang.ground * factor) : std::nullopt;
    auto* curve = std::get_if<TimeCurve<double>>(&hang.length);
    for (double& length : curve != nullptr ? std::span(curve->values)
                                           : std::span(&std::get<double>(hang.length), 1)) {
        length *= factor;
    }
    for (Vec3* vector : {&hang.from_offset, &hang.to_offset, &hang.gravity, &hang.wind,
                         hang.direction ? &*hang.direction : nullptr,
                         hang.from ? std::get_if<Vec3>(&*hang.from) : nullptr,
                         hang.to ? std::get_if<Vec3>(&*hang.to) : nullptr}) {
        flip(vector);
    }
    for (std::vector<Collider>* colliders : {&hang.spheres, &hang.capsules}) {
        for (Collider& collider : *colliders) {
            collider.radius *= factor;
            for (Place& end : collider.ends.front()) {
                flip(std::get_if<Vec3>(&end));
            }
        }
    }
}

void convert_figures(Json& json, const std::string& key) {
    static const std::set<std::string> lengths{"length", "rest_length", "tile_length", "distances",
                                               "distance"};
    static const std::set<std::string> points{"centre_line", "left_edge", "right_edge", "min",
                                              "max"};
    if (json.is_number() && lengths.contains(key)) {
        json = json.get<double>() * pixels_in_metre;
    } else if (json.is_array() && points.contains(key) && json[0].is_number()) {
        json = to_json(Vec3(to_pixels() * Vec3(json[0], json[1], json[2])));
    } else if (json.is_structured() && key != "options") {
        for (const auto& item : json.items()) {
            convert_figures(item.value(), json.is_array() ? key : item.key());
        }
    }
}

} // namespace

void finish_pixels(Job& job, const Given& given) {
    given.only_if(!given.has("input"), {"units"}, "on a rope with a character, which is in metres");
    given.only_if(false, {"plane", "facing"}, "with --units px, which lies in the screen");
    RopeOptions& rope = job.rope;
    if (given.has("width") && rope.width < 0.5) {
        fail("--width: {:g} is under half a pixel. With --units px, give pixels and no suffix",
             rope.width);
    }
    rescale(job, 1 / pixels_in_metre);
    rope.width = given.has("width") ? rope.width : RopeOptions().width;
    rope.hang.gravity = given.has("gravity") ? rope.hang.gravity : HangOptions().gravity;
    job.smooth.tolerance = given.has("tolerance") ? job.smooth.tolerance : 0.25 / pixels_in_metre;
    rope.plane = RopePlane::xy;
    rope.unlit = true;
}

Job as_typed(Job job) {
    if (job.rope.in_pixels) {
        const bool has_own_gravity = job.rope.hang.gravity != HangOptions().gravity;
        rescale(job, pixels_in_metre);
        job.rope.hang.gravity = has_own_gravity ? job.rope.hang.gravity : HangOptions().gravity;
    }
    return job;
}

void convert_to_pixels(EffectFile& file) {
    file.baked.mesh = transformed(to_pixels(), std::move(file.baked.mesh));
    for (MorphTarget& target : file.baked.targets) {
        target.positions = transformed(to_pixels(), target.positions);
    }
    convert_figures(file.metadata, "");
    std::swap(file.metadata["bounds"]["min"][1], file.metadata["bounds"]["max"][1]);
}

} // namespace trailbake
