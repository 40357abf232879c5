#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/math.h"
#include "trailbake/import/fbx/record.h"

#include <map>
#include <memory>
#include <optional>

namespace trailbake::fbx {

/// FBX's unit of time, unless a file's header asks for the newer one.
constexpr double usual_ticks_per_second = 46'186'158'000;

/// The P records of an object by name.
using PropertyTable = std::map<std::string_view, Record>;

/// An object's own properties, over those of its type's template.
struct Properties {
    PropertyTable own;
    const PropertyTable* defaults = nullptr;

    double real(std::string_view name, double fallback = 0) const;
    std::int64_t integer(std::string_view name, std::int64_t fallback = 0) const;
    std::string text(std::string_view name) const; ///< Of the object itself.
    Vec3 vector(std::string_view name, const Vec3& fallback = Vec3::Zero()) const;
};

struct Object {
    Record record; ///< Its name is the object's type, such as "Model".
    std::string_view subtype;
    std::int64_t id = 0;
};

/// A connection from one object to another, or to a property of it. Both are places in `objects`.
struct Link {
    std::size_t source = 0;
    std::size_t target = 0;
    std::string_view property;
};

/// The objects of an FBX 7 file and how they connect. Its records are views of `bytes`.
struct Document {
    Bytes bytes;
    Container container;
    std::map<std::string_view, Record> sections; ///< The top-level records.
    std::map<std::string_view, PropertyTable> templates;
    double ticks_per_second = 0;
    std::vector<Object> objects;     ///< In file order.
    std::vector<std::size_t> models; ///< The object of each node, by the node's number.
    std::vector<Link> links;         ///< By target, and in file order for each.
};

/// Throws for FBX 6 and older, and for a damaged file.
std::shared_ptr<const Document> read_document(Bytes bytes);

/// Throws if one more than `count` of `what` would pass limits::records.
void check_record_count(std::size_t count, std::string_view what);

/// A top-level record; an empty one if the file has none.
Record section_of(const Document& document, std::string_view name);

/// Without its class, and with ASCII's escapes undone.
std::string name_of(const Object& object);

Properties properties_of(const Document& document, const Record& record);
Properties properties_of(const Document& document, std::size_t object); ///< A place in `objects`.

/// The links to `target` from objects of one type; with `property`, only those to that.
std::vector<Link> links_to(const Document& document, std::size_t target, std::string_view type,
                           std::optional<std::string_view> property = {});

/// The places in `objects` of all those of one type.
std::vector<std::size_t> objects_of(const Document& document, std::string_view type);

/// The path of a Video's or a Texture's file, with forward slashes.
std::string relative_name(const Record& record);

/// The file of that name. Of several Video objects for one file, at most one holds it.
Bytes embedded_image(const Document& document, const std::string& name);

/// The frames a second that the file states.
double read_frame_rate(const Document& document);

/// The TimeMode that states this rate. For an unusual one it defers to CustomFrameRate.
int time_mode_of(double rate);

} // namespace trailbake::fbx
