#include "trailbake/review/picture/encode.h"

#include <algorithm>

namespace trailbake {
namespace {

struct ColorBin {
    std::size_t index = 0;
    Vec3 color = Vec3::Zero();
    double weight = 0;
};

struct ColorGroup {
    std::span<ColorBin> bins;
    Vec3 mean = Vec3::Zero();
    Vec3 spread = Vec3::Zero(); ///< The weighted sum of squares about the mean.
};

ColorGroup group_of(std::span<ColorBin> bins) {
    ColorGroup group{bins};
    double weight = 0;
    for (const ColorBin& bin : bins) {
        group.mean += bin.color * bin.weight;
        weight += bin.weight;
    }
    group.mean /= weight;
    for (const ColorBin& bin : bins) {
        group.spread += (bin.color - group.mean).cwiseAbs2() * bin.weight;
    }
    return group;
}

std::vector<ColorBin> used_bins(std::span<const Image> pictures, std::size_t count) {
    std::vector<ColorBin> bins(count);
    for (const Image& picture : pictures) {
        for (std::size_t at = 0; at < picture.rgba.size(); at += 4) {
            const std::uint8_t* rgb = &picture.rgba[at];
            ColorBin& bin = bins[color_bin(rgb)];
            bin = {color_bin(rgb), bin.color + Vec3(rgb[0], rgb[1], rgb[2]), bin.weight + 1};
        }
    }
    std::erase_if(bins, [](const ColorBin& bin) { return bin.weight == 0; });
    for (ColorBin& bin : bins) {
        bin.color /= bin.weight;
    }
    return bins;
}

} // namespace

Palette choose_palette(std::span<const Image> pictures, std::size_t most_colors) {
    Palette palette{{}, std::vector<std::uint8_t>(std::size_t{1} << 18U)};
    std::vector<ColorBin> bins = used_bins(pictures, palette.by_bin.size());
    std::vector groups{group_of(bins)};
    while (groups.size() < std::min(most_colors, bins.size())) {
        ColorGroup& widest = *std::ranges::max_element(groups, {}, [](const ColorGroup& group) {
            return group.bins.size() > 1 ? group.spread.maxCoeff() : -1;
        });
        Eigen::Index axis = 0;
        widest.spread.maxCoeff(&axis);
        const std::span<ColorBin> all = widest.bins;
        const auto above = std::stable_partition(all.begin(), all.end(), [&](const ColorBin& bin) {
            return bin.color[axis] <= widest.mean[axis];
        });
        const auto count = std::clamp<std::size_t>(above - all.begin(), 1, all.size() - 1);
        widest = group_of(all.first(count));
        groups.push_back(group_of(all.subspan(count)));
    }
    for (const ColorGroup& group : groups) {
        for (const ColorBin& bin : group.bins) {
            palette.by_bin[bin.index] = static_cast<std::uint8_t>(palette.colors.size());
        }
        const auto byte = [&](int channel) {
            return static_cast<std::uint8_t>(std::lround(group.mean[channel]));
        };
        palette.colors.push_back({byte(0), byte(1), byte(2)});
    }
    return palette;
}

} // namespace trailbake
