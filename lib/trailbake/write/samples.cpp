#include "trailbake/core/text.h"
#include "trailbake/write/formats.h"

namespace trailbake {
namespace {

/// A spreadsheet runs a cell that starts like a formula, so such a name gets a leading apostrophe.
std::string csv_text(std::string_view name) {
    const bool formula = name.find_first_of("=+-@\t\r") == 0;
    if (!formula && name.find_first_of(",;\"\r\n") == std::string_view::npos) {
        return std::string(name);
    }
    std::string cell(name);
    replace_all(cell, "\"", "\"\"");
    return fmt::format("\"{}{}\"", formula ? "'" : "", cell);
}

} // namespace

Json blend_json(const BlendReport& report) {
    const auto keys = mapped(report.keys, [](const BlendReport::Key& key) {
        return Json{{"time", key.time}, {"weights", key.weights}, {"phases", key.phases}};
    });
    return {{"clips", report.clips}, {"durations", report.durations}, {"keys", keys}};
}

Json events_json(const Clip& clip) {
    return mapped(clip.events, [](const Event& event) {
        Json row{{"name", event.name}, {"time", event.time}};
        if (event.end) {
            row["end"] = *event.end;
        }
        return row;
    });
}

Bytes write_samples_csv(const Samples& samples) {
    Bytes text = "clip,bone,time,x,y,z";
    for (int element = 0; element < 16; ++element) {
        text += fmt::format(",m{}", element);
    }
    for (const BonePath& path : samples.paths) {
        for (const auto& [time, matrix] : path.poses) {
            text +=
                '\n' + csv_text(path.clip) + ',' + csv_text(path.bone) + ',' + format_number(time);
            for (const Json& numbers : {to_json(Vec3(matrix.translation())), to_json(matrix)}) {
                for (const Json& number : numbers) {
                    text += ',' + format_number(number.get<double>());
                }
            }
        }
    }
    return text + '\n';
}

// Rows go straight to text: as JSON values, millions of them would take gigabytes.
Bytes write_samples_json(const Samples& samples) {
    Bytes text = fmt::format("{{\n  \"version\": {},\n  \"samples\": [", format_version);
    const auto add_line = [&](const Json& record) {
        text += text.back() == '[' ? "\n    " : ",\n    ";
        text += format_json_line(record);
    };
    for (const BonePath& path : samples.paths) {
        for (const auto& [time, matrix] : path.poses) {
            add_line({{"clip", path.clip},
                      {"bone", path.bone},
                      {"time", time},
                      {"position", to_json(Vec3(matrix.translation()))},
                      {"matrix", to_json(matrix)}});
        }
    }
    const char* opening = "\n  ],\n  \"blends\": [";
    for (const BlendReport& report : samples.blends) {
        if (!report.clips.empty()) {
            text += std::exchange(opening, "");
            add_line(blend_json(report));
        }
    }
    return text + "\n  ]\n}\n";
}

} // namespace trailbake
