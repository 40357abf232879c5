#include "trailbake/batch/schema.h"

#include "trailbake/batch/recipe.h"
#include "trailbake/batch/words.h"
#include "trailbake/core/error.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

Json reference_to(const std::string& definition) {
    return {{"$ref", "#/definitions/" + definition}};
}

/// null takes away a value that the defaults or a preset gave.
Json option_schema(const Option& option) {
    const std::string fallback = default_text(option);
    Json schema{{"description", option.help + (fallback.empty() ? "." : ". Default: " + fallback)}};
    if (!option.choices.empty()) {
        schema["enum"] = option.choices;
        schema["enum"].push_back(nullptr);
        return schema;
    }
    Json& types = schema["type"];
    types.push_back(option.shape == Shape::flag ? "boolean" : "string");
    const bool is_text =
        option.shape == Shape::flag || option.shape == Shape::text || option.shape == Shape::path;
    if (!is_text && option.shape != Shape::points_or_file) {
        types.push_back("number");
    }
    if ((!is_text && option.shape != Shape::number) || option.repeatable ||
        option.name == "input") {
        types.push_back("array");
    }
    types.push_back("null");
    return schema;
}

/// An option that several kinds have is described as each of them does.
Json options_schema(const std::vector<Kind>& kinds) {
    Json properties = Json::parse(R"({
      "kind": {"description": "The command that this bake runs.", "enum": []},
      "preset": {"description": "Presets to apply first, in order.",
                 "type": ["string", "array"], "items": {"type": "string"}},
      "overrides": {"description": "For each clip name or glob, options that differ for it.",
                    "type": "object", "additionalProperties": {"$ref": "#/definitions/options"}}})");
    for (const Kind kind : kinds) {
        properties["kind"]["enum"].push_back(kind_name(kind));
        for (const Option& option : options_of(kind)) {
            const Json schema = option_schema(option);
            Json& slot = properties[option.name];
            if (slot.is_null()) {
                slot = schema;
            } else if (slot.contains("anyOf")) {
                slot["anyOf"].push_back(schema);
            } else if (slot != schema) {
                slot = {{"description", slot.at("description")}, {"anyOf", {slot, schema}}};
            }
        }
    }
    return {{"type", "object"}, {"additionalProperties", false}, {"properties", properties}};
}

} // namespace

std::string recipe_schema() {
    Json schema = Json::parse(R"({
      "$schema": "http://json-schema.org/draft-07/schema#",
      "title": "trailbake recipe",
      "description": "Keys are the long flags without their dashes. Paths start from the recipe's folder.",
      "type": "object",
      "required": ["version", "bakes"],
      "additionalProperties": false,
      "properties": {
        "$schema": {"type": "string"},
        "version": {"description": "Of the recipe format."},
        "defaults": {"description": "Options for every bake whose kind has them.",
                     "allOf": [{"$ref": "#/definitions/options"}]},
        "presets": {"description": "Named sets of options.", "type": "object",
                    "additionalProperties": {"$ref": "#/definitions/options"}},
        "bakes": {"description": "Each is one command, run for each of its inputs.",
                  "type": "array", "minItems": 1,
                  "items": {"allOf": [{"$ref": "#/definitions/options"}]}}}})");
    schema["properties"]["version"]["const"] = recipe_version;
    schema["definitions"]["options"] = options_schema(recipe_kinds());
    for (const Kind kind : recipe_kinds()) {
        Json names = options_schema({kind});
        Json& allowed = schema["definitions"][kind_name(kind)]["propertyNames"]["enum"];
        for (const auto& property : names.at("properties").items()) {
            allowed.push_back(property.key());
        }
        const Json has_kind{{"required", {"kind"}},
                            {"properties", {{"kind", {{"const", kind_name(kind)}}}}}};
        schema["properties"]["bakes"]["items"]["allOf"].push_back(
            {{"if", has_kind}, {"then", reference_to(kind_name(kind))}});
    }
    return format_json(schema);
}

} // namespace trailbake
