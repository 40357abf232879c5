#include "trailbake/bake/sample.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/trail/cuts.h"
#include "trailbake/trail/strokes.h"

namespace trailbake {
namespace {

/// A time, with the place on the spline if there is one.
struct SamplePoint {
    double time = 0;
    std::optional<Vec3> smoothed;
};

/// A time typed with a few digits may pass the clip's end by this much.
constexpr double typed_rounding = 1e-3;

std::vector<Stroke> point_strokes(const BladeMotion& point, const SmoothOptions& smooth) {
    const Span whole{0, point.motion.duration};
    const double margin = point.motion.loop && smooth.spline ? 2 / *sample_rate(smooth) : 0;
    return make_strokes(point, {whole}, find_cuts(point, {}), {-margin, whole.to + margin}, smooth);
}

std::vector<SamplePoint> given_points(const BladeMotion& point, const Job& job) {
    SmoothOptions smooth = job.smooth;
    smooth.tolerance = 1e-5; // The spline is read from probes, which must not show.
    const std::vector<Stroke> strokes =
        smooth.spline ? point_strokes(point, smooth) : std::vector<Stroke>();
    std::vector<SamplePoint> points;
    for (const double time : job.sample.times) {
        if (time > point.motion.duration + typed_rounding && !point.motion.loop) {
            fail("--at {:g} is past the end of the clip, at {:g} s", time, point.motion.duration);
        }
        SamplePoint& sample = points.emplace_back(SamplePoint{time});
        for (const Stroke& stroke : strokes) {
            if (stroke.span.contains(time)) {
                sample.smoothed = value_at(stroke.styled, time).base;
            }
        }
    }
    return points;
}

std::vector<SamplePoint> choose_points(const BladeMotion& point, const Job& job) {
    if (!job.sample.times.empty()) {
        return given_points(point, job);
    }
    const Span whole{0, point.motion.duration};
    const bool on_grid = job.smooth.rate && !job.smooth.spline;
    std::vector<SamplePoint> points;
    if (!on_grid && whole.to > 0) {
        for (const Stroke& stroke : point_strokes(point, job.smooth)) {
            for (const Probe<Blade>& section : sections_of(stroke, job.smooth.tolerance)) {
                if (whole.contains(section.time)) {
                    points.push_back({section.time, section.value.base});
                }
            }
        }
    }
    // A pose, or a clip that is all jumps, has no stroke.
    if (points.empty()) {
        for (const double time :
             on_grid ? time_grid(whole, *job.smooth.rate) : point.motion.corners) {
            points.push_back({time});
        }
    }
    if (points.back().time < whole.to - step_margin / 2) {
        points.push_back({whole.to});
    }
    return points;
}

/// A spreadsheet runs a cell that starts like a formula, so such a name gets a leading apostrophe.
std::string csv_text(std::string_view name) {
    const bool formula = name.find_first_of("=+-@\t\r") == 0;
    if (!formula && name.find_first_of(",;\"\r\n") == std::string_view::npos) {
        return std::string(name);
    }
    std::string cell = formula ? "\"'" : "\"";
    for (const char letter : name) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return cell + '"';
}

std::string csv_header() {
    std::string header = "clip,bone,time,x,y,z";
    for (int element = 0; element < 16; ++element) {
        header += fmt::format(",m{}", element);
    }
    return header + '\n';
}

std::string csv_row(const Clip& clip, const std::string& bone, double time, const Affine& matrix) {
    std::string row = csv_text(clip.name) + ',' + csv_text(bone) + ',' + format_number(time);
    for (const Json& numbers : {to_json(Vec3(matrix.translation())), to_json(matrix)}) {
        for (const Json& number : numbers) {
            row += ',' + format_number(number.get<double>());
        }
    }
    return row + '\n';
}

std::string json_row(const Clip& clip, const std::string& bone, double time, const Affine& matrix) {
    return format_json_line({{"clip", clip.name},
                             {"bone", bone},
                             {"time", time},
                             {"position", to_json(Vec3(matrix.translation()))},
                             {"matrix", to_json(matrix)}});
}

/// The "blends" field, with a line for each; empty if nothing was mixed.
std::string blends_text(const Performance& performance) {
    std::vector<std::string> lines;
    for (const BlendReport& report : performance.blends) {
        if (!report.clips.empty()) {
            lines.push_back(format_json_line(blend_json(report)));
        }
    }
    return lines.empty() ? "" : ",\n  \"blends\": [\n    " + join(lines, ",\n    ") + "\n  ]";
}

} // namespace

Output sample_bones(const Job& job, const Performance& performance, const Path& path) {
    // Rows go straight to text: as JSON values, millions of them would take gigabytes.
    const bool csv = extension_of(path) == ".csv";
    Output output{path,
                  csv ? csv_header()
                      : fmt::format("{{\n  \"version\": {},\n  \"samples\": [", format_version)};
    std::size_t count = 0;
    for (const Clip& clip : performance.clips) {
        for (const std::string& bone : job.sample.bones) {
            const int node = within("--bone", [&] { return find_node(performance.rig, bone); });
            const BladeMotion point =
                make_point_motion(performance.rig, clip, node, performance.space);
            const std::vector<SamplePoint> samples = choose_points(point, job);
            if (count + samples.size() > limits::samples) {
                fail("this is past the limit of {} samples. Ask for fewer", limits::samples);
            }
            for (const SamplePoint& sample : samples) {
                Affine matrix = point.motion.at(sample.time).front();
                matrix.translation() = sample.smoothed.value_or(matrix.translation());
                if (!csv) {
                    output.bytes += count > 0 ? ",\n    " : "\n    ";
                }
                output.bytes += (csv ? csv_row : json_row)(clip, bone, sample.time, matrix);
                ++count;
            }
        }
    }
    output.bytes += csv ? "" : "\n  ]" + blends_text(performance) + "\n}\n";
    output.summary = fmt::format("{}, {} samples", format_size(output.bytes.size()), count);
    return output;
}

} // namespace trailbake
