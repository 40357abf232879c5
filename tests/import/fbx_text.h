#pragma once

#include "trailbake/import/scene.h"

namespace trailbake::test {

constexpr double fbx_ticks = 46'186'158'000;

// The bits of KeyAttrFlags. A key has one of these kinds.
constexpr unsigned key_hold = 0x2;
constexpr unsigned key_linear = 0x4;
constexpr unsigned key_auto = 0x108;
constexpr unsigned key_tcb = 0x208;
constexpr unsigned key_user = 0x408;

// It may add these.
constexpr unsigned key_hold_next = 0x100;
constexpr unsigned key_broken = 0x800;
constexpr unsigned key_clamp = 0x1000;
constexpr unsigned key_time_independent = 0x2000;
constexpr unsigned key_progressive_clamp = 0x4000 | key_time_independent;
constexpr unsigned key_both_weighted = 0x3000000;

struct FbxKey {
    double seconds = 0;
    double value = 0;
    unsigned flags = key_linear;
    std::array<float, 3> data{};
};

/// A P record.
std::string fbx_property(std::string_view name, std::string_view values);

/// The third word of a key's data.
float fbx_weights(unsigned right, unsigned next_left);

/// Builds a small ASCII FBX file, in metres, whose take "Take 001" runs from 0 to 4 s.
struct FbxText {
    int version = 7400;
    double ticks = fbx_ticks;
    std::string header;
    std::string settings = fbx_property("UnitScaleFactor", "100");
    std::string definitions;
    std::string take = fbx_property("LocalStop", "184744632000");
    std::string objects;
    std::string connections;
    std::string ending;
    int last_id = 2; ///< The take is 1 and its base layer 2.

    /// Each of these returns the new object's id.
    int object(std::string_view type, std::string_view name, std::string_view subtype,
               std::string_view properties, std::string_view records = "");
    int model(std::string_view name, std::string_view properties = "", int parent = 0);
    int layer(std::string_view properties, int stack = 1);
    int curve_node(int target, std::string_view property, std::string_view defaults, int layer = 2);

    void connect(int source, int target, std::string_view property = "");
    void curve(int node, std::string_view axis, const std::vector<FbxKey>& keys,
               std::string_view records = "");
    /// Keys one axis, such as "X", of a model's property.
    void animate(int model, std::string_view property, std::string_view axis,
                 const std::vector<FbxKey>& keys, int layer = 2);

    std::string text() const;
    Scene read() const;
};

} // namespace trailbake::test
