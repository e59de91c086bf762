/* The rest of a busy program: streams that are held up, and a thread that captures. */
#ifndef TESTS_GPU_NEIGHBOURS_H
#define TESTS_GPU_NEIGHBOURS_H

#include "gpu/driver.h"

/* Once in a process, before the others. It leaves the CUDA context current on this thread. */
void prepare_neighbours(void);

/* Makes the CUDA context current on another thread too. */
void join_neighbours(void);

/* Queues a kernel that runs for this long, or until let_go. It gives the driver's code. */
int hold_up(void *stream, uint64_t microseconds);

/* Ends every such kernel, and waits for the stream, and says whether none had ended since the last
 * time. */
bool let_go(void *stream);

/* Starts a capture on another thread, which ends at end_other_capture. That gives the driver's
 * code. */
void begin_other_capture(unsigned stream_flags, unsigned mode);
int end_other_capture(void);

/* From start to stop, one thread captures in global mode again and again, and another keeps a
 * stream busy. Stopping gives the first code that either got. */
void start_neighbours(void);
int stop_neighbours(void);

#endif
