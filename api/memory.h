/* Fills that other operations queue on memory they have already checked. */
#ifndef SW_API_MEMORY_H
#define SW_API_MEMORY_H

#include <spanwide.h>

SW_CHECKED sw_status sw_fill_one(const sw_stream *stream, void *to, int64_t width,
                                 const void *value);

/* `array` is not empty. */
SW_CHECKED sw_status sw_fill_zero(const sw_stream *stream, const sw_array *array);

#endif
