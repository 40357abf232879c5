#pragma once

#include "trailbake/core/error.h"
#include "trailbake/core/math.h"

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace trailbake {

/// Our own JSON, which keeps its keys in order.
using Json = nlohmann::ordered_json;

/// A file that users type: comments are allowed, a repeated key is not.
/// Throws with the line and column of a fault.
Json parse_json(std::string_view text);

/// Places in a document, as Error has them.
std::string member_place(const std::string& object, const std::string& key);
std::string item_place(const std::string& list, std::size_t index);

/// The error's message, after the line of its place in `text` if it has one there.
std::string with_json_line(const std::string& text, const Error& error);

/// Runs `work` on the document `text`, and gives any Error that it throws its line.
void within_json(const std::string& text, const std::function<void()>& work);

/// The items of a list, the pieces of a text between separators, or else the value alone.
std::vector<Json> json_pieces(const Json& value, char separator);

/// Throws if values nest past the limit. Copying or printing a JSON value recurses.
void check_json_nesting(std::size_t depth);

/// Text for people and for `git diff`: each item of a list of records takes one line, and every
/// fraction goes through format_number.
std::string format_json(const Json& value);

/// The same on one line, with no final newline.
std::string format_json_line(const Json& value);

Json to_json(const Vec2& vector);
Json to_json(const Vec3& vector);
Json to_json(const Vec4& vector);

/// 16 numbers, column by column.
Json to_json(const Affine& matrix);

} // namespace trailbake
