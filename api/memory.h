/* The allocation and fills that other operations use, with arguments they have already checked. */
#ifndef SW_API_MEMORY_H
#define SW_API_MEMORY_H

#include <spanwide.h>

/* When memory is short, less scratch means more pieces and the same bits. */
SW_CHECKED sw_status sw_alloc_scratch(sw_stream *stream, sw_scratch wanted, void **scratch,
                                      uint64_t *bytes);

SW_CHECKED sw_status sw_fill_one(const sw_stream *stream, void *to, int64_t width,
                                 const void *value);

/* For these two, `array` is not empty. */
SW_CHECKED sw_status sw_fill_checked(const sw_stream *stream, const sw_array *array,
                                     const void *value);
SW_CHECKED sw_status sw_fill_zero(const sw_stream *stream, const sw_array *array);

#endif
