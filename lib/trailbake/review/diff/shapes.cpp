// Where two meshes are: the furthest that what one shows is from the other, at any time.

#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// The keys of both, and times between them. Encoders write a jump as two close keys. No frame
/// lands between those, so no probe does: two files may cross the gap differently and play alike.
std::vector<double> probe_times(const Both<Player>& players) {
    constexpr double jump_gap = 2.5 * step_margin;
    std::vector<double> keys = players[0].keys;
    merge_times(keys, players[1].keys);
    std::vector<double> times;
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const bool is_last = key + 1 == keys.size();
        const double interval = is_last ? 0 : keys[key + 1] - keys[key];
        const bool jump_before = key > 0 && keys[key] - keys[key - 1] < jump_gap;
        const bool jump_after = !is_last && interval < jump_gap;
        if (!jump_before || !jump_after) {
            times.push_back(keys[key] + (jump_before ? step_margin : 0) -
                            (jump_after ? step_margin : 0));
        }
        // Arcs and chords part most in the middle, and a long cubic span may part anywhere.
        constexpr double long_span = 0.1; // Seconds.
        const int pieces = interval > long_span ? 8 : 2;
        for (int piece = 1; piece < pieces && interval >= jump_gap; ++piece) {
            times.push_back(keys[key] + interval * piece / pieces);
        }
    }
    return times;
}

/// Two meshes as they play, and what makes the next pose quick to measure.
struct MeshPair {
    Both<PosedMesh> posed;
    bool twins = false; ///< Whether vertices of the same index correspond.
    /// For each vertex, the triangle of the other mesh that was last found near it.
    Both<std::vector<std::optional<std::size_t>>> hints;
};

MeshPair make_mesh_pair(const Mesh& first, const Mesh& second, bool twins) {
    MeshPair pair{{make_posed_mesh(first), make_posed_mesh(second)}, twins};
    pair.hints[0].resize(first.positions.size());
    pair.hints[1].resize(second.positions.size());
    return pair;
}

/// Raises `move` to the furthest that a shown spot is from the other mesh. Returns whether it did.
bool raise_move(Change& move, MeshPair& pair) {
    const double before = *move.distance;
    for (std::size_t side = 0; side < 2; ++side) {
        const PosedMesh& own = pair.posed[side];
        const PosedMesh& other = pair.posed[1 - side];
        const std::vector<Spot> spots = shown_spots(own);
        // `distance_to` stops early for a spot that is nearer than the largest move so far. Coarse
        // passes raise that move first, so few spots of the last pass need a whole search.
        for (const std::size_t stride : {4096, 64, 1}) {
            std::size_t hint = 0;
            for (std::size_t index = 0; index < spots.size(); index += stride) {
                const Spot& spot = spots[index];
                const Vec3 point = value_at(own.positions, spot);
                hint = pair.hints[side][spot.corners[0]].value_or(hint);
                const double gap = pair.twins ? distance(point, value_at(other.positions, spot))
                                              : distance_to(other, point, *move.distance, hint);
                pair.hints[side][spot.corners[0]] = hint;
                if (gap > *move.distance) {
                    move.distance = gap;
                    move.time = own.mesh->births.empty()
                                    ? std::nullopt
                                    : std::optional(value_at(own.mesh->births, spot));
                }
            }
        }
    }
    return *move.distance > before;
}

/// Marks the last twentieth of a tail, if the texture has all but faded out there. Each mesh of a
/// fast swing ends in its own place, and nobody sees it.
void mark_faint_tail(PosedMesh& posed, const Surface& surface) {
    constexpr double tail_u = 0.95;
    constexpr double faint_alpha = 0.1;
    const std::vector<Vec2>& uvs = posed.mesh->uvs;
    const auto faded = [&](double v) {
        return texture_color(surface, {tail_u, v}).w() < faint_alpha;
    };
    if (surface.alpha_mode == AlphaMode::blend && faded(0) && faded(0.5) && faded(1)) {
        for (std::size_t vertex = 0; vertex < uvs.size(); ++vertex) {
            posed.faint[vertex] = uvs[vertex].x() > tail_u && uvs[vertex].x() <= 1;
        }
    }
}

/// Whether equal deformations give equal positions, vertex for vertex.
bool bound_alike(const Primitive& first, const Primitive& second) {
    const auto same_set = [](const auto& left, const auto& right) {
        return std::ranges::equal(left, right, [](const Influence& one, const Influence& other) {
            return one.joints == other.joints && one.weights == other.weights;
        });
    };
    return first.mesh.positions == second.mesh.positions &&
           first.mesh.indices == second.mesh.indices &&
           first.position_targets == second.position_targets &&
           std::ranges::equal(first.influences, second.influences, same_set);
}

bool deformed_alike(const Both<Deformation>& poses) {
    const auto same = [](const Affine& one, const Affine& other) {
        return one.matrix() == other.matrix();
    };
    return poses[0].weights == poses[1].weights &&
           std::ranges::equal(poses[0].matrices, poses[1].matrices, same);
}

/// One clip of a pair of parts.
struct Playing {
    Both<Player> players;
    bool animated = false; ///< Or else at rest.
    std::vector<double> times;

    Both<Deformation> at(double time) const { return {players[0].at(time), players[1].at(time)}; }
};

Both<std::vector<Vec3>> positions_at(const Playing& playing, const Both<Deformation>& poses) {
    return {played_positions(*playing.players[0].part, poses[0]),
            played_positions(*playing.players[1].part, poses[1])};
}

