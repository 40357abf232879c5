#include "trailbake/core/table.h"
#include "trailbake/core/text.h"
#include "trailbake/review/read/readers.h"

namespace trailbake {
namespace {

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

BonePaths csv_bone_paths(std::string_view bytes) {
    std::vector<CsvRow> rows =
        split_csv(without_byte_order_mark(bytes), samples_separator(bytes).value_or(','));
    BonePaths paths;
    for (std::size_t index = 1; index < rows.size(); ++index) {
        add_csv_row(paths, rows[index]);
    }
    return paths;
}

BonePaths json_bone_paths(std::string_view bytes) {
    const Json json = parse_json(bytes);
    BonePaths paths;
    reading_json("not what 'sample' writes", "Sample the bones again", [&] {
        for (const Json& row : json.at("samples")) {
            paths[{row.at("clip").get<std::string>(), row.at("bone").get<std::string>()}].push_back(
                {row.at("time").get<double>(),
                 Vec3(row.at("position").get<std::array<double, 3>>().data()),
                 Eigen::Matrix4d(row.at("matrix").get<std::array<double, 16>>().data())});
        }
    });
    return paths;
}

} // namespace

bool holds_bone_paths(std::string_view bytes, const Path& path) {
    const auto has = [&](std::string_view key) { return bytes.find(key) != bytes.npos; };
    const std::string extension = extension_of(path);
    return extension == ".csv" ? samples_separator(bytes).has_value()
                               : extension == ".json" && has("\"samples\"") && has("\"matrix\"");
}

BonePaths read_bone_paths(std::string_view bytes, const Path& path) {
    return within(to_text(path), [&] {
        if (!holds_bone_paths(bytes, path)) {
            fail("this is not the CSV or JSON of 'sample'. Give two such files, or two effects");
        }
        BonePaths paths =
            extension_of(path) == ".csv" ? csv_bone_paths(bytes) : json_bone_paths(bytes);
        for (auto& item : paths) {
            std::ranges::stable_sort(item.second, {}, &BoneRow::time);
        }
        return paths;
    });
}

} // namespace trailbake
