#include "format/keras/store.h"

Stored *store_add(Builder *builder, Store *store, const char *group, const char *name) {
    if (store->items.count >= LIMIT_TENSORS) {
        bail("the model has more than the limit of %d tensors", LIMIT_TENSORS);
    }
    Stored *stored = NEW(builder->scratch, Stored);
    *stored = (Stored){group, name, .dtype = DTYPE(UNKNOWN), .shape = SHAPE_UNKNOWN};
    vec_push(builder->scratch, &store->items, stored);
    return stored;
}

static Stored *add_lost(Builder *builder, Store *store, const char *group, const char *name) {
    Stored *stored = store_add(builder, store, group, name);
    stored->absent = "the file lists it but does not hold it";
    return stored;
}

Stored *store_dataset(Builder *builder, Store *store, const char *group, const char *name,
                      const Hdf5Node *dataset) {
    if (!dataset || dataset->is_group) {
        return add_lost(builder, store, group, name);
    }
    Stored *stored = store_add(builder, store, group, name);
    *stored = (Stored){group,          name,          nullptr,          dataset->dtype,
                       dataset->shape, dataset->blob, dataset->strings, dataset->absent};
    return stored;
}

Stored *store_array(Builder *builder, Store *store, const char *group, const char *name,
                    const PickleValue *value) {
    if (!pickle_is(value, PICKLE_ARRAY)) {
        return add_lost(builder, store, group, name);
    }
    const NpyArray *array = value->array;
    Stored *stored = store_add(builder, store, group, name);
    *stored = (Stored){group,        name,        nullptr,        array->dtype,
                       array->shape, array->blob, array->strings, array->absent};
    return stored;
}

const char *stored_name(Builder *builder, const Store *store, const Stored *stored) {
    Str name = str(stored->name);
    if (store->layout == STORE_PATHS) {
        return text_format(builder->scratch, "%s%svars%s%s", stored->group,
                           *stored->group ? "/" : "", name.size > 0 ? "/" : "", stored->name);
    }
    bool is_bare =
        *stored->group && !str_contains(name, STR("/")) && !str_starts(name, str(stored->group));
    return is_bare ? text_format(builder->scratch, "%s/%s", stored->group, stored->name)
                   : stored->name;
}

TensorDraft *stored_tensor(Builder *builder, Stored *stored, const char *name, nnl_role role) {
    TensorDraft *draft = builder_tensor(builder, str(name), stored->dtype, stored->shape);
    draft->tensor.role = role;
    draft->tensor.scaled = stored->scaled;
    draft->tensor.scale = stored->scale;
    draft->tensor.offset = stored->offset;
    if (stored->absent) {
        tensor_set_absent(draft, stored->absent);
        if (!stored->is_reported) {
            tensor_warn(draft, NNL_MISSING_DATA, "%s", stored->absent);
        }
    } else if (stored->strings) {
        tensor_set_strings(draft, stored->strings, draft->tensor.count);
    } else {
        tensor_set_data(draft, stored->blob);
    }
    stored->is_claimed = true;
    return draft;
}

nnl_role stored_role(const Stored *stored) {
    Str leaf = str_after_last(str(stored->name), '/');
    bool is_statistic = str_contains(leaf, STR("moving_")) || str_contains(leaf, STR("running_"));
    return stored->is_training_state        ? NNL_OPTIMIZER
           : stored->dtype == DTYPE(STRING) ? NNL_CONSTANT
           : is_statistic                   ? NNL_FROZEN
                                            : NNL_TRAINABLE;
}
