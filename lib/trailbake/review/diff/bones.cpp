// What `sample` wrote: each row of either file against the other's path at that time.

#include "trailbake/core/table.h"
#include "trailbake/core/text.h"
#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// One row of what `sample` wrote.
struct BoneRow {
    double time = 0;
    Vec3 position = Vec3::Zero();
    Eigen::Matrix4d matrix = Eigen::Matrix4d::Identity();
};

/// By clip and bone. Each path has a row, and is sorted by time.
using BonePaths = std::map<std::pair<std::string, std::string>, std::vector<BoneRow>>;

/// What follows "clip" in a header that starts with clip, bone and time; or none.
std::optional<char> samples_separator(std::string_view bytes) {
    std::string header = lower_case(without_byte_order_mark(bytes).substr(0, 32));
    std::erase(header, '"');
    for (const char separator : {',', ';', '\t'}) {
        if (header.starts_with(fmt::format("clip{0}bone{0}time", separator))) {
            return separator;
        }
    }
    return std::nullopt;
}

/// Without the apostrophe that keeps a spreadsheet from running it.
std::string unguarded_name(const std::string& cell) {
    return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
}

void add_csv_row(BonePaths& paths, CsvRow& row) {
    std::array<double, 20> numbers{};
    if (row.cells.size() != 2 + numbers.size()) {
        fail("line {} has {} cells, not {}. Sample the bones again", row.line, row.cells.size(),
             2 + numbers.size());
    }
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        std::string& cell = row.cells[2 + index];
        std::ranges::replace(cell, ',', '.');
        const std::optional<double> number = to_number(cell);
        if (!number) {
            fail("line {}: '{:.40}' is not a number. Sample the bones again", row.line, cell);
        }
        numbers[index] = *number;
    }
    // These files have no comments: the mark is the start of a clip's name.
    const std::string clip = row.comment ? '#' + row.cells[0] : unguarded_name(row.cells[0]);
    paths[{clip, unguarded_name(row.cells[1])}].push_back(
        {numbers[0], Vec3(&numbers[1]), Eigen::Matrix4d(&numbers[4])});
}

void add_json_rows(BonePaths& paths, const Json& json) {
    for (const Json& row : json.at("samples")) {
        paths[{row.at("clip").get<std::string>(), row.at("bone").get<std::string>()}].push_back(
            {row.at("time").get<double>(),
             Vec3(row.at("position").get<std::array<double, 3>>().data()),
             Eigen::Matrix4d(row.at("matrix").get<std::array<double, 16>>().data())});
    }
}

BonePaths read_bone_paths(std::string_view bytes, const Path& path) {
    return within(to_text(path), [&] {
        if (!holds_bone_paths(bytes, path)) {
            fail("this is not the CSV or JSON of 'sample'. Give two such files, or two effects");
        }
        BonePaths paths;
        if (extension_of(path) == ".csv") {
            const char separator = samples_separator(bytes).value_or(',');
            std::vector<CsvRow> rows = split_csv(without_byte_order_mark(bytes), separator);
            for (std::size_t index = 1; index < rows.size(); ++index) {
                add_csv_row(paths, rows[index]);
            }
        } else {
            reading_json("not what 'sample' writes", "Sample the bones again",
                         [&] { add_json_rows(paths, parse_json(bytes)); });
        }
        for (auto& item : paths) {
            std::ranges::stable_sort(item.second, {}, &BoneRow::time);
        }
        return paths;
    });
}

/// The furthest apart that two rows put the bone's origin, or a point 1 m along one of its axes.
double row_gap(const BoneRow& first, const BoneRow& second) {
    Vec4 gaps = (first.matrix - second.matrix).colwise().norm().transpose();
    // Axes of a rig in centimetres are 0.01 long.
    const double unit = std::max(first.matrix.leftCols<3>().colwise().norm().maxCoeff(),
                                 second.matrix.leftCols<3>().colwise().norm().maxCoeff());
    gaps.head<3>() /= unit > 0 ? unit : 1;
    return std::max(gaps.maxCoeff(), distance(first.position, second.position));
}

/// Metres. Between rows only the position is interpolated, so axes count only at shared times.
double gap_to_path(const BoneRow& row, const std::vector<BoneRow>& path) {
    const auto from = std::ranges::lower_bound(path, row.time, {}, &BoneRow::time);
    const auto to = std::ranges::upper_bound(path, row.time, {}, &BoneRow::time);
    if (from != to) { // Late in a long clip, both sides of a jump round to one time.
        return std::min(row_gap(row, *from), row_gap(row, to[-1]));
    }
    if (to == path.begin() || to == path.end()) {
        return 0; // The paths differ in their times.
    }
    const double fraction = (row.time - to[-1].time) / (to->time - to[-1].time);
    return distance(row.position, mix(to[-1].position, to->position, fraction));
}

} // namespace

bool holds_bone_paths(std::string_view bytes, const Path& path) {
    const auto has = [&](std::string_view key) { return bytes.find(key) != bytes.npos; };
    const std::string extension = extension_of(path);
    return extension == ".csv" ? samples_separator(bytes).has_value()
                               : extension == ".json" && has("\"samples\"") && has("\"matrix\"");
}

std::vector<Change> compare_bone_paths(const Both<Bytes>& bytes, const Both<Path>& names) {
    const Both<BonePaths> files{read_bone_paths(bytes[0], names[0]),
                                read_bone_paths(bytes[1], names[1])};
    std::vector<Change> found;
    for (const auto& [key, paths] : joined(files)) {
        const auto& [clip, bone] = key;
        if (paths[0].empty() || paths[1].empty()) {
            found.push_back({ChangeKind::missing, only_in("bone", !paths[0].empty()), clip, bone});
            continue;
        }
        Change& move = found.emplace_back(Change{.clip = clip, .part = bone, .distance = 0});
        for (std::size_t side = 0; side < 2; ++side) {
            for (const BoneRow& row : paths[side]) {
                if (const double gap = gap_to_path(row, paths[1 - side]); gap > *move.distance) {
                    move.distance = gap;
                    move.time = row.time;
                }
            }
        }
        const Vec2 first(paths[0].front().time, paths[0].back().time);
        const Vec2 second(paths[1].front().time, paths[1].back().time);
        if ((first - second).cwiseAbs().maxCoeff() > time_noise) {
            const std::string detail = fmt::format("times: {:g}:{:g} s -> {:g}:{:g} s", first[0],
                                                   first[1], second[0], second[1]);
            found.push_back({ChangeKind::timing, detail, clip, bone});
        }
    }
    return found;
}

} // namespace trailbake
