/* These survey the terms of sums in planes, and clear the planes. planes.h has the scheme. */
#include "kernels/block/loader.cuh"
#include "kernels/exact/planes.cuh"

namespace {

/* It looks at the top 32 bits of each float, of which the last also stands for any below. */
template <int Width>
struct surveyor {
    uint32_t infinity;       /* These magnitudes are doubled, to drop the sign. */
    uint32_t largest = 0;    /* It is finite. */
    uint32_t smallest = ~0U; /* It is less one, so that zeros wrap and are passed over. */
    bool saw_special = false;
    bool saw_minus_zero = false;

    SW_DEVICE void note(sw_bits_t<Width> bits) {
        uint32_t top_bits = 0;
        if constexpr (Width == 8) {
            top_bits =
                static_cast<uint32_t>(bits >> 32) | sw_lesser(static_cast<uint32_t>(bits), 1U);
        } else {
            top_bits = bits << (32 - 8 * Width);
        }
        const uint32_t magnitude = top_bits * 2;
        saw_special |= magnitude >= infinity;
        saw_minus_zero |= top_bits == 1U << 31;
        largest = magnitude < infinity ? sw_greater(largest, magnitude) : largest;
        smallest = sw_lesser(smallest, magnitude - 1);
    }

    SW_DEVICE void read(const sw_survey_array &array) {
        const sw_plain_loader<Width> input = {array.data};
        if (array.is_contiguous) {
            sw_read_sweep<SW_SURVEY_THREADS, SW_SURVEY_VECTORS>(
                input, array.sweep, [&](sw_bits_t<Width> bits, uint64_t) { note(bits); },
                [&](const auto &fragment, uint64_t) {
                    fragment.each([&](sw_bits_t<Width> bits) { note(bits); });
                    return true;
                });
            return;
        }
        sw_each_tile(
            0, array.sweep.end, SW_SURVEY_THREADS * SW_SURVEY_VECTORS, [&](uint64_t first) {
                sw_fragment<Width, SW_SURVEY_VECTORS> fragment;
                SW_UNROLL
                for (uint32_t i = 0; i < SW_SURVEY_VECTORS; i++) {
                    const uint64_t position =
                        sw_min(first + i * SW_SURVEY_THREADS + threadIdx.x, array.sweep.end - 1);
                    fragment.bits[i] =
                        (input + sw_offsets_from(&array.layout, 0, position).first).element();
                }
                fragment.each([&](sw_bits_t<Width> bits) { note(bits); });
            });
    }
};

template <int Width>
SW_KERNEL(SW_SURVEY_THREADS) survey(const sw_survey_args argument) {
    const sw_survey_args &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    sw_each_position(0, given.cleared_words, [&](uint64_t word) { given.planes.words[word] = 0; });
    const int field_bit = 32 - given.planes.terms.format.exponent_bits;
    const bool has_old_values = given.arrays[1].data != nullptr;
    sw_extent_of_terms extent = {0, 0, 0};
    SW_NO_UNROLL
    for (int which = has_old_values; which >= 0; which--) {
        surveyor<Width> seen = {~0U << field_bit};
        seen.read(sw_in_place(given).arrays[which]);
        const sw_planes &planes = sw_in_place(given).planes;
        const auto shift_of = [&](uint32_t magnitude) {
            return sw_greater(magnitude >> field_bit, 1U) - 1 +
                   static_cast<uint32_t>(planes.terms.shift);
        };
        /* An old NaN changes its bits if it gets any term, and so may an old -0. */
        if (which == 1 ? seen.saw_special || seen.saw_minus_zero
                       : seen.saw_minus_zero && !has_old_values) {
            extent.needs |= SW_NEEDS_ALL_FLAGS;
        }
        extent = {shift_of(seen.largest) + static_cast<uint32_t>(planes.precision),
                  SW_DEEPEST - shift_of(seen.smallest),
                  extent.needs | (seen.saw_special ? uint32_t{SW_NEEDS_FLAGS} : 0)};
    }
    auto *of_wave = sw_shared<uint32_t>();
    const uint32_t mine = sw_wave_reduce(sw_pack_extent(extent), sw_join_extents);
    if (sw_leads_wave()) {
        of_wave[threadIdx.x / SW_WAVE] = mine;
    }
    __syncthreads();
    if (threadIdx.x < SW_WAVE) {
        const uint32_t all =
            sw_wave_reduce(of_wave[threadIdx.x % (SW_SURVEY_THREADS / SW_WAVE)], sw_join_extents);
        if (threadIdx.x == 0) {
            given.planes.surveys[blockIdx.x] = all;
        }
    }
}

SW_KERNEL(SW_STRIDED_THREADS) clear_planes(const sw_planes planes) {
    const sw_planes_in_use used(planes);
    sw_each_position(0, (used.count + (used.needs != 0)) * planes.sums,
                     [&](uint64_t word) { planes.words[word] = 0; });
}

} // namespace

SW_LAUNCHER sw_launch_survey(const sw_launch *launch, const sw_survey_args *args) {
    const uint32_t width = args->planes.terms.type.width;
    return sw_start(width == 2 ? survey<2> : width == 4 ? survey<4> : survey<8>, launch, args);
}

SW_LAUNCHER sw_launch_clear_planes(const sw_launch *launch, const sw_planes *planes) {
    return planes->survey_count > 0 ? sw_start_early(clear_planes, launch, planes)
                                    : sw_start(clear_planes, launch, planes);
}
