#include "api/core/scalar.h"
#include "api/core/late.h"
#include "api/core/launch.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool fits_float(double value) {
    return !isfinite(value) || (value <= FLT_MAX && value >= -FLT_MAX);
}

static csl_status convert(csl_scalar scalar, const char *name, csl_type type,
                          union csl_number *number) {
    CSL_REQUIRE(csl_is_complex(type) || scalar.imag == 0,
                "%s has an imaginary part, but the operation is in %s", name, csl_type_name(type));
    if (type == CSL_I32) {
        CSL_REQUIRE(scalar.real >= INT32_MIN && scalar.real <= INT32_MAX &&
                        scalar.real == (int32_t)scalar.real,
                    "%s is %g, but the operation is in i32", name, scalar.real);
        number->i32 = (int32_t)scalar.real;
    } else if (csl_real_type(type) == CSL_F32) {
        CSL_REQUIRE(fits_float(scalar.real) && fits_float(scalar.imag), "%s is too large for %s",
                    name, csl_type_name(type));
        *number = (union csl_number){.f32 = {(float)scalar.real, (float)scalar.imag}};
    } else {
        *number = (union csl_number){.f64 = {scalar.real, scalar.imag}};
    }
    return CSL_OK;
}

static csl_status check_on_device(const csl_context *context, csl_buffer *buffer, const char *name,
                                  csl_type type) {
    CSL_REQUIRE(buffer, "%s is on the device, but its buffer is NULL", name);
    CSL_TRY(csl_admit_buffer(context, buffer, 1, name));
    return csl_require_type(name, buffer->type, type);
}

csl_status csl_scalars_add(const csl_context *context, struct csl_scalars *scalars,
                           csl_scalar scalar, const char *name, csl_type type,
                           struct csl_extent output) {
    size_t i = scalars->count++;
    csl_buffer *device = csl_buffer_of(scalar);
    scalars->type = type;
    scalars->on_device[i] = device != NULL;
    scalars->at[i] = device ? csl_pointer(device) : &scalars->host[i];
    scalars->is_zero[i] = !device && scalar.real == 0 && scalar.imag == 0;
    if (!device && !csl_asks_for_device(&scalar))
        return convert(scalar, name, type, &scalars->host[i]);
    CSL_TRY(check_on_device(context, device, name, type));
    return csl_require_apart(output, "the output", csl_extent_of(device, 1), name);
}

csl_status csl_scalars_of(const csl_context *context, struct csl_scalars *scalars, csl_scalar alpha,
                          csl_scalar beta, csl_type type, struct csl_extent output) {
    scalars->count = 0;
    CSL_TRY(csl_scalars_add(context, scalars, alpha, "alpha", type, output));
    return csl_scalars_add(context, scalars, beta, "beta", type, output);
}

csl_status csl_scalars_unite(csl_context *context, struct csl_scalars *scalars,
                             const csl_buffer *slots) {
    if (scalars->count < 2 || scalars->on_device[0] == scalars->on_device[1])
        return CSL_OK;
    size_t i = scalars->on_device[0];
    nv_address slot = slots->address + i * sizeof(union csl_number);
    scalars->at[i] = (const void *)(uintptr_t)slot;
    scalars->on_device[i] = true;
    return csl_fill(context, slot, scalars->type, 1, &scalars->host[i]);
}

csl_status csl_scalars_apply(csl_context *context, struct csl_scalars *scalars,
                             const csl_buffer *slots) {
    CSL_TRY(csl_scalars_unite(context, scalars, slots));
    return csl_use_pointer_mode(context, scalars->on_device[0] ? NV_CUSPARSE_POINTER_MODE_DEVICE
                                                               : NV_CUSPARSE_POINTER_MODE_HOST);
}

csl_status csl_scalars_fetch(csl_context *context, struct csl_scalars *scalars) {
    for (size_t i = 0; i < scalars->count; i++) {
        if (!scalars->on_device[i])
            continue;
        CSL_TRY(csl_read(context, (uintptr_t)scalars->at[i], &scalars->host[i],
                         csl_type_size(scalars->type)));
        scalars->at[i] = &scalars->host[i];
        scalars->on_device[i] = false;
    }
    return CSL_OK;
}

struct k_scalar csl_scalar_for_kernel(const struct csl_scalars *scalars, size_t which) {
    struct k_scalar scalar = {0};
    if (scalars->on_device[which])
        scalar.at = (uintptr_t)scalars->at[which];
    else
        memcpy(&scalar.low, &scalars->host[which], csl_size_of(scalars->type));
    return scalar;
}

csl_status csl_check_result(const csl_context *context, const csl_scalar *result, csl_type type,
                            struct csl_extent x, struct csl_extent y) {
    if (!csl_asks_for_device(result))
        return CSL_OK;
    csl_buffer *buffer = csl_buffer_of(*result);
    CSL_TRY(check_on_device(context, buffer, "result", type));
    struct csl_extent extent = csl_extent_of(buffer, 1);
    CSL_TRY(csl_require_apart(extent, "result", x, "x"));
    return csl_require_apart(extent, "result", y, "y");
}

csl_status csl_give_result(csl_context *context, const union csl_number *number, csl_type type,
                           csl_scalar *result) {
    CSL_TRY(csl_report_late(context));
    if (type == CSL_I32)
        *result = csl_real(number->i32);
    else if (csl_real_type(type) == CSL_F32)
        *result = csl_complex(number->f32[0], type == CSL_C32 ? number->f32[1] : 0);
    else
        *result = csl_complex(number->f64[0], type == CSL_C64 ? number->f64[1] : 0);
    return CSL_OK;
}
