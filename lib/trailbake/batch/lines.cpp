#include "trailbake/batch/lines.h"

#include "trailbake/core/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <tuple>
#include <vector>

namespace trailbake {
namespace {

/// An object or a list that the parser is within.
struct OpenValue {
    std::string place;
    bool is_list = false;
    std::size_t items = 0;
    std::string member; ///< The place of the member or item being read.
};

} // namespace

std::optional<std::size_t> line_of_fault(const std::string& recipe, std::string_view message) {
    using Step = Json::parse_event_t;
    std::istringstream stream(recipe);
    std::size_t longest = 0;
    std::streamoff position = 0;
    const auto consider = [&](const std::string& start) {
        if (start.size() > longest && message.starts_with(start)) {
            longest = start.size();
            position = std::max<std::streamoff>(stream.tellg() - std::streamoff{1}, 0);
        }
    };
    std::vector<OpenValue> open(1);
    const auto follow = [&](int, Step event, const Json& value) {
        OpenValue& within = open.back();
        if (event == Step::object_end || event == Step::array_end) {
            open.pop_back();
        } else if (event == Step::key) {
            const auto key = value.get<std::string>();
            const bool top = within.place.empty();
            within.member = top ? key : fmt::format("{}.{}", within.place, key);
            consider(within.member);
            consider(
                fmt::format("{}: unknown key '{}'", top ? "the top level" : within.place, key));
        } else {
            if (within.is_list) {
                within.member = fmt::format("{}[{}]", within.place, within.items++);
                consider(within.member);
            }
            if (event != Step::value) {
                open.push_back({within.member, event == Step::array_start});
            }
        }
        return true;
    };
    std::ignore = Json::parse(stream, follow, false, true);
    if (longest == 0) {
        return std::nullopt;
    }
    return 1 + std::count(recipe.begin(), recipe.begin() + position, '\n');
}

} // namespace trailbake
