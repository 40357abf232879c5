#pragma once

#include "trailbake/core/fail.h"
#include "trailbake/core/math.h"

#include <nlohmann/json.hpp>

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

/// Runs `work`, and reports a missing or mistyped member of a document as an Error: "`problem`:
/// the library's words. `remedy`".
template <class Work>
decltype(auto) reading_json(std::string_view problem, std::string_view remedy, Work&& work) {
    try {
        return work();
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        fail("{}: {}{}{}", problem, message.substr(message.find(']') + 2),
             remedy.empty() ? "" : ". ", remedy);
    }
}

/// Throws if values nest past the limit. Copying or printing a JSON value recurses.
void check_json_nesting(std::size_t depth);

/// Text for people and for `git diff`: each item of a list of records takes one line, and every
/// fraction goes through format_number.
std::string format_json(const Json& value);

/// The same on one line, with no final newline.
std::string format_json_line(const Json& value);

template <int Size>
Json to_json(const Eigen::Matrix<double, Size, 1>& vector) {
    return std::vector(vector.begin(), vector.end());
}

inline Json to_json(const Box& box) {
    return {{"min", to_json(box.min())}, {"max", to_json(box.max())}};
}

template <class Vector>
Json to_json(const std::vector<Vector>& vectors) {
    return mapped(vectors, [](const Vector& vector) { return to_json(vector); });
}

/// 16 numbers, column by column.
Json to_json(const Affine& matrix);

} // namespace trailbake
