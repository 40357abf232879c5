#include "trailbake/curve/frames.h"
#include "trailbake/playback/keys.h"
#include "trailbake/skin/budget.h"

#include <bit>

namespace trailbake {
namespace {

/// The seconds spent at each distance, by its leading bits, so that memory does not grow with time.
struct Histogram {
    static constexpr unsigned dropped_bits = 17;
    std::vector<float> counts = std::vector<float>(1U << (31 - dropped_bits));
    double total = 0;
    float weight = 0; ///< Of each distance that is added.

    void add(double distance) {
        counts[std::bit_cast<std::uint32_t>(static_cast<float>(distance)) >> dropped_bits] +=
            weight;
        total += weight;
    }

    double percentile_99() const {
        auto bucket = static_cast<std::uint32_t>(counts.size());
        for (double above = 0; bucket > 0 && above <= total / 100;) {
            above += counts[--bucket];
        }
        return std::bit_cast<float>((bucket + 1) << dropped_bits);
    }
};

/// Finds the nearest segment of a line to one point after another, where those run along it.
struct LineWalker {
    std::size_t segments = 0;
    std::size_t at = 0;
    double last = 0; ///< The distance of the point before.

    /// `line(index)` is a point of the line. A walk can stop at a local minimum, so all segments
    /// are searched before a distance leaps, or passes `record`.
    template <class Line>
    double distance_to(const Vec3& point, const Line& line, double record) {
        Vec3 from = line(at);
        Vec3 to = line(at + 1);
        while (at + 1 < segments && dot(point - to, to - from) >= 0) {
            from = std::exchange(to, line(++at + 1));
        }
        while (at > 0 && dot(point - from, to - from) < 0) {
            to = std::exchange(from, line(--at));
        }
        double nearest = distance_to_segment(point, from, to);
        constexpr double leap = 0.002; // Metres.
        if (nearest > std::min(record, 2 * last + leap)) {
            to = line(0);
            for (std::size_t index = 0; index < segments; ++index) {
                from = std::exchange(to, line(index + 1));
                if (const double trial = distance_to_segment(point, from, to); trial < nearest) {
                    nearest = trial;
                    at = index;
                }
            }
        }
        return last = nearest;
    }
};

/// One strip under measurement.
struct Inspection {
    const StripMesh& mesh;
    const Strip& strip;
    const Motion& root;
    Decoder decode; ///< For each rail, each row; then the tips.
    StripErrors& errors;
    double size = 0;
};

/// What only a rod can get wrong. Gives the head's error, and that of the tips.
Vec2 measure_rod(const Inspection& inspection, double time, std::span<const Vec3> points,
                 std::span<const Frame> truth) {
    const StripMesh& mesh = inspection.mesh;
    const std::size_t rows = mesh.rows();
    const RodState state = inspection.strip.state(time);
    StripErrors& errors = inspection.errors;
    std::vector<Vec3> axis(rows, Vec3::Zero());
    for (std::size_t index = 0; index < rows * mesh.rails.size(); ++index) {
        axis[index % rows] += points[index] / static_cast<double>(mesh.rails.size());
    }
    Vec2 worst(distance(axis.front(), truth.front().origin),
               distance(axis.back(), truth.back().origin));
    if (state.size < 1) {
        return worst;
    }
    if (state.has_landed && time <= inspection.strip.tail_tied_until) {
        keep_worst(errors.tail, worst[1], time);
    }
    const Affine last = to_matrix(to_joint(truth.back(), 0));
    for (std::size_t tip = 0; tip < mesh.tips.size(); ++tip) {
        worst[1] = std::max(worst[1], distance(points[rows * mesh.rails.size() + tip],
                                               last * mesh.offsets[mesh.tips[tip]]));
    }
    const double length =
        state.length != 0 ? state.length : arc_lengths(mapped(truth, &Frame::origin)).back();
    keep_worst(errors.stretch, std::abs(arc_lengths(axis).back() - length) / inspection.size, time);
    const auto rails = static_cast<double>(mesh.rails.size());
    for (std::size_t row = 0; row < rows && rails > 1; ++row) {
        const auto spoke = [&](std::size_t rail) -> Vec3 {
            return points[rail * rows + row] - axis[row];
        };
        const Vec3& first = mesh.offsets[mesh.rails[0][row]];
        constexpr double thinnest = 1e-4; // Metres. The tip of a taper has no width to lose.
        if (first.norm() < thinnest) {
            continue;
        }
        // A blended ring is an ellipse. Its mean squared radius and its area give its shorter axis.
        double mean = 0;
        for (std::size_t rail = 0; rail < mesh.rails.size(); ++rail) {
            mean += spoke(rail).squaredNorm() / first.squaredNorm() / rails;
        }
        const double whole = first.cross(mesh.offsets[mesh.rails[1][row]]).norm();
        const double area =
            whole > first.squaredNorm() / 100 ? spoke(0).cross(spoke(1)).norm() / whole : mean;
        keep_worst(errors.thinning,
                   1 - std::sqrt(std::max(
                           mean - std::sqrt(std::max(mean * mean - area * area, 0.0)), 0.0)),
                   time);
    }
    return worst;
}

/// The head's error and the edge's at one time. With a histogram, it gets each vertex's miss.
TRAILBAKE_HOT Vec2 measure_moment(const Inspection& inspection, double time, Histogram* histogram) {
    const StripMesh& mesh = inspection.mesh;
    StripErrors& errors = inspection.errors;
    const std::size_t rows = mesh.rows();
    const std::vector<Vec3> points = inspection.decode(time, inspection.root.at(time).front());
    const Outline outline = inspection.strip.outline(time);
    const std::vector<Frame>& truth = outline.frames;
    const bool is_rod = inspection.strip.state != nullptr;
    Vec2 worst = is_rod ? measure_rod(inspection, time, points, truth) : Vec2::Zero();
    std::vector<Vec3> outs; // The Z of each frame, on which only a rod has rails.
    for (const Frame& frame : std::span(truth).first(is_rod ? truth.size() : 0)) {
        outs.emplace_back(frame.side.cross(frame.up.normalized()));
    }
    const auto true_point = [&](std::size_t at, const Vec3& offset) {
        const Vec3 point = point_in(truth[at], offset.head<2>());
        return is_rod ? Vec3(point + outs[at] * offset.z()) : point;
    };
    const auto record = [&] { return std::max(worst[1], errors.edge.distance); };
    for (std::size_t index = 0; index < mesh.rails.size(); ++index) {
        const std::vector<std::uint32_t>& rail = mesh.rails[index];
        const std::span drawn = std::span(points).subspan(index * rows, rows);
        if (!is_rod && time <= inspection.strip.tied_until) {
            worst[0] = std::max(worst[0], distance(drawn[0], true_point(0, mesh.offsets[rail[0]])));
        }
        LineWalker there{truth.size() - 1};
        for (std::size_t row = 0; row < rows; ++row) {
            const Vec3& offset = mesh.offsets[rail[row]];
            const double miss = there.distance_to(
                drawn[row], [&](std::size_t at) { return true_point(at, offset); }, record());
            worst[1] = std::max(worst[1], miss);
            if (histogram != nullptr) {
                histogram->add(miss);
            }
        }
        // This way finds what the rail cuts short between its rows.
        LineWalker back{rows - 1};
        for (std::size_t at = 0; at < outline.covered; ++at) {
            const auto from_truth = [&](std::size_t row) -> Vec3 {
                return drawn[row] - true_point(at, mesh.offsets[rail[row]]);
            };
            worst[1] = std::max(worst[1], back.distance_to(Vec3::Zero(), from_truth, record()));
        }
    }
    for (const Vec3& point : points) {
        errors.bounds.extend(point);
    }
    keep_worst(errors.head, worst[0], time);
    keep_worst(errors.edge, worst[1], time);
    return worst;
}

/// Each of `keys`, and at least three times in each interval that is not a step. A corner that the
/// head leaves runs through the rows at the head's speed, so a fast interval gets more.
std::vector<double> measuring_times(const Strip& strip, double size, std::span<const double> keys) {
    std::vector<double> times{keys.front()};
    Frame early = strip.head_at(keys.front());
    for (std::size_t key = 1; key < keys.size(); ++key) {
        const Frame late = strip.head_at(keys[key]);
        const double travel = distance(early.origin, late.origin) + distance(early.up, late.up);
        const int parts =
            static_cast<int>(std::clamp(10 * travel / std::max(size, 0.5), 4.0, 24.0));
        for (int part = 1; part < parts && keys[key] - keys[key - 1] > 2 * step_margin; ++part) {
            times.push_back(mix(keys[key - 1], keys[key], 1.0 * part / parts));
        }
        times.push_back(keys[key]);
        early = late;
    }
    return times;
}

/// Closes in on the peak of one error beside each time at which it is near its worst.
void refine_peaks(const Inspection& inspection, std::span<const double> times,
                  std::span<const Vec2> found, int error) {
    constexpr double near_worst = 0.7;
    constexpr double exact = 1e-5; // Metres.
    constexpr int halvings = 3;
    constexpr std::size_t most_peaks = 12;
    std::vector<std::size_t> peaks;
    for (std::size_t index = 0; index < times.size(); ++index) {
        if (found[index][error] >=
            std::max({found[index > 0 ? index - 1 : 0][error],
                      found[std::min(index + 1, times.size() - 1)][error], exact})) {
            peaks.push_back(index);
        }
    }
    std::ranges::stable_sort(peaks, std::greater(),
                             [&](std::size_t index) { return found[index][error]; });
    const Measured& worst = error == 0 ? inspection.errors.head : inspection.errors.edge;
    for (const std::size_t index : std::span(peaks).first(std::min(peaks.size(), most_peaks))) {
        Measured peak{found[index][error], times[index]};
        Span around{times[index > 0 ? index - 1 : 0], times[std::min(index + 1, times.size() - 1)]};
        for (int halving = 0; halving < halvings && peak.distance > near_worst * worst.distance;
             ++halving) {
            const Vec2 reach((peak.time - around.from) / 2, (around.to - peak.time) / 2);
            for (const double time : {peak.time - reach[0], peak.time + reach[1]}) {
                if (std::abs(time - times[index]) > step_margin) {
                    keep_worst(peak, measure_moment(inspection, time, nullptr)[error], time);
                }
            }
            around = {std::max(around.from, peak.time - reach[0]),
                      std::min(around.to, peak.time + reach[1])};
        }
    }
}

} // namespace

StripErrors measure_strips(const StripSet& set, const StripMesh& mesh, const Baked& baked,
                           const Animation& animation, const StripClip& clip) {
    const Motion root = parent_motion(set, clip);
    StripErrors errors;
    Histogram histogram;
    for (const Strip& strip : clip.strips) {
        std::vector<std::uint32_t> vertices;
        for (const std::vector<std::uint32_t>& rail : mesh.rails) {
            for (const std::uint32_t vertex : rail) {
                vertices.push_back(
                    static_cast<std::uint32_t>(strip.lane * mesh.offsets.size() + vertex));
            }
        }
        append(vertices, mesh.tips);
        const Inspection inspection{
            mesh, strip, root, make_decoder(baked, animation, vertices), errors, clip.size};
        std::vector<double> keys = clip.keys;
        const Span shown{clip.keys[clip.key_at(strip.shown.from)],
                         clip.keys[clip.key_at(strip.shown.to)]};
        if (baked.playback == Playback::morph) {
            keys = animation.frame_times;
            merge_times(keys, time_grid(shown, clip.clip->frame_rate));
        }
        std::vector<double> times = measuring_times(
            strip, clip.size,
            times_within(keys, {shown.from - float_time_slack, shown.to + float_time_slack}));
        // Within a step the bone is neither here nor there.
        std::erase_if(times, [&](double time) {
            return !times_within(root.steps, {time - 2 * step_margin, time + 2 * step_margin})
                        .empty();
        });
        const std::vector<Vec2> found = tabulate(times.size(), [&](std::size_t index) {
            histogram.weight =
                static_cast<float>(times[std::min(index + 1, times.size() - 1)] - times[index]);
            return measure_moment(inspection, times[index], &histogram);
        });
        for (const int error : {0, 1}) {
            refine_peaks(inspection, times, found, error);
        }
    }
    errors.edge_p99 = std::min(histogram.percentile_99(), errors.edge.distance);
    return errors;
}

} // namespace trailbake
