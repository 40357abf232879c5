#include "trailbake/import/fbx/document.h"

#include "trailbake/core/text.h"

#include <array>
#include <unordered_map>

namespace trailbake::fbx {
namespace {

/// After the name, type, label and flags.
constexpr std::size_t first_property_value = 4;

PropertyTable read_property_table(const Record& owner) {
    PropertyTable table;
    for_each_child(child_of(owner, "Properties70"), [&](const Record& property) {
        check_record_count(table.size(), "properties");
        table[values_of(property).text(0)] = property;
    });
    return table;
}

Values find_property(const Properties& properties, std::string_view name) {
    for (const PropertyTable* table : {&properties.own, properties.defaults}) {
        if (table != nullptr && table->contains(name)) {
            return values_of(table->at(name));
        }
    }
    return {};
}

double read_ticks_per_second(const Document& document) {
    constexpr double newer_ticks_per_second = 141'120'000;
    constexpr std::int64_t old_definition = 127; // The TCDefinition of the usual unit.
    const Record header = section_of(document, "FBXHeaderExtension");
    const Values definition = child_values(child_of(header, "OtherFlags"), "TCDefinition");
    const bool stated =
        child_values(header, "FBXHeaderVersion").integer(0) >= 1004 && !definition.items.empty();
    const bool new_unit =
        stated ? definition.integer(0) != old_definition : document.container.version >= 8000;
    return new_unit ? newer_ticks_per_second : usual_ticks_per_second;
}

void read_sections(Document& document) {
    const std::int64_t version = document.container.version;
    if (version == 0) {
        fail("it states no FBX version, so it is damaged or from FBX 5 or older. Export it again "
             "as FBX 2011 or newer");
    }
    if (version < 7000) {
        fail("this is FBX {}.{}, and trailbake reads FBX 7. Open it in Maya, 3ds Max or Autodesk's "
             "FBX Converter and export it again as FBX 2011 or newer",
             version / 1000, version % 1000 / 100);
    }
    for_each_child(document.container.root, [&](const Record& section) {
        check_record_count(document.sections.size(), "sections");
        document.sections.emplace(section.name, section);
    });
    for (const std::string_view name : {"Objects", "Connections"}) {
        if (section_of(document, name).children.data() == nullptr) {
            fail("the file is cut short or damaged: it has no {}. Copy or export it again", name);
        }
    }
    for_each_child(section_of(document, "Definitions"), [&](const Record& type) {
        check_record_count(document.templates.size(), "templates");
        document.templates.emplace(values_of(type).text(0),
                                   read_property_table(child_of(type, "PropertyTemplate")));
    });
}

void read_objects_and_links(Document& document) {
    std::unordered_map<std::int64_t, std::size_t> places;
    for_each_child(section_of(document, "Objects"), [&](const Record& record) {
        check_record_count(document.objects.size(), "objects");
        const Values values = values_of(record);
        if (record.name == "Model") {
            if (document.models.size() == limits::nodes) {
                fail("the nodes are past the limit of {}. Export the character alone",
                     limits::nodes);
            }
            document.models.push_back(document.objects.size());
        }
        places.emplace(values.integer(0), document.objects.size());
        document.objects.push_back({record, values.text(2), values.integer(0)});
    });
    places.erase(0); // The root, which is no object.

    for_each_child(section_of(document, "Connections"), [&](const Record& record) {
        check_record_count(document.links.size(), "connections");
        const Values values = values_of(record);
        const auto source = places.find(values.integer(1));
        const auto target = places.find(values.integer(2));
        if (source != places.end() && target != places.end()) {
            document.links.push_back({source->second, target->second, values.text(3)});
        }
    });
    std::ranges::stable_sort(document.links, {}, &Link::target);
}

constexpr double ntsc = 1000.0 / 1001;
constexpr int custom_mode = 14;
/// Frames a second for each TimeMode.
constexpr std::array<double, 19> mode_rates{
    30, 120, 100,  60,        50, 48, 30, 30,        30 * ntsc, 30 * ntsc,
    25, 24,  1000, 24 * ntsc, 0,  96, 72, 60 * ntsc, 120 * ntsc};

} // namespace

double Properties::real(std::string_view name, double fallback) const {
    return find_property(*this, name).real(first_property_value, fallback);
}

std::int64_t Properties::integer(std::string_view name, std::int64_t fallback) const {
    return find_property(*this, name).integer(first_property_value, fallback);
}

std::string Properties::text(std::string_view name) const {
    const Record found = own.contains(name) ? own.at(name) : Record();
    return plain_text(found, values_of(found).text(first_property_value));
}

Vec3 Properties::vector(std::string_view name, const Vec3& fallback) const {
    const Values values = find_property(*this, name);
    return {values.real(first_property_value, fallback.x()),
            values.real(first_property_value + 1, fallback.y()),
            values.real(first_property_value + 2, fallback.z())};
}

std::shared_ptr<const Document> read_document(Bytes bytes) {
    auto document = std::make_shared<Document>();
    document->bytes = std::move(bytes);
    document->container = open_container(document->bytes);
    read_sections(*document);
    document->ticks_per_second = read_ticks_per_second(*document);
    read_objects_and_links(*document);
    return document;
}

void check_record_count(std::size_t count, std::string_view what) {
    if (count >= limits::records) {
        fail("the {} are past the limit of {}. Export fewer takes in each file", what,
             limits::records);
    }
}

Record section_of(const Document& document, std::string_view name) {
    return document.sections.contains(name) ? document.sections.at(name) : Record();
}

std::string name_of(const Object& object) {
    std::string_view stored = values_of(object.record).text(1);
    if (object.record.syntax.binary) {
        return to_utf8(stored.substr(0, stored.find(std::string_view("\0\1", 2))));
    }
    if (const std::size_t split = stored.find("::"); split != std::string_view::npos) {
        stored.remove_prefix(split + 2);
    }
    return to_utf8(plain_text(object.record, stored));
}

Properties properties_of(const Document& document, const Record& record) {
    const auto found = document.templates.find(record.name);
    return {read_property_table(record),
            found == document.templates.end() ? nullptr : &found->second};
}

Properties properties_of(const Document& document, std::size_t object) {
    return properties_of(document, document.objects[object].record);
}

std::vector<Link> links_to(const Document& document, std::size_t target, std::string_view type,
                           std::optional<std::string_view> property) {
    const std::span links(std::ranges::lower_bound(document.links, target, {}, &Link::target),
                          std::ranges::upper_bound(document.links, target, {}, &Link::target));
    return filtered(std::vector(links.begin(), links.end()), [&](const Link& link) {
        return document.objects[link.source].record.name == type &&
               (!property || link.property == *property);
    });
}

std::vector<std::size_t> objects_of(const Document& document, std::string_view type) {
    return filtered(tabulate(document.objects.size(), std::identity()),
                    [&](std::size_t place) { return document.objects[place].record.name == type; });
}

std::string relative_name(const Record& record) {
    std::string name =
        to_utf8(plain_text(record, child_values(record, "RelativeFilename").text(0)));
    std::ranges::replace(name, '\\', '/');
    return name;
}

Bytes embedded_image(const Document& document, const std::string& name) {
    for (const std::size_t video : objects_of(document, "Video")) {
        if (const Object& object = document.objects[video]; relative_name(object.record) == name) {
            if (Bytes content = read_blob(child_of(object.record, "Content")); !content.empty()) {
                return content;
            }
        }
    }
    return {};
}

double read_frame_rate(const Document& document) {
    const Properties settings = properties_of(document, section_of(document, "GlobalSettings"));
    const std::int64_t mode = settings.integer("TimeMode");
    if (mode == custom_mode) {
        const double custom = settings.real("CustomFrameRate");
        return custom > 0 ? custom : mode_rates.front();
    }
    return mode_rates[static_cast<std::uint64_t>(mode) < mode_rates.size() ? mode : 0];
}

int time_mode_of(double rate) {
    // Never 0 (the default), 7 and 8 (drop-frame), or 18, which older readers lack.
    for (const int mode : {1, 2, 3, 4, 5, 6, 9, 10, 11, 12, 13, 15, 16, 17}) {
        if (std::abs(mode_rates[mode] - rate) < 1e-9) {
            return mode;
        }
    }
    return custom_mode;
}

} // namespace trailbake::fbx
