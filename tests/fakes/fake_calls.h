/* The fake driver's functions that tests call, as a host program would. */
#ifndef TESTS_FAKE_CALLS_H
#define TESTS_FAKE_CALLS_H

#include "fake_cuda.h"

int cuStreamCreate(void **stream);
int cuStreamDestroy_v2(void *stream);
int cuStreamBeginCapture_v2(void *stream);
int cuStreamEndCapture(void *stream, void **graph);
int cuGraphLaunch(void *graph, void *stream);
int cuGraphDestroy(void *graph);
int cuMemAlloc_v2(void **memory, size_t bytes);
int cuMemFree_v2(void *memory);
int cusparseGetStream(void *handle, void **stream);
int cusparseSetStream(void *handle, void *stream);
int cublasCreate_v2(void **handle);
int cublasGetStream_v2(void *handle, void **stream);
int cublasGetMathMode(void *handle, int *mode);
int cublasSetMathMode(void *handle, int mode);

#endif
