#include "format/hdf5/datasets.h"

TensorDraft *hdf5_tensor(Builder *builder, const Hdf5Node *dataset, Str name) {
    TensorDraft *tensor = builder_tensor(builder, name, dataset->dtype, dataset->shape);
    if (dataset->absent) {
        bool is_sound = dataset->shape.rank >= 0 && dataset->dtype == DTYPE(UNKNOWN);
        tensor_set_absent(tensor, dataset->absent);
        tensor_warn(tensor, is_sound ? NNL_NOTE : NNL_MISSING_DATA, "%s", dataset->absent);
    } else if (dataset->strings) {
        tensor_set_strings(tensor, dataset->strings, (size_t)shape_count(dataset->shape));
    } else {
        tensor_set_data(tensor, dataset->blob);
    }
    return tensor;
}

void hdf5_warn_faults(Builder *builder, const Hdf5Node *root) {
    for (size_t i = 0; i < root->faults.count; i++) {
        builder_warn(builder, NNL_MISSING_DATA, "%s", root->faults.items[i]);
    }
}
