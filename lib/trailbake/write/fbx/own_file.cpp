#include "trailbake/write/fbx/effect.h"

namespace trailbake::fbx {
namespace {

Element header_section(int version) {
    return block(element("FBXHeaderExtension"),
                 {element("FBXHeaderVersion", 1003), element("FBXVersion", version),
                  element("EncryptionType", 0),
                  block(element("CreationTimeStamp"),
                        {element("Version", 1000), element("Year", 1970), element("Month", 1),
                         element("Day", 1), element("Hour", 10), element("Minute", 0),
                         element("Second", 0), element("Millisecond", 0)}),
                  element("Creator", "trailbake")});
}

Element settings_section(double frame_rate) {
    return block(
        element("GlobalSettings"),
        {element("Version", 1000),
         property_list({integer_property("UpAxis", 1), integer_property("UpAxisSign", 1),
                        integer_property("FrontAxis", 2), integer_property("FrontAxisSign", 1),
                        integer_property("CoordAxis", 0), integer_property("CoordAxisSign", 1),
                        real_property("UnitScaleFactor", 1),
                        real_property("OriginalUnitScaleFactor", 1),
                        enum_property("TimeMode", time_mode_of(frame_rate)),
                        real_property("CustomFrameRate", frame_rate)})});
}

/// In centimetres with +Y up, which Unity and Unreal both take without scaling a node.
Builder empty_file(double frame_rate) {
    Builder file{.frame_rate = frame_rate};
    file.root.children = {
        header_section(static_cast<int>(file.version)),
        element("Creator", "trailbake"),
        settings_section(frame_rate),
        block(element("Documents"),
              {element("Count", 1), block(element("Document", file.last_id, "", "Scene"),
                                          {element("RootNode", Id{0})})}),
        block(element("References"), {}),
        block(element("Definitions"), {element("Version", 100)}),
        block(element("Objects"), {}),
        block(element("Connections"), {}),
        block(element("Takes"), {element("Current", "")})};
    add_fixed_seal(file);
    return file;
}

/// An FBX file states one frame rate. This is the least multiple of the fastest animation's that
/// every rate divides, or else the first to reach `high_rate`, where little is lost between frames.
double common_rate(const EffectFile& effect) {
    constexpr double high_rate = 600;
    std::vector<double> rates = mapped(effect.clips, [](const HostClip& host) {
        return host.key_rate.in_clip(host.clip.frame_rate).value_or(30);
    });
    rates.resize(std::max<std::size_t>({rates.size(), effect.baked.animations.size(), 1}), 30);
    for (std::size_t index = 0; index < effect.baked.animations.size(); ++index) {
        const double own = effect.baked.animations[index].rate;
        rates[index] = own > 0 ? own : rates[index];
    }
    const double fastest = std::ranges::max(rates);
    for (int multiple = 1;; ++multiple) {
        const double common = fastest * multiple;
        const auto divides = [&](double rate) {
            return std::abs(std::remainder(common, rate)) < 1e-6;
        };
        if (common >= high_rate || std::ranges::all_of(rates, divides)) {
            return common;
        }
    }
}

} // namespace
} // namespace trailbake::fbx

trailbake::Bytes trailbake::write_fbx(EffectFile&& effect) {
    using namespace fbx;
    Builder file = empty_file(common_rate(effect));
    const auto timelines = mapped(effect.baked.animations, [&](const Animation& animation) {
        return add_take(file, animation.name, animation.duration);
    });
    add_bounds_triangle(effect.baked);
    constexpr double centimetres_per_metre = 100;
    add_effect(file, effect, {Affine(Eigen::Scaling(centimetres_per_metre))}, timelines);
    return finish_file(std::move(file));
}
