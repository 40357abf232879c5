#include "trailbake/trail/strikes.h"
namespace trailbake {
std::vector<Span> find_strikes(const BladeMotion&, const std::vector<Span>&) {
    return {};
}
} // namespace trailbake
