#pragma once

#include "trailbake/import/fbx/record.h"

/// The ASCII half of record.h.
namespace trailbake::fbx::ascii {

Container open(std::string_view bytes);
void visit_children(const Record& record, const RecordVisitor& visit);
std::vector<Value> first_values(const Record& record, std::size_t most);
std::string unescape(std::string_view stored);
std::string blob(const Record& record);
std::vector<std::int64_t> integers(const Record& record);
std::vector<double> reals(const Record& record);
std::vector<std::uint32_t> float_bits(const Record& record, bool printed_as_bits);

} // namespace trailbake::fbx::ascii
