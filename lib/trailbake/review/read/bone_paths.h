#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/math.h"

#include <map>
#include <vector>

namespace trailbake {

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
