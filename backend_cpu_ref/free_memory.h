/* How much memory there is, and how much more the process can use without being killed. */
#ifndef SW_CPU_REF_FREE_MEMORY_H
#define SW_CPU_REF_FREE_MEMORY_H

#include <stdint.h>

uint64_t ref_total_memory(void);

/* `root` is the folder that holds proc/ and sys/. */
uint64_t ref_free_memory(const char *root);

#endif
