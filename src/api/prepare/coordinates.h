/* Between offsets and lists of coordinates. */
#ifndef CSL_API_COORDINATES_H
#define CSL_API_COORDINATES_H

#include "api/operands/spmat.h"

/* Writes each stored value's zero-based 32-bit row and column into new buffers; with `flip`, those
 * of the transpose. The structures of a batch are stacked, each below the last. */
csl_status csl_expand(csl_context *context, const csl_spmat_fields *fields, int64_t count,
                      bool flip, csl_buffer **rows, csl_buffer **cols);

/* Writes the zero-based row of each entry of CSR into a 32-bit buffer. */
csl_status csl_list_rows(csl_context *context, const csl_spmat_fields *fields, csl_buffer *rows);

/* Sets the offsets of zero-based 32-bit CSR from its entries' sorted rows, as csl_expand stacks
 * them. */
csl_status csl_compress(csl_context *context, const csl_buffer *rows, int base,
                        csl_spmat_fields *fields);

/* Turns COO whose rows do not descend into CSR on the same indices and values. */
csl_status csl_add_offsets(csl_context *context, csl_spmat_fields *fields);

#endif
