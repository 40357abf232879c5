#pragma once

#include "trailbake/import/fbx/record.h"

/// The binary half of record.h.
namespace trailbake::fbx::binary {

Container open(std::string_view bytes);
void visit_children(const Record& record, const RecordVisitor& visit);
std::vector<Value> first_values(const Record& record, std::size_t most);
std::vector<std::int64_t> integers(const Record& record);
std::vector<double> reals(const Record& record);
std::vector<std::uint32_t> float_bits(const Record& record);

} // namespace trailbake::fbx::binary
