#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

// Errors do not name the file.
PlayedFile play_gltf(Scene scene);
PlayedFile play_fbx(Scene scene);
PlayedFile read_played_json(std::string_view bytes, const Path& path);

// Quick looks at a file, which parse nothing.

/// Whether it is of a kind that we write. Recipes, reports and point lists are JSON or CSV too.
bool is_baked_file(const Path& path);

/// Whether a file has the start and end of its format, and names no other file: then its bytes say
/// all that it shows.
bool stands_alone(std::string_view bytes, const Path& path);

/// One row of what `sample` wrote.
struct BoneRow {
    double time = 0;
    Vec3 position = Vec3::Zero();
    Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
};

/// By clip and bone. Each path has a row, and is sorted by time.
using BonePaths = std::map<std::pair<std::string, std::string>, std::vector<BoneRow>>;

/// Whether a file looks like the CSV or JSON of `sample`. It is quick, and parses nothing.
bool holds_bone_paths(std::string_view bytes, const Path& path);

/// Errors name the file.
BonePaths read_bone_paths(std::string_view bytes, const Path& path);

} // namespace trailbake
