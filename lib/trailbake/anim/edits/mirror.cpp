#include "trailbake/anim/edits.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

#include <array>
#include <memory>

// A node's new world matrix is reflection * (its partner's world matrix) * flip. The flip is a
// second reflection, in the node's own axes, from its partner's side of the body to its own.

namespace trailbake {
namespace {

/// The name with each "left" or "l" in turn exchanged for "right" or "r", and the reverse.
std::vector<std::string> opposite_names(const std::string& name) {
    constexpr std::array<std::string_view, 6> sides{"left", "right", "l", "r", "lf", "rt"};
    std::vector<std::string> names;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (std::size_t at = 0; (at = name.find(sides[side], at)) != std::string::npos; ++at) {
            names.push_back(std::string(name).replace(at, sides[side].size(), sides[side ^ 1U]));
        }
    }
    return names;
}

/// A node with all below it, at rest.
struct Branch {
    Vec3 sum = Vec3::Zero(); ///< Of the nodes' places.
    int count = 0;
    std::vector<int> children;
};

/// Pairs the branches of the trunk that no name has paired, and their children in turn, where one
/// is the other's image along `axis`. Returns whether any two look like limbs, paired or not.
bool pair_by_rest_pose(const Rig& rig, std::vector<int>& partners, int axis) {
    const std::vector<Affine> rest = rest_pose(rig);
    std::vector<Branch> branches(rest.size());
    for (auto node = static_cast<int>(rest.size()); node-- > 0;) {
        Branch& own = branches[node];
        own.sum += rest[node].translation();
        ++own.count;
        if (const int parent = rig.nodes[node].parent;
            parent != no_node && !rig.nodes[node].has_mesh) {
            branches[parent].sum += own.sum;
            branches[parent].count += own.count;
            branches[parent].children.push_back(node);
        }
    }
    const auto offset = [&](int node) -> Vec3 {
        return branches[node].sum / branches[node].count -
               rest[rig.nodes[node].parent].translation();
    };
    bool has_limbs = false;
    std::vector<bool> by_pose(rest.size());
    for (int node = 0; node < std::ssize(rest); ++node) {
        const int parent = rig.nodes[node].parent;
        const int across = parent == no_node ? no_node : partners[parent];
        const auto is_free = [&](int other) {
            return by_pose[parent] ? !by_pose[other] : partners[other] == other;
        };
        if (across == no_node || (across != parent && !by_pose[parent]) || !is_free(node)) {
            continue;
        }
        Vec3 image = offset(node);
        image[axis] *= -1;
        // A limb reaches out to its side. Below one, the nearest will do.
        constexpr double most_asymmetry = 0.5;
        double least =
            across == parent ? most_asymmetry * std::abs(image[axis]) - 1e-6 : image.norm() + 1e-6;
        int partner = no_node;
        for (const int other : branches[across].children) {
            const bool is_limb = other != node && is_free(other);
            has_limbs = has_limbs || (is_limb && branches[node].count > 2 &&
                                      branches[other].count == branches[node].count);
            if (is_limb && distance(offset(other), image) < least) {
                least = distance(offset(other), image);
                partner = other;
            }
        }
        partners[node] = by_pose[parent] ? no_node : partners[node];
        if (partner != no_node) {
            partners[node] = partner;
            partners[partner] = node;
            by_pose[node] = by_pose[partner] = true;
        }
    }
    return has_limbs;
}

/// For each node, the one whose motion it takes: a child of its parent's partner with the opposite
/// name, or else with the same name. So the spine is its own partner. no_node if there is none.
std::vector<int> partners_by_name(const Rig& rig) {
    const auto count = static_cast<int>(rig.nodes.size());
    std::multimap<std::pair<int, std::string>, int> by_name;
    for (int node = 0; node < count; ++node) {
        const std::string name = lower_case(rig.nodes[node].name);
        by_name.insert({{rig.nodes[node].parent, name}, node});
        by_name.insert({{rig.nodes[node].parent, without_counter(name) + '#'}, node});
    }
    std::vector<int> partners(rig.nodes.size(), no_node);
    for (int node = 0; node < count; ++node) {
        const int parent = rig.nodes[node].parent;
        const int across = parent == no_node ? no_node : partners[parent];
        if (partners[node] != no_node || (parent != no_node && across == no_node)) {
            continue;
        }
        const std::string name = lower_case(rig.nodes[node].name);
        std::vector<std::string> wanted = opposite_names(name);
        append(wanted, opposite_names(without_counter(name) + '#'));
        int partner = across == parent ? node : no_node;
        if (partner == no_node) {
            wanted.push_back(name);
        }
        for (const std::string& other : wanted) {
            const auto found = by_name.lower_bound({across, other});
            if (found != by_name.end() && found->first == std::pair(across, other) &&
                partners[found->second] == no_node) {
                partner = found->second;
                by_name.erase(found);
                break;
            }
        }
        if (partner != no_node) {
            partners[node] = partner;
            partners[partner] = node;
        }
    }
    return partners;
}

bool has_pair(const std::vector<int>& partners) {
    int node = 0;
    return std::ranges::any_of(
        partners, [&](int partner) { return partner != node++ && partner != no_node; });
}

Vec3 signs_of(const Vec3& scale) {
    return scale.unaryExpr([](double part) { return part < 0 ? -1.0 : 1.0; });
}

Mat3 reflection_along(Eigen::Index axis) {
    return (Vec3::Ones() - 2 * Vec3::Unit(axis)).asDiagonal();
}

/// The flip nearest to `flip` that only reverses axes.
Mat3 along_axes(const Mat3& flip) {
    Vec3 signs = signs_of(flip.diagonal());
    if (signs.prod() * flip.determinant() < 0) {
        Eigen::Index least_sure = 0;
        flip.diagonal().cwiseAbs().minCoeff(&least_sure);
        signs[least_sure] *= -1;
    }
    return signs.asDiagonal();
}

/// Indexed by node + 1, so that the first is that of the file's own space. They come from the rest
/// pose, whatever way each bone is rolled. Where that pose is not symmetric, it tells only which
/// axes are reversed.
std::vector<Mat3> find_flips(const Rig& rig, const std::vector<int>& partners) {
    constexpr double most_asymmetry = 0.02; // Of a bone's length.
    const std::vector<Affine> rest = rest_pose(rig);
    const auto count = static_cast<int>(rig.nodes.size());
    const auto is_paired = [&](int node) {
        return partners[node] != no_node && partners[node] != node;
    };
    const auto offset = [&](int node) -> Vec3 {
        const int parent = rig.nodes[node].parent;
        return rest[node].translation() -
               (parent == no_node ? rig.to_world : rest[parent]).translation();
    };

    std::vector<Mat3> axes{rig.to_world.linear().colwise().normalized()};
    axes.reserve(rig.nodes.size() + 1);
    Vec3 spread = Vec3::Zero();
    for (int node = 0; node < count; ++node) {
        const Transform& local = rig.nodes[node].rest;
        axes.emplace_back(axes[rig.nodes[node].parent + 1] * local.rotation.toRotationMatrix() *
                          signs_of(local.scale).asDiagonal());
        if (is_paired(node)) {
            spread += (rest[node].translation() - rest[partners[node]].translation()).cwiseAbs();
        }
    }
    // The character may face along X at rest.
    const Mat3 symmetry = reflection_along(spread.z() > 2 * spread.x() ? 2 : 0);

    std::vector<bool> posed(axes.size(), spread.isZero());
    for (int node = 0; node < count; ++node) {
        if (is_paired(node) && distance(offset(node), symmetry * offset(partners[node])) >
                                   most_asymmetry * offset(node).norm() + 1e-6) {
            posed[rig.nodes[node].parent + 1] = true;
        }
    }
    std::vector<Mat3> flips{axes[0].transpose() * reflection_along(0) * axes[0]};
    flips.reserve(axes.size());
    for (int node = 0; node < count; ++node) {
        posed[node + 1] = posed[node + 1] || posed[rig.nodes[node].parent + 1];
        const Mat3 flip = axes[partners[node] + 1].transpose() * symmetry * axes[node + 1];
        flips.push_back(posed[node + 1] ? along_axes(flip) : flip);
    }
    return flips;
}

struct Mirror {
    Rig rig;
    std::vector<int> partners = find_partners(rig);
    std::vector<Mat3> flips = find_flips(rig, partners);
};

/// Makes a node's track from its partner's.
std::optional<Track> reflected_track(const Mirror& mirror, const Clip& clip, int index) {
    const int partner = index < std::ssize(mirror.partners) ? mirror.partners[index] : no_node;
    if (partner == no_node) {
        return clip.track(index);
    }
    const Node& node = mirror.rig.nodes[index];
    const Transform& partner_rest = mirror.rig.nodes[partner].rest;
    const Vec3 own = signs_of(node.rest.scale);
    const Vec3 other = signs_of(partner_rest.scale);
    const Mat3 parent_flip = mirror.flips[node.parent + 1];
    const Mat3 flip = mirror.flips[index + 1];
    const auto reflected = [=](const Transform& local, double) -> Transform {
        const Mat3 rotation = parent_flip.transpose() * local.rotation.toRotationMatrix() *
                              other.asDiagonal() * flip * own.asDiagonal();
        return {parent_flip.transpose() * local.translation, Quat(rotation).normalized(),
                own.cwiseProduct(flip.cwiseAbs2().transpose() * other.cwiseProduct(local.scale))};
    };
    if (std::optional<Track> track = clip.track(partner)) {
        return with_poses(std::move(*track), reflected);
    }
    const Transform still = reflected(partner_rest, 0);
    return same_pose(still, node.rest) ? std::nullopt : std::optional(still_track(still));
}

} // namespace

std::vector<int> find_partners(const Rig& rig) {
    std::vector<int> partners = partners_by_name(rig);
    pair_by_rest_pose(rig, partners, 0);
    // The character may face along X at rest.
    if (!has_pair(partners) && pair_by_rest_pose(rig, partners, 2) && !has_pair(partners)) {
        fail("--mirror: neither the names nor the rest pose show which bones are left and right. "
             "Export the character in a T-pose, or with names such as hand.l and hand.r");
    }
    return partners;
}

Clip mirror_clip(const Rig& rig, const Clip& clip) {
    Clip mirrored = as_edited(clip);
    mirrored.track = [clip, mirror = std::make_shared<const Mirror>(Mirror{rig})](int node) {
        return reflected_track(*mirror, clip, node);
    };
    return mirrored;
}

} // namespace trailbake
