#include "trailbake/trail/mesh/strip.h"
#include "trailbake/trail/trail.h"

namespace trailbake {
namespace {

/// A point of a blade whose base is (0, 0, 0) and whose tip is (0, 1, 0). X runs along its side,
/// and only a streak's fins have a Z.
Vec3 point_on(const Blade& blade, const Vec3& place) {
    if (blade.streak == 0) {
        return mix(blade.base, blade.tip, place.y()) + blade.side * (2 * place.x());
    }
    const double length = length_of(blade);
    return to_matrix({blade.base,
                      rotation_from_axes(blade.tip - blade.base, blade.side.normalized()),
                      Vec3(length * blade.streak, length, length * blade.streak)}) *
           place;
}

/// The `streak` of a stroke's blade at this birth.
double streak_of(const Stroke& stroke, const TrailSetup& options, double birth) {
    const std::optional<Span> thrust = thrust_at(stroke, options, birth);
    if (!thrust) {
        return options.has_streak ? streak_girth(options, 0, 0) : 0;
    }
    const Blade first = value_at(stroke.truth, thrust->from);
    return streak_girth(options, (birth - thrust->from) / thrust->length(),
                        distance(first.tip, value_at(stroke.truth, thrust->to).tip) /
                            length_of(first));
}

/// The times at which something that the vertices carry changes its slope.
std::vector<double> look_times(const Stroke& stroke, const TrailSetup& options) {
    std::vector<double> ages = options.look.width.keys;
    if (options.look.uv == TrailUv::repeat) {
        append(ages, fade_of(options.look).keys);
        append(ages, options.look.gradient.keys);
    }
    std::vector<double> times;
    for (const Span& thrust : is_crescent(options) ? std::vector<Span>() : stroke.thrusts) {
        for (const double share : dart().keys) {
            times.push_back(mix(thrust.from, thrust.to, share));
        }
    }
    const auto add_fade = [&](double end, double seconds, bool is_default) {
        if (!is_default) {
            times.push_back(end + seconds);
        } else if (stroke.styled.empty()) { // A style has just the rows that the user counted.
            // Where a crescent's opacity reaches 1: at the pivot, and then at the far side.
            append(times, {end + seconds / 3, end + seconds});
        }
    };
    add_fade(stroke.window.from, stroke.fade_in, !options.timing.fade_in);
    add_fade(stroke.window.to, -stroke.fade_out, !options.timing.fade_out);
    for (const double age : ages) {
        times.push_back(mix(stroke.span.to, stroke.span.from, age));
    }
    return times;
}

/// Adds a row at each of the look's times that is not too near to another.
void add_rows(BladePath& rows, const Stroke& stroke, const TrailSetup& options) {
    for (const double time : look_times(stroke, options)) {
        const std::size_t before = probe_before(rows, time);
        if (before + 1 == rows.size()) {
            continue;
        }
        const Probe<Blade> row{
            time, value_at(stroke.styled.empty() ? stroke.truth : stroke.styled, time)};
        const auto apart = [&](const Probe<Blade>& early, const Probe<Blade>& late) {
            return late.time - early.time > step_margin &&
                   distance(early.value, late.value) >= options.timing.min_distance;
        };
        if (apart(rows[before], row) && apart(row, rows[before + 1])) {
            rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(before) + 1, row);
        }
    }
}

/// `travelled` is the tip's distance from the start of the whole trail, and is kept up to date.
void add_strip(Sweep& sweep, std::span<const Section> strip, const TrailSetup& options,
               double tile_length, double& travelled) {
    std::vector<double> distances{0};
    for (std::size_t index = 1; index < strip.size(); ++index) {
        const Blade& last = strip[index - 1].blade;
        const Blade& next = strip[index].blade;
        const double step =
            is_crescent(options) ? distance(last, next) : distance(last.tip, next.tip);
        distances.push_back(distances.back() + step);
    }
    for (std::size_t index = 0; index < strip.size(); ++index) {
        const Section& section = strip[index];
        const double age =
            (strip.back().time - section.time) / (strip.back().time - strip.front().time);
        Ring ring{.u = age, .birth = section.time, .joined = index > 0};
        if (options.look.uv == TrailUv::repeat) {
            ring.u = (travelled + distances[index]) / tile_length;
            ring.color = to_linear(age_color(options.look, age));
        } else if (!lies_by_age(options) && distances.back() > 0) {
            ring.u = 1 - distances[index] / distances.back();
        }
        if (section.alpha < 1 && section.is_crescent) {
            // It keeps its true edges, so it narrows by fading from its far side toward the pivot.
            ring.opacities =
                mapped(sweep.columns, [&, pivot = pivot_of(options)](const Column& each) {
                    const double away = std::abs(each.v - pivot) / std::max(pivot, 1 - pivot);
                    return saturate(3 * section.alpha - 2 * away);
                });
        } else {
            ring.color.w() *= section.alpha;
        }
        for (const Vec3& place :
             strip_places(options, ring.u, value_at(options.look.width, age), 1)) {
            ring.points.push_back(point_on(section.blade, place));
        }
        sweep.rings.push_back(std::move(ring));
    }
    travelled += distances.back();
}

/// With `thins_style`, the rows that a style asks for are held to the tolerance like any others.
std::vector<Section> sections_within(const Drawing& drawing, double tolerance, bool thins_style) {
    const TrailSetup& options = drawing.setup;
    std::vector<Section> sections;
    for (std::size_t strip = 0; strip < drawing.strokes.size(); ++strip) {
        const Stroke& stroke = drawing.strokes[strip];
        BladePath rows = sections_of(stroke, tolerance);
        if (thins_style && !stroke.styled.empty()) {
            rows = choose_keys(rows, tolerance);
        }
        add_rows(rows, stroke, options);
        for (Probe<Blade>& row : rows) {
            row.value.streak = streak_of(stroke, options, row.time);
            const bool opens = row.time < stroke.window.from + stroke.fade_in;
            sections.push_back({row.time, row.value, fade_at(stroke, row.time), strip,
                                !(opens ? options.timing.fade_in : options.timing.fade_out)});
        }
    }
    return sections;
}

/// The rows of the whole sweep: those that the path needs, and those where the look has a key.
/// To stay within --max-triangles it gives up as little of the tolerance as it must.
std::vector<Section> place_sections(const Drawing& drawing) {
    const double tolerance = drawing.request.smooth.tolerance;
    std::vector<Section> sections = sections_within(drawing, tolerance, false);
    const std::size_t strips = drawing.strokes.size();
    const std::size_t most =
        strips + affordable_rows(drawing.setup, sections.size() - strips, drawing.request.playback);
    if (sections.size() <= most) {
        return sections;
    }
    constexpr double close_enough = 1.02;
    sections = tightest_fit(most, tolerance / 2, tolerance * loosest_factor, close_enough,
                            [&](double trial) { return sections_within(drawing, trial, true); });
    if (sections.size() > most) {
        fail("--max-triangles: the windows, fades and keys of the look alone take {} rows. Allow "
             "more",
             sections.size());
    }
    return sections;
}

/// Each strip ages from 1 at its first section to 0 at its last. `aspect` is the texture's, and
/// sets the default length of a tile.
Mesh still_mesh(const std::vector<Section>& sections, const TrailSetup& options, double aspect) {
    Sweep sweep{.columns = strip_columns(options), .timed = true};
    check_vertex_count(static_cast<double>(sections.size() * sweep.columns.size()));
    const double longest =
        largest_of(sections, [](const Section& each) { return length_of(each.blade); });
    const double tile_length = options.look.tile_length.value_or(longest * aspect);
    double travelled = 0;
    for (auto first = sections.begin(); first != sections.end();) {
        const auto end = std::find_if(first, sections.end(), [&](const Section& section) {
            return section.strip != first->strip;
        });
        add_strip(sweep, {first, end}, options, tile_length, travelled);
        first = end;
    }
    Mesh mesh = build_mesh(sweep);
    for (std::size_t vertex = 0; vertex < mesh.uvs.size(); ++vertex) {
        if (options.has_streak && is_crescent(options) &&
            std::cmp_greater(vertex % sweep.columns.size(), options.look.columns)) {
            mesh.uvs[vertex].x() -= 2; // A player tells a fin by this.
        }
    }
    return mesh;
}

/// The worst distance of the edges, between rows too, from the true blade, or from the one that
/// the user `asked` for. It is checked at each point of that path, and half way between rows.
Measured measure_still(const std::vector<Section>& sections, const Drawing& drawing, bool asked) {
    const auto stored = [](const Blade& exact) {
        return Blade{narrow(exact.base), narrow(exact.tip), exact.side};
    };
    Measured worst;
    for (std::size_t index = 1; index < sections.size(); ++index) {
        const Section& from = sections[index - 1];
        const Section& to = sections[index];
        if (from.strip != to.strip) {
            continue;
        }
        const std::array ends{stored(from.blade), stored(to.blade)};
        const auto check = [&](double time, const Blade& blade) {
            const double fraction = (time - from.time) / (to.time - from.time);
            keep_worst(worst, distance(mix(ends[0], ends[1], fraction), blade), time);
        };
        const Stroke& stroke = drawing.strokes[from.strip];
        const BladePath& points =
            asked && !stroke.styled.empty() ? stroke.styled_sections : stroke.truth;
        const double middle = (from.time + to.time) / 2;
        check(middle, asked ? value_at(points, middle) : drawing.blade.at(middle));
        for (std::size_t at = probe_before(points, from.time) + 1;
             at < points.size() && points[at].time <= to.time; ++at) {
            check(points[at].time, points[at].value);
        }
    }
    return worst;
}

} // namespace

void bake_still(Effect& trail, const Drawing& drawing) {
    trail.sections = place_sections(drawing);
    for (Section& section : trail.sections) {
        section.truth =
            drawing.unshaped ? std::optional(drawing.unshaped->at(section.time)) : std::nullopt;
    }
    Mesh& mesh = trail.baked.mesh;
    mesh = still_mesh(trail.sections, drawing.setup, drawing.request.material.texture_aspect);
    if (mesh.indices.empty()) {
        mesh.indices = {0, 1, 2}; // glTF has no empty mesh.
    }
    trail.baked.bounds = bounds_of(mesh.positions);
    const Measured edge = measure_still(trail.sections, drawing, false);
    // To draw across a jump is a style too.
    const bool is_styled = !drawing.strokes.front().styled.empty() || drawing.setup.timing.no_cuts;
    trail.reports.front().parts = {{"edge", edge}};
    set_errors(trail.reports.front(), drawing, edge,
               is_styled ? measure_still(trail.sections, drawing, true) : edge);
}

} // namespace trailbake
