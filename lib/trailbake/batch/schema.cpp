#include "trailbake/batch/recipe.h"

namespace trailbake {
namespace {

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
    const bool is_text = option.form == ValueForm::flag || option.form == ValueForm::text;
    types.push_back(option.form == ValueForm::flag ? "boolean" : "string");
    if (!is_text && option.form != ValueForm::points_or_file) {
        types.push_back(option.form == ValueForm::object ? "object" : "number");
    }
    if ((!is_text && option.form != ValueForm::number) || option.repeatable ||
        option.role == Option::Role::input || option.role == Option::Role::weapon) {
        types.push_back("array");
    }
    types.push_back("null");
    return schema;
}

/// An option that several kinds have is described as each of them does.
Json options_schema() {
    Json properties = Json::parse(R"({
      "kind": {"description": "The command that this bake runs.", "enum": []},
      "preset": {"description": "Presets to apply first, in order.",
                 "type": ["string", "array"], "items": {"type": "string"}},
      "overrides": {"description": "For each clip name or glob, options that differ for it.",
                    "type": "object", "additionalProperties": {"$ref": "#/definitions/options"}}})");
    for (const KindRow& kind : all_kinds()) {
        properties["kind"]["enum"].push_back(kind.name);
        for (const Option& option : kind.options) {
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
    schema["definitions"]["options"] = options_schema();
    for (const KindRow& kind : all_kinds()) {
        schema["definitions"][kind.name]["propertyNames"]["enum"] = keys_of({&kind, 1});
        const Json has_kind{{"required", {"kind"}},
                            {"properties", {{"kind", {{"const", kind.name}}}}}};
        schema["properties"]["bakes"]["items"]["allOf"].push_back(
            {{"if", has_kind}, {"then", {{"$ref", fmt::format("#/definitions/{}", kind.name)}}}});
    }
    return format_json(schema);
}

} // namespace trailbake
