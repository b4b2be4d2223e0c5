/* These find the elements of a job, along axes, in a segment, or on the list of long segments. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/reduce/parts.h"

struct sw_parts_job {
    bool active = false;
    /* The segment's offsets descend or leave the input, so its extent is empty. */
    bool bad = false;
    sw_extent extent = {0, 0, 0};
    uint64_t result = 0;
    uint64_t accumulator = 0; /* It is one of those in scratch. */
};

/* A negative offset wraps past any length. */
SW_DEVICE uint64_t sw_position_of_offset(const sw_segments &segments, uint64_t bits) {
    return (bits ^ segments.sign_bit) - segments.bias;
}

/* `width` repeats the segments', so that a caller can pass a constant. */
SW_DEVICE sw_parts_job sw_job_of_segment(const sw_parts_args &args, uint64_t segment,
                                         uint32_t width) {
    const sw_segments &segments = args.segments;
    const char *offset = segments.offsets + static_cast<int64_t>(segment) * segments.stride;
    const uint64_t first = sw_position_of_offset(segments, sw_load_bits(offset, width));
    const uint64_t end =
        sw_position_of_offset(segments, sw_load_bits(offset + segments.stride, width));
    const bool bad = first > end || end > static_cast<uint64_t>(args.reduced.count);
    const uint64_t length = bad ? 0 : end - first;
    const int64_t start = static_cast<int64_t>(length > 0 ? first : 0) * args.inner_stride;
    return {true, bad, {start, 0, length}, segment, segment};
}

SW_DEVICE sw_parts_job sw_job_of_column(const sw_parts_args &args, uint64_t result) {
    uint64_t segment = result;
    sw_take_remainder(&segment, &args.segments.columns);
    sw_parts_job job = sw_job_of_segment(args, segment, args.segments.width);
    job.extent.start += sw_offsets_from(&args.kept_of_rows, 0, result).first;
    job.result = job.accumulator = result;
    return job;
}

SW_DEVICE sw_parts_job sw_job_of_axes(const sw_parts_args &args, uint64_t result) {
    const sw_extent extent = {sw_offsets_at(&args.kept, result).first, 0,
                              static_cast<uint64_t>(args.reduced.count)};
    return {true, false, extent, result, result};
}

/* These call `visit` with the function from results to jobs, for anything but rows. Choosing it
 * once lets a caller that finds several jobs have all their loads in flight together. */
template <class Visitor>
SW_DEVICE auto sw_with_segments(const sw_parts_args &args, Visitor visit) {
    if (args.segments.width == 4) {
        return visit([&](uint64_t segment) { return sw_job_of_segment(args, segment, 4); });
    }
    return visit([&](uint64_t segment) { return sw_job_of_segment(args, segment, 8); });
}

template <class Visitor>
SW_DEVICE auto sw_with_jobs(const sw_parts_args &args, Visitor visit) {
    if (!args.segments.offsets) {
        return visit([&](uint64_t result) { return sw_job_of_axes(args, result); });
    }
    return sw_with_segments(args, visit);
}

SW_DEVICE sw_parts_job sw_job_of_result(const sw_parts_args &args, uint64_t result) {
    return sw_has_rows(&args) ? sw_job_of_column(args, result)
                              : sw_with_jobs(args, [&](auto job_of) { return job_of(result); });
}

/* ---- The list ------------------------------------------------------------------------------- */

/* This fails if the list is full, which takes segments that overlap. */
SW_DEVICE bool sw_put_on_list(const sw_parts_args &args, const sw_parts_job &job) {
    const sw_segments &segments = args.segments;
    const uint64_t known = *static_cast<volatile uint64_t *>(segments.list_counter);
    if (known >> SW_LIST_CHUNK_BITS >= segments.list_capacity) {
        return false;
    }
    /* Short chunks end together, but very many would queue at their one accumulator. */
    const uint64_t chunk =
        args.chunk * sw_min((job.extent.end - 1) / segments.longest_in_short_chunks + 1,
                            SW_PARTS_MOST_JOINED_CHUNKS);
    const uint64_t chunks = (job.extent.end - 1) / chunk + 1;
    const uint64_t before =
        atomicAdd(sw_atomic(segments.list_counter), uint64_t{1} << SW_LIST_CHUNK_BITS | chunks);
    const uint64_t entry = before >> SW_LIST_CHUNK_BITS;
    if (entry >= segments.list_capacity) {
        return false;
    }
    segments.list[entry] = {job.result, before - (entry << SW_LIST_CHUNK_BITS), chunks, chunk};
    SW_NO_UNROLL
    for (uint32_t word = 0; word < args.words; word++) {
        args.accumulators[entry * args.words + word] = 0;
    }
    return true;
}

