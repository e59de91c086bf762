/* Operations on vectors, dense or through indices. Sums are kept in f64. */
#include "host/typed/value.h"

SPECIALISED k_address element_at(struct vector v, k_int i) {
    return along(v.at, v.indices.at ? index_at(v.indices, i) : i, v.step);
}

SPECIALISED void update_element(const struct vector_job *v, enum vector_operation operation,
                                value alpha, value beta, k_int i) {
    k_address x = element_at(v->x, i);
    k_address y = element_at(v->y, i);
    stored old = *AT(const stored, x);
    value of_x = get(x);
    switch (operation) {
    case AXPY: put(y, get(y) + mul(alpha, of_x)); break;
    case SCALE: put(x, mul(alpha, of_x)); break;
    case BLEND: put(x, alpha == 0 ? 0 : mul(alpha, of_x)); break;
    case MULTIPLY: put(element_at(v->z, i), mul(of_x, get(y))); break;
    case ROTATE:
        put(x, mul(alpha, of_x) + mul(beta, get(y)));
        put(y, mul(alpha, get(y)) - mul(beta, of_x));
        break;
    case SWAP: *AT(stored, x) = *AT(const stored, y); /* fall through */
    default: *AT(stored, y) = old;
    }
}

SPECIALISED void update(const struct vector_job *v, enum vector_operation operation,
                        struct span span) {
    value alpha = value_of(v->alpha);
    value beta = value_of(v->beta);
    if ((operation == AXPY && alpha == 0) || (operation == BLEND && alpha == 1))
        return;
    for (k_int i = span.first; i < span.end; i++)
        update_element(v, operation, alpha, beta, i);
}

SPECIALISED struct number widened(struct vector v, k_int i) {
    value element = get(element_at(v, i));
    return (struct number){real_part(element), imaginary_part(element)};
}

SPECIALISED struct number term_of(const struct vector_job *v, enum vector_operation operation,
                                  k_int i) {
    struct number x = widened(v->x, i);
    if (operation == DOT || operation == CONJUGATE_DOT) {
        x.imag = operation == DOT ? x.imag : -x.imag;
        return times(x, TYPE, widened(v->y, i));
    }
    double re =
        operation == SQUARES ? (x.real * v->scale) * (x.real * v->scale) : __builtin_fabs(x.real);
    double im =
        operation == SQUARES ? (x.imag * v->scale) * (x.imag * v->scale) : __builtin_fabs(x.imag);
    return (struct number){is_complex(TYPE) ? re + im : re};
}

SPECIALISED struct number sum_terms(const struct vector_job *v, enum vector_operation operation,
                                    struct span span) {
    enum { LANES = 8 };
    double re[LANES] = {0};
    double im[LANES] = {0};
    struct number sum = {0};
    k_int i = span.first;
    for (; i + LANES <= span.end; i += LANES) {
        IN_REGISTERS for (int lane = 0; lane < LANES; lane++) {
            struct number term = term_of(v, operation, i + lane);
            re[lane] += term.real;
            im[lane] += term.imag;
        }
    }
    for (; i < span.end; i++)
        sum = plus(sum, term_of(v, operation, i));
    IN_REGISTERS for (int lane = 0; lane < LANES; lane++) sum =
        plus(sum, (struct number){re[lane], im[lane]});
    return (struct number){sum.real, is_complex(TYPE) ? sum.imag : 0};
}

static struct number largest(const struct vector_job *v, struct span span) {
    struct number best = {-1, (double)span.first};
    for (k_int i = span.first; i < span.end; i++) {
        double magnitude = (real)term_of(v, MAGNITUDES, i).real;
        if (magnitude > best.real)
            best = (struct number){magnitude, (double)i};
    }
    return best;
}

SPECIALISED void operate(const struct vector_job *v, struct share share) {
    struct span span = span_of(share, v->count);
    switch (v->operation) {
    case AXPY: update(v, AXPY, span); break;
    case SCALE: update(v, SCALE, span); break;
    case BLEND: update(v, BLEND, span); break;
    case COPY: update(v, COPY, span); break;
    case SWAP: update(v, SWAP, span); break;
    case MULTIPLY: update(v, MULTIPLY, span); break;
    case ROTATE: update(v, ROTATE, span); break;
    case DOT: v->parts[share.part] = sum_terms(v, DOT, span); break;
    case CONJUGATE_DOT: v->parts[share.part] = sum_terms(v, CONJUGATE_DOT, span); break;
    case SQUARES: v->parts[share.part] = sum_terms(v, SQUARES, span); break;
    default: v->parts[share.part] = sum_terms(v, MAGNITUDES, span);
    }
}

static bool is_contiguous(struct vector v) {
    return !v.at || (v.step == SIZE && !v.indices.at);
}

static void vector_share(const void *job, struct share share) {
    struct vector_job v = *(const struct vector_job *)job;
    if (v.operation == LARGEST) {
        v.parts[share.part] = largest(job, span_of(share, v.count));
    } else if (TYPE > K_BF16 && is_contiguous(v.x) && is_contiguous(v.y) && is_contiguous(v.z)) {
        v.x.step = v.y.step = v.z.step = SIZE;
        v.x.indices.at = v.y.indices.at = v.z.indices.at = 0;
        operate(&v, share);
    } else {
        operate(&v, share);
    }
}
