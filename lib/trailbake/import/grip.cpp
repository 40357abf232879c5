#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/blade.h"

namespace trailbake {
namespace {

struct Finger {
    Vec3 knuckle;
    Vec3 end;
    std::size_t joints = 0;
    bool is_named_thumb = false;
};

/// One for each child of the hand, along the bones to its farthest descendant.
std::vector<Finger> find_fingers(const Rig& rig, int hand, const Affine& to_hand) {
    const std::vector<Affine> rest = rest_pose(rig);
    const auto place = [&](int node) { return Vec3(to_hand * rest[node].translation()); };
    std::vector<Finger> fingers;
    // A node's descendants follow it directly.
    for (int node = hand + 1; node < std::ssize(rig.nodes) && is_within(rig, node, hand); ++node) {
        if (rig.nodes[node].parent == hand) {
            fingers.push_back({Vec3::Zero(), Vec3::Zero()});
        }
        if (rig.nodes[node].has_mesh || rig.nodes[node].of_effect ||
            place(node).norm() <= fingers.back().end.norm()) {
            continue;
        }
        Finger& finger = fingers.back() = {place(node), place(node)};
        for (int joint = node; joint != hand; joint = rig.nodes[joint].parent) {
            constexpr double metacarpal = 0.35; // Of the way to the end. Such a bone starts nearer.
            if (place(joint).norm() > metacarpal * finger.end.norm()) {
                finger.knuckle = place(joint);
            }
            finger.is_named_thumb |= matches_glob("*thumb*", lower_case(rig.nodes[joint].name));
            ++finger.joints;
        }
    }
    // A socket or a twist bone is no finger, unless all are as short.
    const auto is_single = [](const Finger& finger) { return finger.joints == 1; };
    std::erase_if(fingers, [](const Finger& finger) { return finger.joints == 0; });
    if (!std::ranges::all_of(fingers, is_single)) {
        std::erase_if(fingers, is_single);
    }
    return fingers;
}

} // namespace

Affine find_grip(const Rig& rig, int hand) {
    const Affine to_hand = space_at_rest(rig, hand).inverse();
    std::vector<Finger> fingers = find_fingers(rig, hand, to_hand);
    if (fingers.size() < 2) {
        fail("'{}' has no thumb and fingers below it. Give the hand's own bone, or leave --grip "
             "out and place the weapon with --weapon-offset and --weapon-rotation",
             rig.nodes[hand].name);
    }
    // Without a name, the thumb is the one that starts nearest to the wrist.
    std::ranges::sort(fingers, {}, [](const Finger& finger) {
        return std::pair(finger.is_named_thumb, -finger.knuckle.norm());
    });
    const Finger thumb = fingers.back();
    fingers.pop_back();
    Vec3 palm = Vec3::Zero(); // From the wrist to the middle of the knuckles.
    Vec3 curl = thumb.end;
    for (const Finger& finger : fingers) {
        palm += finger.knuckle / static_cast<double>(fingers.size());
        curl += finger.end - finger.knuckle;
    }
    const Vec3 along = palm.normalized();
    const auto ends = std::ranges::minmax(fingers, {}, [&](const Finger& finger) {
        return finger.knuckle.dot(thumb.end - along * thumb.end.dot(along));
    });
    const Vec3 row = fingers.size() > 1 ? Vec3(ends.max.knuckle - ends.min.knuckle) : thumb.knuckle;
    const Vec3 across = (row - along * row.dot(along)).normalized();
    // The thumb and fingers bend toward the palm. A flat hand faces down, or else toward the body.
    const Vec3 wrist = to_hand.inverse().translation();
    curl += to_hand.linear() * Vec3(-std::copysign(0.5, wrist.x()), -1, 0) * (0.1 * palm.norm());
    const Vec3 normal = along.cross(across);
    const Vec3 inside = normal * std::copysign(0.3 * palm.norm(), normal.dot(curl));
    return to_matrix({palm * 0.85 + inside, rotation_from_axes(across, along)});
}

} // namespace trailbake
