#include "backend_cpu/scatter/scatter_items.h"

#include "arithmetic/element.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/strided_runs.h"

CPU_INLINE void widen(const sw_index_problem *problem, const char *index, int64_t stride,
                      int64_t count, uint64_t *restrict slots, uint32_t width) {
    const uint64_t sign_bit = sw_integer_sign_bit(problem->index_type);
    const uint64_t origin = sign_bit + (uint64_t)problem->base;
    for (int64_t i = 0; stride == width && i < count; i++) {
        slots[i] = (sw_load_bits(index + i * width, width) ^ sign_bit) - origin;
    }
    for (int64_t i = 0; stride != width && i < count; i++) {
        slots[i] = (sw_load_bits(index + i * stride, width) ^ sign_bit) - origin;
    }
}

/* Returns the indices less their base: in `slots`, or where they are if that will do. */
static const uint64_t *find_places(const sw_index_problem *problem, const char *index,
                                   int64_t stride, int64_t count, uint64_t *slots) {
    const size_t width = sw_type_bytes(problem->index_type);
    if (width == 1) {
        widen(problem, index, stride, count, slots, 1);
    } else if (width == 2) {
        widen(problem, index, stride, count, slots, 2);
    } else if (width == 4) {
        widen(problem, index, stride, count, slots, 4);
    } else if (stride != 8 || problem->base != 0) {
        widen(problem, index, stride, count, slots, 8);
    } else {
        return (const uint64_t *)index;
    }
    return slots;
}

/* Here and below, `slots` may be `places`. */
static void count_from_end(const uint64_t *places, int64_t count, uint64_t length,
                           uint64_t *slots) {
    for (int64_t i = 0; i < count; i++) {
        slots[i] = places[i] + (length & (0 - (places[i] >> 63)));
    }
}

static void place_in_batches(const sw_index_problem *problem, const uint64_t *places,
                             cpu_range items, uint64_t *slots) {
    const uint64_t length = (uint64_t)problem->length;
    const uint64_t place_step = (uint64_t)problem->place_step;
    for (cpu_walk run = cpu_walk_from(&problem->batches, items.first, items.count); run.length > 0;
         cpu_walk_on(&run)) {
        uint64_t start = (uint64_t)(problem->first_slot + run.offsets[0]);
        const uint64_t step = (uint64_t)run.strides[0];
        const int64_t end = run.position - items.first + run.length;
        for (int64_t i = run.position - items.first; i < end; i++, start += step) {
            slots[i] = places[i] < length ? start + places[i] * place_step : UINT64_MAX;
        }
    }
}

/* Returns `slots`, or the indices themselves if they will do. */
static const uint64_t *find_slots(const sw_index_problem *problem, const char *index,
                                  int64_t stride, cpu_range items, uint64_t *slots) {
    const uint64_t *found = find_places(problem, index, stride, items.count, slots);
    if ((problem->flags & SW_FROM_END) && sw_integer_sign_bit(problem->index_type) != 0) {
        count_from_end(found, items.count, (uint64_t)problem->length, slots);
        found = slots;
    }
    if (problem->batches.ndim > 0) {
        place_in_batches(problem, found, items, slots);
        found = slots;
    }
    return found;
}

/* `limit` is below 2^63, so a good slot has its top bit clear, and that of slot - limit set. */
static bool are_good(const cpu_batch *batch, uint64_t limit) {
    uint64_t all = UINT64_MAX;
    for (int64_t i = 0; i < batch->count; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all are set */
        all &= ~batch->slots[i] & (batch->slots[i] - limit);
    }
    return all >> 63 != 0;
}

void cpu_walk_items(const sw_index_problem *problem, cpu_range items, cpu_faults *faults,
                    cpu_batch_visitor *visit, void *state) {
    const uint64_t limit = (uint64_t)problem->slots;
    uint64_t slots[CPU_BATCH];
    int64_t bad = 0;
    int64_t first_bad = 0;
    for (cpu_walk walk = cpu_walk_from(&problem->items, items.first, items.count); walk.length > 0;
         cpu_walk_on(&walk)) {
        for (int64_t done = 0; done < walk.length; done += CPU_BATCH) {
            const int64_t count = cpu_min(CPU_BATCH, walk.length - done);
            const char *index =
                (const char *)problem->index + walk.offsets[0] + done * walk.strides[0];
            const cpu_range taken = {walk.position + done, count};
            cpu_batch batch = {find_slots(problem, index, walk.strides[0], taken, slots), count,
                               (const char *)problem->values + walk.offsets[1] +
                                   done * walk.strides[1],
                               walk.strides[1], false};
            batch.is_good = faults && are_good(&batch, limit);
            if (faults && !batch.is_good) {
                for (int64_t i = 0; i < count; i++) {
                    first_bad = bad == 0 ? taken.first + i : first_bad;
                    bad += batch.slots[i] >= limit;
                }
            }
            if (visit) {
                visit(state, &batch);
            }
        }
    }
    if (faults) {
        cpu_add_faults(faults, bad * problem->fault_copies, first_bad * problem->fault_step);
    }
}

typedef struct checking {
    const sw_index_problem *problem;
    cpu_faults faults;
} checking;

static void check_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    checking *check = context;
    cpu_walk_items(check->problem, (cpu_range){first, count}, &check->faults, NULL, NULL);
}

bool cpu_report_bad_indices(const sw_call *call, const sw_index_problem *problem) {
    const int64_t count = problem->items.count;
    checking check = {.problem = problem};
    cpu_run_ranges(cpu_threads_for(call->device, count, sizeof(uint64_t)), count, 1, check_range,
                   &check);
    cpu_report_faults(call, SW_FAULT_INDEX, &check.faults);
    return check.faults.count > 0;
}
