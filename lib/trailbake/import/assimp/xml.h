#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trailbake {

/// Enough of XML to check a Collada file before Assimp sees it. Views are of the parsed text.
struct XmlElement {
    std::string_view name;
    std::string_view attributes;
    std::string_view text; ///< Up to the first child.
    std::vector<XmlElement> children;

    /// With entities replaced; empty if absent.
    std::string attribute(std::string_view key) const;
    /// The first child with this name; an empty element if there is none.
    const XmlElement& child(std::string_view child_name) const;
};

/// The root element. Throws if a tag is never closed, or past the limits on nesting and count.
XmlElement parse_xml(std::string_view text);

} // namespace trailbake
