#include "abi/abi.h"
#include "fake_cuda.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static int contexts[] = {0, 1}; /* each holds its device */
static _Thread_local void *stack[16];
static _Thread_local int depth;

int fake_context_depth(void) {
    return depth;
}

static void *current(void) {
    return depth ? stack[depth - 1] : NULL;
}

int cuInit(void) {
    STEP(UNKNOWN_ERROR);
    fake.inits++;
    return fake.device_count ? fake.init_result : NV_CUDA_ERROR_NO_DEVICE;
}

int cuDriverGetVersion(int *version) {
    *version = fake.driver_version;
    return fake.driver_version ? 0 : NV_CUDA_ERROR_STUB_LIBRARY;
}

int cuGetErrorString(int code, const char **text) {
    *text = code ? "fake driver error" : "no error";
    return 0;
}

static void *retain_primary(int device) {
    fake.live++;
    return &contexts[device];
}

static void *new_module(void) {
    fake.modules_loaded++;
    return fake_new(1);
}

/* A function that only answers. */
#define ANSWER(name, parameters, assignment)                                                       \
    int name parameters {                                                                          \
        STEP(UNKNOWN_ERROR);                                                                       \
        (void)(assignment);                                                                        \
        return 0;                                                                                  \
    }

/* clang-format off */
ANSWER(cuDeviceGetCount, (int *count), *count = fake.device_count)
ANSWER(cuDeviceGet, (int *device, int ordinal), *device = ordinal)
ANSWER(cuDeviceGetName, (char *name, int size), snprintf(name, (size_t)size, "Fake GPU"))
ANSWER(cuDeviceTotalMem_v2, (size_t *bytes), *bytes = (size_t)8 << 30)
ANSWER(cuDeviceGetAttribute, (int *value, int which),
       *value = which == NV_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? fake.capability / 10
                                                                         : fake.capability % 10)
ANSWER(cuDevicePrimaryCtxRetain, (void **context, int device), *context = retain_primary(device))
ANSWER(cuCtxGetCurrent, (void **context), *context = current())
ANSWER(cuCtxGetDevice, (int *device), *device = *(int *)current())
ANSWER(cuStreamCreate, (void **stream), *(void **)(*stream = fake_new(sizeof(void *))) = current())
ANSWER(cuStreamGetCtx, (void **stream, void **context), *context = stream ? *stream : current())
ANSWER(cuStreamIsCapturing, (void *stream, int *status), *status = stream && fake.capturing)
ANSWER(cuStreamSynchronize, (void), fake.synchronisations++)
ANSWER(cuStreamWaitEvent, (void), fake.waits++)
ANSWER(cuEventCreate, (void **event), *event = fake_new(1))
ANSWER(cuModuleLoadData, (void **module), *module = new_module())
ANSWER(cuMemcpyHtoDAsync_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
ANSWER(cuMemcpyDtoHAsync_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
ANSWER(cuMemcpyDtoDAsync_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))
ANSWER(cuMemsetD8Async, (void *to, unsigned char byte, size_t size), memset(to, byte, size))
/* clang-format on */

/* What clean-up depends on never fails: nothing could be done about it. */
int cuCtxPushCurrent_v2(void *context) {
    stack[depth++] = context;
    return 0;
}

int cuCtxPopCurrent_v2(void **context) {
    *context = stack[--depth];
    return 0;
}

int cuCtxGetId(void *context, unsigned long long *id) {
    *id = (unsigned)*(int *)current() + 2 * (unsigned long long)fake.resets;
    return 0;
}

int cuThreadExchangeStreamCaptureMode(void) {
    return 0;
}

int cuCtxSynchronize(void) {
    fake.synchronisations++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(void) {
    fake.live--;
    return 0;
}

int cuStreamDestroy_v2(void *stream) {
    return fake_delete(stream);
}

int cuEventDestroy_v2(void *event) {
    return fake_delete(event);
}

int cuModuleUnload(void *module) {
    return fake_delete(module);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct allocation {
    struct allocation *next;
    void *start, *context;
    size_t size;
} * allocations;

int cuMemAlloc_v2(void **address, size_t size) {
    STEP_IN_CONTEXT(NV_CUDA_ERROR_OUT_OF_MEMORY);
    if (size > (size_t)1 << 30 || posix_memalign(address, 256, size) != 0)
        return NV_CUDA_ERROR_OUT_OF_MEMORY;
    memset(*address, 0xa5, size);
    fake.device_allocations++;
    struct allocation *made = fake_new(sizeof *made);
    pthread_mutex_lock(&lock);
    *made = (struct allocation){allocations, *address, current(), size};
    allocations = made;
    pthread_mutex_unlock(&lock);
    return 0;
}

int cuMemFree_v2(void *address) {
    pthread_mutex_lock(&lock);
    struct allocation **link = &allocations;
    while ((*link)->start != address)
        link = &(*link)->next;
    struct allocation *found = *link;
    *link = found->next;
    pthread_mutex_unlock(&lock);
    free(address);
    return fake_delete(found);
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **answers,
                           uintptr_t address) {
    STEP(UNKNOWN_ERROR);
    pthread_mutex_lock(&lock);
    const struct allocation *a = allocations;
    while (a && address - (uintptr_t)a->start >= a->size)
        a = a->next;
    for (unsigned i = 0; a && i < count; i++) {
        if (attributes[i] == NV_CU_POINTER_ATTRIBUTE_CONTEXT)
            *(void **)answers[i] = a->context;
        else if (attributes[i] == NV_CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)answers[i] = NV_CU_MEMORYTYPE_DEVICE;
        else if (attributes[i] == NV_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(nv_address *)answers[i] = (uintptr_t)a->start;
        else if (attributes[i] == NV_CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)answers[i] = a->size;
    }
    pthread_mutex_unlock(&lock);
    return 0;
}