void pose_pair(MeshPair& pair, const Playing& playing, Both<std::vector<Vec3>> positions) {
    for (std::size_t side = 0; side < 2; ++side) {
        pair.posed[side].playing = playing.animated;
        set_pose(pair.posed[side], std::move(positions[side]));
    }
}

/// Poses the pair where both are about at their largest.
void pose_clearest(MeshPair& pair, const std::vector<Playing>& clips) {
    constexpr std::size_t tries_in_clip = 16;
    std::pair<const Playing*, double> clearest{&clips.front(), 0};
    double largest = -1;
    for (const Playing& playing : clips) {
        const std::size_t count = playing.times.size();
        for (std::size_t index = 0; index < count; index += 1 + count / tries_in_clip) {
            const auto positions = positions_at(playing, playing.at(playing.times[index]));
            const double area = std::min(visible_area(*pair.posed[0].mesh, positions[0]),
                                         visible_area(*pair.posed[1].mesh, positions[1]));
            if (area > largest) {
                largest = area;
                clearest = {&playing, playing.times[index]};
            }
        }
    }
    const auto& [playing, time] = clearest;
    pose_pair(pair, *playing, positions_at(*playing, playing->at(time)));
}

/// A pose in which both meshes are narrower than `hairline` does not count.
void raise_over_clip(Change& move, MeshPair& pair, const Playing& playing, bool alike,
                     double hairline) {
    for (const double time : playing.times) {
        const Both<Deformation> poses = playing.at(time);
        if (alike && deformed_alike(poses)) {
            continue;
        }
        Both<std::vector<Vec3>> positions = positions_at(playing, poses);
        const auto is_near = [&](const Vec3& first, const Vec3& second) {
            return distance(first, second) <= *move.distance;
        };
        if (pair.twins && std::ranges::equal(positions[0], positions[1], is_near)) {
            continue;
        }
        pose_pair(pair, playing, std::move(positions));
        if (Change raised = move; raise_move(raised, pair) && shown_width(pair.posed) >= hairline) {
            move.distance = raised.distance;
            move.time = playing.animated ? std::max(time, 0.0) : raised.time;
        }
    }
}

} // namespace

double shown_width(const Both<PosedMesh>& posed) {
    const auto size = [](const PosedMesh& one) { return one.levels.back()[0].diagonal().norm(); };
    const double area = std::max(visible_area(*posed[0].mesh, posed[0].positions),
                                 visible_area(*posed[1].mesh, posed[1].positions));
    return area > 0 ? area / std::max(size(posed[0]), size(posed[1])) : 0;
}

double distance_apart(const Both<Mesh>& meshes) {
    MeshPair pair = make_mesh_pair(meshes[0], meshes[1], false);
    Change move{.distance = 0};
    raise_move(move, pair);
    return *move.distance;
}

std::vector<Change> compare_parts(const FilePair& files, const Both<const Primitive*>& parts,
                                  const std::vector<ClipPair>& clips, double tolerance) {
    const bool alike = bound_alike(*parts[0], *parts[1]);
    const auto matrix = [](const Affine& bind) { return bind.matrix(); };
    const bool is_same_prop =
        alike && !parts[0]->effect && parts[0]->position_targets.empty() &&
        parts[0]->joints == parts[1]->joints &&
        std::ranges::equal(parts[0]->inverse_binds, parts[1]->inverse_binds, {}, matrix, matrix);
    std::vector<Playing> playings;
    std::vector<Change> found;
    for (const ClipPair& clip : clips) {
        if (is_same_prop && clip.same_character) {
            continue;
        }
        Playing& playing =
            playings.emplace_back(Playing{{make_player(*files[0], *parts[0], clip.indices[0]),
                                           make_player(*files[1], *parts[1], clip.indices[1])},
                                          clip.indices[0].has_value()});
        playing.times = probe_times(playing.players);
        found.push_back({.clip = clip.name, .distance = 0});
    }
    const Mesh& first = parts[0]->mesh;
    const Mesh& second = parts[1]->mesh;
    if (playings.empty()) {
        return compare_vertices(first, second);
    }
    const bool twins = first.indices == second.indices &&
                       parts[0]->influences.empty() == parts[1]->influences.empty() &&
                       (first.uvs == second.uvs || first.positions == second.positions);
    MeshPair pair = make_mesh_pair(first, second, twins);
    std::vector<Change> others;
    double hairline = 0;
    if (twins) {
        others = compare_vertices(first, second);
    } else {
        // Only the centres of triangles show a hole between vertices that both meshes have. But two
        // meshes of a twisted sweep, or of anything that bends, rightly differ at their centres.
        pair.posed[0].centres = pair.posed[1].centres =
            first.positions == second.positions ? first.indices != second.indices
                                                : first.births.empty() && !playings[0].animated;
        for (std::size_t side = 0; side < 2 && playings[0].animated; ++side) {
            mark_faint_tail(pair.posed[side], parts[side]->surface);
        }
        pose_clearest(pair, playings);
        others = compare_spots(pair.posed, tolerance, !parts[0]->surface.double_sided);
        // A trail opens from a line and closes to one, each mesh in its own way, so such poses are
        // skipped. A thin rope must not be, so the limit is also a share of the mesh's full width.
        constexpr double hairline_share = 0.02;
        hairline = std::min(tolerance, shown_width(pair.posed) * hairline_share);
    }
    for (std::size_t clip = 0; clip < playings.size(); ++clip) {
        raise_over_clip(found[clip], pair, playings[clip], alike, hairline);
        if (!twins && *found[clip].distance > tolerance) {
            others.clear(); // Spots lack partners because they moved.
        }
    }
    append(found, others);
    return found;
}

} // namespace trailbake
