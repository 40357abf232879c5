#pragma once

#include <string>

namespace trailbake {

/// The JSON Schema of recipes, made from the option table: the text of schemas/recipe.schema.json.
std::string recipe_schema();

} // namespace trailbake
