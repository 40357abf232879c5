#include "trailbake/bake/options/option.h"

#include "trailbake/core/text.h"

namespace trailbake {
namespace {

/// A shown value, as it is typed on the command line.
std::string typed(const Json& value, bool is_pair = false) {
    if (!value.is_array()) {
        return value.is_string() ? value.get<std::string>() : format_json_line(value);
    }
    return join(mapped(value, [](const Json& part) { return typed(part, true); }),
                is_pair ? ":" : ",");
}

} // namespace

void Given::only_if(bool applies, std::initializer_list<const char*> asked,
                    std::string_view remedy) const {
    for (const char* name : asked) {
        if (!applies && has(name)) {
            fail("--{} has no effect {}", name, remedy);
        }
    }
}

void Given::one_of(std::initializer_list<const char*> asked) const {
    const char* first = nullptr;
    for (const char* name : asked) {
        if (has(name) && first != nullptr) {
            fail("--{} and --{} do not go together. Give one of them", first, name);
        }
        first = has(name) ? name : first;
    }
}

std::string default_text(const Option& option) {
    const Json value = option.show({});
    return value.is_null() || value.is_boolean() ? "" : typed(value);
}

} // namespace trailbake
