// The operators that a model defines for itself. Each has one body, which all its calls share.
#include "format/onnx/onnx.h"

Opset onnx_read_opset(PbMessage message) {
    Opset opset = {STR("")};
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "domain")) {
            opset.domain = pb_bytes(&field);
        } else if (pb_is(&field, 2, "version")) {
            opset.version = pb_int(&field);
        }
    }
    return opset;
}

// Valid until the next call.
static Str function_key(Onnx *onnx, Str domain, Str name, Str overload) {
    Out *key = &onnx->text;
    key->size = 0;
    out_bytes(key, onnx_is_standard(domain) ? STR("") : domain);
    out_char(key, '\0');
    out_bytes(key, name);
    out_char(key, '\0');
    out_bytes(key, overload);
    return out_str(key);
}

Function *onnx_function(Onnx *onnx, Str domain, Str name, Str overload) {
    return onnx->functions.count > 0
               ? map_get(&onnx->functions, function_key(onnx, domain, name, overload))
               : nullptr;
}

void onnx_declare_function(Onnx *onnx, PbMessage message, int64_t model_opset) {
    Builder *builder = onnx->builder;
    Function *function = NEW(onnx->builder->arena, Function); // its calls borrow its operator
    function->message = message;
    Str name = STR("");
    Str domain = STR("");
    Str overload = STR("");
    int64_t version = model_opset;
    for (PbField field; pb_next(&message, &field);) {
        if (pb_is(&field, 1, "name")) {
            name = pb_bytes(&field);
        } else if (pb_is(&field, 4, "input")) {
            vec_push(onnx->scratch, &function->inputs, builder_intern(builder, pb_bytes(&field)));
        } else if (pb_is(&field, 5, "output")) {
            vec_push(onnx->scratch, &function->outputs, builder_intern(builder, pb_bytes(&field)));
        } else if (pb_is(&field, 9, "opset_import")) {
            Opset opset = onnx_read_opset(pb_message(&field));
            version = onnx_is_standard(opset.domain) ? opset.version : version;
        } else if (pb_is(&field, 10, "domain")) {
            domain = pb_bytes(&field);
        } else if (pb_is(&field, 11, "attribute_proto")) {
            vec_push(onnx->scratch, &function->defaults,
                     onnx_plain_attribute(onnx, pb_message(&field)));
        } else if (pb_is(&field, 13, "overload")) {
            overload = pb_bytes(&field);
        }
    }
    function->op = (Operator){builder_intern(builder, name), NNL_CONTROL, nullptr, onnx_infer_call,
                              "A function that the model defines."};
    function->scope = scope_new(onnx, name, version);
    function->scope->function = function;
    vec_push(onnx->scratch, &onnx->function_list, function);
    Str key = function_key(onnx, domain, name, overload);
    key.data = arena_copy(onnx->scratch, key.data, key.size, 1);
    map_put(onnx->scratch, &onnx->functions, key, function);
}
