// The options of `sample`.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/core/limits.h"

namespace trailbake {
namespace {

/// Single times cost nothing, so they may lie in a take that is too long to bake.
constexpr double latest_time = 1000 * limits::seconds;

Option sample_times_option() {
    const Reader<double> time = value::time({0, latest_time});
    Option at = option("at", JOB_FIELD(sample.times), time, "Sample at these times only");
    at.shape = Shape::numbers;
    at.placeholder = "TIME,...";
    at.read = [read = at.read](Job& job, std::string_view word, double frame_rate) {
        for (const std::string_view piece : split(word, ',')) {
            read(job, piece, frame_rate);
        }
    };
    return at;
}

} // namespace

void add_sample_options(std::vector<Option>& options) {
    add_input_options(options);
    add_group(options, "Samples",
              {with_words(0, option("bone", JOB_FIELD(sample.bones), value::text("NAME"),
                                    "The bones to follow")),
               sample_times_option()});
    add_motion_options(options);
    add_smoothing_options(options);
}

void finish_sample(Job& job, const Given& given) {
    require_input(given);
    if (job.sample.bones.empty()) {
        fail("there is no bone to follow. Add --bone; 'trailbake inspect' lists the names");
    }
    const std::string extension = extension_of(to_path(job.output));
    if (!job.output.empty() && extension != ".json" && extension != ".csv") {
        fail("--output: '{}' does not end in .json or .csv, so its format is unknown", job.output);
    }
    const bool has_spline = given.has("spline");
    check_smoothing(job, given, has_spline);
    given.only_if(has_spline || !given.has("at"), {"rate"}, "with --at, unless --spline is given");
    given.only_if(!given.has("at"), {"tolerance", "subdivisions", "segment-length"},
                  "with --at, which gives the times. Leave one out");
    given.only_if(has_spline || !given.has("rate"), {"tolerance"},
                  "with --rate alone, which prints the samples. Leave one out, or add --spline");
}

} // namespace trailbake
