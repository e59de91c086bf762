/* One line of tuned.def, as the kernel K_NAME. */
#include "scatter.h"
#include "stream.h"

enum { PACK = 16 / (K_B == K_C64 ? 16 : IS_HALF ? 2 : SUM_SIZE) };

extern "C" __attribute__((global, launch_bounds(K_BLOCK))) void K_NAME(const struct k_product a) {
    if (K_METHOD == K_FINISH || (K_METHOD == K_STREAM && MAY_BE(K_TILED) && a.lanes.finishes))
        finish_rows(&a);
    else if (K_METHOD == K_STREAM)
        multiply_by_streaming(&a);
    else if (K_METHOD == K_SCATTER)
        multiply_by_scattering(&a);
    else if (K_METHOD == K_NARROW)
        multiply_by_lanes(&a, {K_WIDTH, 1, DEEPEST});
    else
        multiply_by_lanes(&a, {K_WIDTH, K_METHOD == K_PACKED ? PACK : 1, 1});
}
