/* The safe API's objects, element types and scalars. */
#ifndef CSL_TYPES_H
#define CSL_TYPES_H

#include <csl/library.h>
#include <stdint.h>

CSL_BEGIN_DECLS

typedef struct csl_cuda csl_cuda;       /* a CUDA context */
typedef struct csl_stream csl_stream;   /* a CUDA stream */
typedef struct csl_context csl_context; /* a cuSPARSE handle with its stream */
typedef struct csl_buffer csl_buffer;   /* typed device memory */
typedef struct csl_dnvec csl_dnvec;
typedef struct csl_dnmat csl_dnmat;
typedef struct csl_spvec csl_spvec;
typedef struct csl_spmat csl_spmat;
typedef struct csl_plan csl_plan; /* an operation, prepared to be run many times */
typedef struct csl_blas csl_blas; /* a cuBLAS handle */

/* For any of those objects, or a csl_library: adds a reference and returns its argument; drops one.
 * NULL is a no-op. Any thread; never fail. The last release of a context or of borrowed memory
 * waits for our own work on it, and that of memory whose pointer was lent for the whole device, as
 * cudaFree does. No release disturbs a capture. */
CSL_API void *csl_retain(void *object);
CSL_API void csl_release(void *object);

/* Writes one line about such an object into text, cut to size bytes, and returns text. Not while
 * another thread changes the object. Never fails. */
CSL_API const char *csl_describe(const void *object, char *text, size_t size);

/* CSL_C32 is a pair of floats, and CSL_C64 a pair of doubles. */
typedef enum csl_type {
    CSL_F16 = 1,
    CSL_BF16,
    CSL_F32,
    CSL_F64,
    CSL_C32,
    CSL_C64,
    CSL_I8,
    CSL_I32,
    CSL_I64
} csl_type;

/* An element's size in bytes (0 for no such type), and a static name such as "f64". Any thread. */
CSL_API size_t csl_type_size(csl_type type);
CSL_API const char *csl_type_name(csl_type type);

typedef enum csl_op { CSL_OP_NONE, CSL_OP_TRANSPOSE, CSL_OP_CONJUGATE_TRANSPOSE } csl_op;
typedef enum csl_order { CSL_ROW_MAJOR, CSL_COLUMN_MAJOR } csl_order;

/* An array in host memory. It is only used during the call that gets it. */
typedef struct csl_array {
    csl_type type;
    void *data;
    int64_t count;
} csl_array;

static inline csl_array csl_array_of(csl_type type, const void *data, int64_t count) {
    csl_array array = {type, (void *)(uintptr_t)data, count};
    return array;
}

/* A number on the host, which is converted to the type that the operation computes in, or the
 * first element of a buffer of that type. A host number that the type cannot hold is refused. */
typedef struct csl_scalar {
    double real, imag;
    union {
        double unused_;
        csl_buffer *buffer_;
    } private_; /* set only by csl_on_device */
} csl_scalar;

static inline csl_scalar csl_complex(double real, double imag) {
    csl_scalar scalar = {real, imag, {0}};
    return scalar;
}

static inline csl_scalar csl_real(double value) {
    return csl_complex(value, 0);
}

/* These tell a result that is to stay on the device from a variable that was never set. */
#define CSL_DEVICE_REAL_ (-1.2188413572946031e+305)
#define CSL_DEVICE_IMAG_ 1.5860294721738457e-305

/* The buffer is not retained. */
static inline csl_scalar csl_on_device(csl_buffer *buffer) {
    csl_scalar scalar = csl_complex(CSL_DEVICE_REAL_, CSL_DEVICE_IMAG_);
    scalar.private_.buffer_ = buffer;
    return scalar;
}

CSL_END_DECLS

/* A csl_array whose type comes from the pointer: float, double, their complex types (in C),
 * int8_t, int32_t or int64_t. For others, use csl_array_of. */
#define CSL_ARRAY(pointer, count) csl_array_of(CSL_TYPE_OF_(*(pointer)), pointer, (int64_t)(count))

/* clang-format off */
#ifdef __cplusplus
template <csl_type type> struct csl_tag_ { static constexpr csl_type value = type; };
template <class T> void csl_type_of_(T) = delete;
csl_tag_<CSL_F32> csl_type_of_(float);
csl_tag_<CSL_F64> csl_type_of_(double);
csl_tag_<CSL_I8> csl_type_of_(signed char);
csl_tag_<CSL_I32> csl_type_of_(int);
csl_tag_<CSL_I64> csl_type_of_(long);
csl_tag_<CSL_I64> csl_type_of_(long long);
#define CSL_TYPE_OF_(element) decltype(csl_type_of_(element))::value
#else
#define CSL_TYPE_OF_(element) (__extension__ _Generic((element),                                   \
    float: CSL_F32, double: CSL_F64, float _Complex: CSL_C32, double _Complex: CSL_C64,            \
    signed char: CSL_I8, int: CSL_I32, long: CSL_I64, long long: CSL_I64))
#endif
/* clang-format on */

#endif
