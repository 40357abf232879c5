#include "trailbake/import/gltf/file.h"

#include <cstdint>
#include <limits>
#include <type_traits>

namespace trailbake {
namespace {

constexpr std::size_t deltas_in_group = 16;

void require_sound_stream(bool sound) {
    if (!sound) {
        fail("the meshopt data is damaged");
    }
}

std::string_view take_bytes(std::string_view& stream, std::size_t count) {
    require_sound_stream(count <= stream.size());
    const std::string_view taken = stream.substr(0, count);
    stream.remove_prefix(count);
    return taken;
}

/// Field `index` of `bits` bits. Each byte is filled from its low end, or else from its high end.
unsigned packed_field(std::string_view packed, std::size_t index, std::size_t bits,
                      bool low_first) {
    const std::size_t bit = index * bits;
    const unsigned byte = static_cast<unsigned char>(packed[bit / 8]);
    return (byte >> (low_first ? bit % 8 : 8 - bits - bit % 8)) & ((1U << bits) - 1);
}

/// A field of all ones stands for a whole byte, which follows the group.
void read_delta_group(std::string_view& stream, std::size_t bits, std::span<char> deltas) {
    const std::string_view packed = take_bytes(stream, deltas_in_group * bits / 8);
    for (std::size_t index = 0; bits > 0 && index < deltas_in_group; ++index) {
        const unsigned field = packed_field(packed, index, bits, bits == 1);
        const bool escapes = bits < 8 && field == (1U << bits) - 1;
        deltas[index] = escapes ? take_bytes(stream, 1).front() : static_cast<char>(field);
    }
}

/// One byte's deltas for each of a block's `count` elements.
Bytes read_deltas(std::string_view& stream, unsigned control, std::size_t count) {
    constexpr unsigned all_zero = 2;
    constexpr unsigned literal = 3;
    if (control == all_zero || control == literal) {
        return control == literal ? Bytes(take_bytes(stream, count)) : Bytes(count, '\0');
    }
    constexpr std::array<std::size_t, 5> widths{0, 1, 2, 4, 8};
    const std::size_t groups = (count + deltas_in_group - 1) / deltas_in_group;
    const std::string_view header = take_bytes(stream, (groups + 3) / 4);
    Bytes deltas(groups * deltas_in_group, '\0');
    for (std::size_t group = 0; group < groups; ++group) {
        read_delta_group(stream, widths[control + packed_field(header, group, 2, true)],
                         std::span(deltas).subspan(group * deltas_in_group));
    }
    return deltas;
}

/// Four bytes of an element, from those of the one before it.
std::uint32_t apply_delta(std::uint32_t previous, std::uint32_t delta, unsigned mode) {
    constexpr unsigned exclusive_or = 2;
    if (mode % 16 == exclusive_or) {
        return previous ^ std::rotr(delta, static_cast<int>(mode / 16));
    }
    require_sound_stream(mode < exclusive_or);
    const unsigned bits = mode == 0 ? 8 : 16;
    const std::uint32_t mask = (1U << bits) - 1;
    std::uint32_t next = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const std::uint32_t zigzag = (delta >> shift) & mask;
        const std::uint32_t step = zigzag % 2 == 1 ? ~(zigzag / 2) : zigzag / 2;
        next |= (((previous >> shift) + step) & mask) << shift;
    }
    return next;
}

template <class Unsigned>
void decode_colors_of(Bytes& elements) {
    using Signed = std::make_signed_t<Unsigned>;
    for (std::size_t at = 0; at < elements.size(); at += 4 * sizeof(Unsigned)) {
        std::array<Unsigned, 4> parts{};
        std::memcpy(parts.data(), &elements[at], sizeof parts);
        // Alpha's highest bit only marks how many bits the colour has.
        const int most = static_cast<int>(std::bit_floor(parts[3] | 1U)) * 2 - 1;
        const int luma = parts[0];
        const int orange = +static_cast<Signed>(parts[1]);
        const int green = +static_cast<Signed>(parts[2]);
        const int alpha = parts[3] & (most / 2);
        const std::array color{luma + orange - green, luma + green, luma - orange - green,
                               alpha * 2 + alpha % 2};
        std::ranges::transform(color, parts.begin(), [&](int part) {
            const double share = static_cast<double>(std::clamp(part, 0, most)) / most;
            return static_cast<Unsigned>(std::lround(share * std::numeric_limits<Unsigned>::max()));
        });
        std::memcpy(&elements[at], parts.data(), sizeof parts);
    }
}

} // namespace

void decode_meshopt_version_1(std::string_view source, std::size_t stride, Bytes& elements) {
    // The stream ends with the element before the first, and a mode for each four bytes of it.
    constexpr std::size_t least_tail = 24;
    const std::size_t words = stride / 4;
    const std::size_t tail = std::max(stride + words, least_tail);
    require_sound_stream(source.size() > tail);
    std::vector<std::uint32_t> last(words);
    std::memcpy(last.data(), &source[source.size() - words - stride], stride);
    const std::string_view modes = source.substr(source.size() - words);
    std::string_view stream = source.substr(1, source.size() - 1 - tail);

    const std::size_t total = elements.size() / stride;
    const std::size_t block =
        std::min<std::size_t>(8192 / stride / deltas_in_group * deltas_in_group, 256);
    for (std::size_t first = 0; first < total; first += block) {
        const std::size_t count = std::min(block, total - first);
        const std::string_view controls = take_bytes(stream, words);
        for (std::size_t word = 0; word < words; ++word) {
            std::vector<std::uint32_t> deltas(count);
            for (std::size_t byte = 0; byte < 4; ++byte) {
                const Bytes plane =
                    read_deltas(stream, packed_field(controls, word * 4 + byte, 2, true), count);
                for (std::size_t index = 0; index < count; ++index) {
                    deltas[index] |= packed_field(plane, index, 8, true) << (8 * byte);
                }
            }
            for (std::size_t index = 0; index < count; ++index) {
                last[word] =
                    apply_delta(last[word], deltas[index], packed_field(modes, word, 8, true));
                std::memcpy(&elements[(first + index) * stride + word * 4], &last[word], 4);
            }
        }
    }
    require_sound_stream(stream.empty());
}

void decode_meshopt_colors(Bytes& elements, std::size_t stride) {
    if (stride == 4) {
        decode_colors_of<std::uint8_t>(elements);
    } else {
        decode_colors_of<std::uint16_t>(elements);
    }
}

} // namespace trailbake
