#include "cli/progress_bar.h"
#include "tensor/export.h"
#include "tensor/select.h"

#define NOTES_SHOWN 10 // of each kind

typedef VEC(Export) ExportVec;

// Says what is left out and why.
static ExportVec plan(Call *call, const ExportTarget *target, Selection chosen) {
    ExportVec items = {};
    for (size_t i = 0; i < chosen.count; i++) {
        Export item;
        const char *why =
            export_plan(call->arena, target, chosen.tensors[i], chosen.keys[i], &item);
        if (!why) {
            vec_push(call->arena, &items, item);
        } else if (i - items.count < NOTES_SHOWN) {
            report_note("tensor '%s' is left out: %s", chosen.keys[i], why);
        }
    }
    if (chosen.count - items.count > NOTES_SHOWN) {
        report_note("%zu more tensors are left out", chosen.count - items.count - NOTES_SHOWN);
    }
    export_settle_keys(call->arena, target, items.items, items.count);
    return items;
}

static void note_new_names(ExportVec items) {
    size_t count = 0;
    for (const Export *item = items.items; item < items.items + items.count; item++) {
        if (strcmp(item->key, item->tensor->name) != 0 && count++ < NOTES_SHOWN) {
            report_note("tensor '%s' is named '%s'", item->tensor->name, item->key);
        }
    }
    if (count > NOTES_SHOWN) {
        report_note("%zu more tensors get new names", count - NOTES_SHOWN);
    }
}

// Once for each type.
static void note_new_types(const ExportTarget *target, ExportVec items) {
    bool noted[DTYPE_COUNT][2] = {};
    for (const Export *item = items.items; item < items.items + items.count; item++) {
        const Tensor *tensor = item->tensor;
        const char *from = tensor->dtype->name, *to = item->dtype->name;
        bool *is_noted = &noted[dtype_id(tensor->dtype)][tensor->scaled];
        if (*is_noted) {
            continue;
        }
        *is_noted = true;
        if (tensor->scaled) {
            report_note("%s with a scale is dequantized to %s", from, to);
        } else if (item->shape.rank != tensor->shape.rank) {
            report_note("%s has no %s: it is written as %s, real and imaginary along a last axis",
                        target->extension, from, to);
        } else if (item->dtype != tensor->dtype) {
            report_note("%s has no %s: it is widened to %s without loss", target->extension, from,
                        to);
        }
    }
}

// A name that repeats is the key of its first tensor.
static Selection narrow_to_key(Selection chosen, const char *pattern) {
    for (size_t i = 0; pattern && i < chosen.count; i++) {
        if (strcmp(chosen.keys[i], pattern) == 0 && chosen.count > 1) {
            report_note("%zu tensors are named '%s'; this is the first", chosen.count, pattern);
            return (Selection){&chosen.tensors[i], &chosen.keys[i], 1};
        }
    }
    return chosen;
}

static bool write_file(Call *call, const char *path, const ExportTarget *target, ExportVec items) {
    Progress *bar = progress_bar_open(call, call->arena, "Writing");
    Save *save = call_save(call, path);
    if (!save) {
        return false;
    }
    if (!target->holds_one) {
        note_new_names(items);
    }
    note_new_types(target, items);
    Error error;
    bool done = target->write(call->arena, items.items, items.count, save_out(save), bar, &error) ||
                fail(&error, "%s: %s", path, error.message);
    return progress_bar_end(bar, done, &error) && call_save_finish(call, save);
}

static int run(Call *call) {
    const char *path = call_option(call, "output");
    const ExportTarget *target = path ? export_target_for(path) : nullptr;
    if (!target) {
        return report_trouble(
            "extract needs -o with a name that ends in .npy, .npz or .safetensors");
    }
    const Model *model = call_open(call, call->operands[0]);
    if (!model) {
        return EXIT_TROUBLE;
    }
    const char *pattern = call->operand_count > 1 ? call->operands[1] : nullptr;
    Selection chosen = tensor_select(call->arena, model->tensors, model->tensor_count, pattern);
    if (chosen.count == 0) {
        report_note("%s: no tensor matches '%s'", model->path, pattern ? pattern : "*");
        return EXIT_FINDINGS;
    }
    chosen = target->holds_one ? narrow_to_key(chosen, pattern) : chosen;
    if (target->holds_one && chosen.count > 1) {
        return report_trouble("%s holds one tensor, and %zu are chosen: name one, or write .npz",
                              target->extension, chosen.count);
    }
    ExportVec items = plan(call, target, chosen);
    if (items.count == 0) {
        return report_trouble("%s: is not written, because no tensor can be", path);
    }
    if (!write_file(call, path, target, items)) {
        return EXIT_TROUBLE;
    }
    return items.count < chosen.count ? EXIT_FINDINGS : EXIT_DONE;
}

const Command extract_command = {
    .name = "extract",
    .operands = "FILE [GLOB] -o OUT",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "save tensors as .npy, .npz or .safetensors",
    .description =
        "Saves all tensors, or those whose name is or matches GLOB, bit for bit. A type that the\n"
        "target lacks is widened without loss. The file appears whole or not at all. Exits with 1\n"
        "if nothing matches, or if a tensor without data had to be left out.",
    .examples = "nnlens extract model.h5 -o weights.safetensors\n"
                "nnlens extract model.h5 conv/kernel -o kernel.npy",
    .options = (const Option[]){{"output", 'o', "OUT", "the file to write"}, {}},
    .run = run};