SW_DEVICE uint64_t sw_list_entries(const sw_segments &segments) {
    return sw_min(*segments.list_counter >> SW_LIST_CHUNK_BITS, segments.list_capacity);
}

/* The first stage of rows must call this, for the stages after it. */
SW_DEVICE void sw_clear_listed_rows(const sw_parts_args &args) {
    const sw_segments &segments = args.segments;
    if (segments.list_capacity > 0) {
        sw_each_position(0, sw_list_entries(segments) * segments.columns.value * args.words,
                         [&](uint64_t word) { args.accumulators[word] = 0; });
    }
}

/* If any segment found no room, the first stage takes them all. The listed ones are then reduced
 * twice, to the same results. No overflow is counted twice, since some offsets must be bad. */
SW_DEVICE bool sw_is_listed_column(const sw_parts_args &args, const sw_parts_job &job) {
    return job.extent.end > args.segments.longest_medium && args.segments.list_counter[1] == 0;
}

/* The search probes several places at once, since the block can do nothing until it ends. */
SW_DEVICE uint64_t sw_entry_with_chunk(const sw_segments &segments, uint64_t chunk) {
    constexpr uint32_t ways = 8;
    const auto entries = static_cast<uint32_t>(sw_list_entries(segments));
    uint32_t entry = 0;
    SW_NO_UNROLL
    for (uint32_t step = entries; step > 1;) {
        step = (step + ways - 1) / ways;
        uint32_t passed = 0;
        SW_UNROLL
        for (uint32_t way = 1; way < ways; way++) {
            const uint32_t probe = entry + way * step;
            const uint64_t first_chunk = segments.list[sw_lesser(probe, entries - 1)].first_chunk;
            passed += probe < entries && first_chunk <= chunk;
        }
        entry += passed * step;
    }
    return entry;
}

/* ---- Any stage ------------------------------------------------------------------------------ */

SW_DEVICE bool sw_works_on_list(const sw_parts_args &args) {
    return args.segments.offsets && args.stage != SW_STAGE_RESULTS;
}

SW_DEVICE uint64_t sw_job_count(const sw_parts_args &args) {
    if (!sw_works_on_list(args)) {
        return args.jobs;
    }
    const uint64_t entries = sw_list_entries(args.segments);
    if (args.stage == SW_STAGE_FINISH || entries == 0) {
        return entries * args.segments.columns.value;
    }
    const sw_list_entry &last = args.segments.list[entries - 1];
    return (last.first_chunk + last.chunks) * args.segments.columns.value;
}

SW_DEVICE sw_parts_job sw_job_at(const sw_parts_args &args, uint64_t number) {
    const bool is_chunk = args.stage == SW_STAGE_CHUNKS;
    uint64_t accumulator = number;
    uint64_t result = number;
    uint64_t chunk = 0;
    uint64_t length = args.chunk;
    if (sw_works_on_list(args)) {
        const sw_segments &segments = args.segments;
        const uint64_t column = sw_take_remainder(&number, &segments.columns);
        const uint64_t entry = is_chunk ? sw_entry_with_chunk(segments, number) : number;
        accumulator = entry * segments.columns.value + column;
        result = segments.list[entry].segment * segments.columns.value + column;
        chunk = number - segments.list[entry].first_chunk;
        length = segments.list[entry].chunk;
    } else if (is_chunk) {
        chunk = number / args.jobs_per_chunk;
        accumulator = result = number - chunk * args.jobs_per_chunk;
        if (result >= static_cast<uint64_t>(args.kept.count)) {
            return {};
        }
    }
    sw_parts_job job = sw_job_of_result(args, result);
    job.accumulator = accumulator;
    if (is_chunk) {
        job.extent.begin = chunk * length;
        job.extent.end = sw_min(job.extent.begin + length, job.extent.end);
    }
    return job;
}
