#include "trailbake/import/assimp/xml.h"

#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/import/encoding.h"

#include <algorithm>
#include <array>

namespace trailbake {
namespace {

/// Removes and returns the text before `mark`, and removes the mark.
std::string_view take_through(std::string_view& text, std::string_view mark) {
    const std::size_t end = text.find(mark);
    if (end == std::string_view::npos) {
        fail("the file is cut short: its XML is never closed. Copy it again");
    }
    const std::string_view taken = text.substr(0, end);
    text.remove_prefix(end + mark.size());
    return taken;
}

/// After "<": the rest of the tag, in whose quotes ">" may stand.
std::string_view take_tag(std::string_view& text) {
    const std::string_view start = text;
    for (;;) {
        const std::size_t mark = text.find_first_of(">\"'");
        const std::string_view letter = mark == std::string_view::npos ? ">" : text.substr(mark, 1);
        take_through(text, letter);
        if (letter == ">") {
            return start.substr(0, start.size() - text.size() - 1);
        }
        take_through(text, letter);
    }
}

std::string without_entities(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, char>, 5> entities{
        {{"&lt;", '<'}, {"&gt;", '>'}, {"&amp;", '&'}, {"&quot;", '"'}, {"&apos;", '\''}}};
    std::string plain;
    while (!text.empty()) {
        const auto entity = std::find_if(entities.begin(), entities.end(), [&](const auto& known) {
            return text.starts_with(known.first);
        });
        plain += entity == entities.end() ? text.front() : entity->second;
        text.remove_prefix(entity == entities.end() ? 1 : entity->first.size());
    }
    return as_utf8(plain);
}

} // namespace

std::string XmlElement::attribute(std::string_view key) const {
    for (std::string_view rest = attributes; rest.find('=') != std::string_view::npos;) {
        const std::string_view found = trim(take_through(rest, "="));
        const std::string_view quote = trim(rest).substr(0, 1);
        take_through(rest, quote);
        const std::string_view value = take_through(rest, quote);
        if (found == key) {
            return without_entities(value);
        }
    }
    return {};
}

const XmlElement& XmlElement::child(std::string_view child_name) const {
    static const XmlElement none;
    const auto found = std::find_if(children.begin(), children.end(), [&](const XmlElement& item) {
        return item.name == child_name;
    });
    return found == children.end() ? none : *found;
}

XmlElement parse_xml(std::string_view text) {
    std::vector<XmlElement> open(1);
    for (std::size_t count = 0; open.front().children.empty();) {
        const std::string_view before = take_through(text, "<");
        if (open.back().children.empty() && trim(open.back().text).empty()) {
            open.back().text = before;
        }
        if (text.starts_with('!') || text.starts_with('?')) {
            take_through(text, text.starts_with("!--")  ? "-->"
                               : text.starts_with("![") ? "]]>"
                                                        : ">");
            continue;
        }
        const std::string_view tag = take_tag(text);
        if (!tag.starts_with('/')) {
            if (open.size() > limits::nesting || ++count > limits::records) {
                fail("its XML is past the limit of {} levels or {} elements. Export one character",
                     limits::nesting, limits::records);
            }
            const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/"));
            open.push_back({name, tag.substr(name.size())});
        } else if (open.size() < 2 || trim(tag.substr(1)) != open.back().name) {
            fail("its XML is damaged: <{}> closes nothing. Export it again",
                 as_utf8(tag.substr(0, 40)));
        }
        if (tag.starts_with('/') || tag.ends_with('/')) {
            open[open.size() - 2].children.push_back(std::move(open.back()));
            open.pop_back();
        }
    }
    return std::move(open.front().children.front());
}

} // namespace trailbake
