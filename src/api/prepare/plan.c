#include "api/prepare/plan.h"

const char *const *csl_operand_names(bool vectors) {
    static const char *const names[2][3] = {{"A", "B", "C"}, {"A", "x", "y"}};
    return names[vectors];
}

csl_status csl_plan_begin(csl_plan *plan, csl_context *context, enum csl_lifetime lifetime,
                          csl_spmat *matrix, struct csl_dense *first, struct csl_dense *second,
                          const char *const names[3]) {
    CSL_TRY(csl_check_spmat(context, matrix, names[0]));
    CSL_TRY(csl_check_dense(context, first, names[1]));
    CSL_TRY(csl_check_dense(context, second, names[2]));
    plan->context = csl_retain(context);
    plan->matrix = csl_retain(matrix);
    plan->structure = csl_structure_stamp(matrix);
    plan->operands[0] = csl_retain(first);
    plan->operands[1] = csl_retain(second);
    plan->allocate = lifetime == CSL_LASTING ? csl_allocate : csl_temporary;
    /* A graph may replay a plan's run beside the context's other work, so it has slots
     * of its own. */
    if (lifetime == CSL_LASTING)
        return csl_allocate(context, CSL_I8, CSL_SCALAR_SLOTS_SIZE, &plan->scalar_slots);
    plan->scalar_slots = csl_retain(context->scalar_slots);
    return CSL_OK;
}

void csl_plan_end(csl_plan *plan) {
    csl_release(plan->scalar_slots);
    csl_release(plan->operands[0]);
    csl_release(plan->operands[1]);
    csl_release(plan->matrix);
    csl_release(plan->context);
}

csl_status csl_check_plan(const csl_plan *plan, const struct csl_class *kind) {
    CSL_NOT_NULL(plan);
    CSL_REQUIRE(plan->object.class == kind, "plan is an %s, but this needs an %s",
                plan->object.class->name, kind->name);
    return CSL_OK;
}

csl_status csl_check_fresh(const csl_plan *plan) {
    if (!csl_plan_is_lasting(plan) || (plan->structure == csl_structure_stamp(plan->matrix) &&
                                       !csl_structure_is_unsteady(plan->matrix)))
        return CSL_OK;
    return CSL_FAIL(CSL_ERR_STALE,
                    "the matrix's indices were written or replaced after the plan was made, are on "
                    "loan, or are written by a graph; make a new plan once they are settled");
}

csl_status csl_plan_operand(const csl_plan *plan, size_t which, const char *name,
                            struct csl_dense **operand) {
    struct csl_dense *planned = plan->operands[which];
    *operand = *operand ? *operand : planned;
    if (*operand == planned)
        return CSL_OK;
    CSL_TRY(csl_check_dense(plan->context, *operand, name));
    CSL_TRY(csl_require_type(name, csl_dense_type(*operand), csl_dense_type(planned)));
    const csl_dnmat_fields *f = &(*operand)->fields;
    const csl_dnmat_fields *p = &planned->fields;
    struct csl_view view = csl_view_of(*operand, CSL_OP_NONE);
    CSL_TRY(csl_require_shape(&view, name, p->rows, p->cols, "the plan"));
    CSL_REQUIRE(f->order == p->order && f->ld == p->ld && f->batch_count == p->batch_count &&
                    f->batch_stride == p->batch_stride,
                "%s has another order, ld or batch than the plan was made for", name);
    return CSL_OK;
}

csl_status csl_check_output(const csl_plan *plan, const struct csl_dense *input,
                            const struct csl_dense *output, const char *const names[3]) {
    struct csl_extent written = csl_dense_extent(output);
    CSL_TRY(csl_require_apart(written, names[2], csl_dense_extent(input), names[1]));
    return csl_require_apart_from(written, names[2], plan->matrix, names[0]);
}

csl_context *csl_plan_context(const csl_plan *plan) {
    return plan ? plan->context : NULL;
}

size_t csl_plan_memory(const csl_plan *plan) {
    return plan ? atomic_load(&plan->memory) : 0;
}
