/* Running a vector operation, for cuSPARSE and cuBLAS alike. */
#include "host/descriptors.h"

static struct number reduce(struct vector_job job) {
    struct number parts[MOST_PARTS];
    job.parts = parts;
    int count =
        csl_host_share_out((double)job.count, csl_host_arithmetic(job.type)->on_vectors, &job);
    struct number result = parts[0];
    for (int i = 1; i < count; i++) {
        if (job.operation != LARGEST)
            result = plus(result, parts[i]);
        else if (parts[i].real > result.real)
            result = parts[i];
    }
    return result;
}

/* Only squares that overflow or underflow need a second, scaled pass. */
static double norm(struct vector_job job) {
    job.scale = 1;
    double squares = reduce(job).real;
    bool is_single = job.type == K_F32 || job.type == K_C32;
    double far = is_single ? 0x1p90 : 0x1p900;
    double shift = is_single ? 0x1p100 : 0x1p600;
    if (squares > far || squares < 1 / far) {
        job.scale = squares > 1 ? 1 / shift : shift;
        squares = reduce(job).real;
    }
    return __builtin_sqrt(squares) / job.scale;
}

void csl_host_on_vectors(const void *job) {
    const struct vector_job *v = job;
    int real_type = is_complex(v->type) ? v->type - K_C32 + K_F32 : v->type;
    switch (v->operation) {
    case DOT:
    case CONJUGATE_DOT: store_number(v->result, 0, compute_type(v->type), reduce(*v)); break;
    case SQUARES: store_number(v->result, 0, real_type, (struct number){norm(*v)}); break;
    case MAGNITUDES: store_number(v->result, 0, real_type, reduce(*v)); break;
    case LARGEST: *AT(int, v->result) = (int)reduce(*v).imag + 1; break;
    default: csl_host_share_out((double)v->count, csl_host_arithmetic(v->type)->on_vectors, v);
    }
}

int csl_host_reduce(const void *handle, struct vector_job job, void *result) {
    job.result = (uintptr_t)result;
    QUEUE(handle, csl_host_on_vectors, job);
    if (!has_device_scalars(handle))
        csl_host_wait(stream_of(handle));
    return 0;
}
