#pragma once

#include "trailbake/core/math.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/write/fbx/tree.h"

#include <set>

namespace trailbake::fbx {

/// Of an object. 0 is the scene's root.
using Id = std::int64_t;

/// A file under construction. Objects are only ever appended, to an empty file or to a copy of a
/// character's.
struct Builder {
    Tree tree;
    double frame_rate = 30;
    double ticks_per_second = usual_ticks_per_second;
    std::set<Id> taken; ///< What the tree used at the start.
    Id last_id = 1'000'000;
};

/// In centimetres with +Y up, which Unity and Unreal both take without scaling a node.
Builder empty_file(double frame_rate);
constexpr double centimetres_per_metre = 100;

Builder continue_file(Tree tree, double frame_rate, double ticks_per_second);

struct ObjectKind {
    std::string_view record;
    std::string_view type; ///< The class that goes with its name.
    std::string_view subtype;
};

Id add_object(Builder& file, const ObjectKind& kind, std::string_view name,
              std::vector<Element> children);

/// To the target itself, or to one of its properties.
void connect(Builder& file, Id source, Id target, std::string_view property = "");

Element property_list(std::vector<Element> properties);

// "Animatable" properties, whose type has no label.
Element vector_property(std::string_view name, std::string_view type, const Vec3& value);
Element number_property(std::string_view name, double value);

Element enum_property(std::string_view name, int value);
Element time_property(std::string_view name, std::int64_t ticks);

Element user_text(std::string_view name, std::string_view text);
Element user_number(std::string_view name, double value);
Element user_flag(std::string_view name, bool value);

/// Counts the objects, as readers expect, and gives the file's bytes.
std::string finish_file(Builder file);

} // namespace trailbake::fbx
