// The globals that only build data, and the data that they would build.
#include "container/pickle/machine.h"

typedef enum {
    MAKES_OBJECT, // harmless, but recorded as any other call is
    MAKES_DICT,
    MAKES_SET,
    MAKES_BYTES,
    MAKES_INSTANCE,
    MAKES_EMPTY_ARRAY, // which its state fills
    MAKES_SCALAR,
    MAKES_ARRAY,
    MAKES_JOBLIB_ARRAY,
    MAKES_ANYTHING
} Product;

static Product product_of(Str global) {
    static const struct {
        const char *modules, *names;
        Product product;
    } known[] = {
        {"numpy.core.multiarray numpy._core.multiarray", "_reconstruct", MAKES_EMPTY_ARRAY},
        {"numpy.core.multiarray numpy._core.multiarray", "scalar", MAKES_SCALAR},
        {"numpy.core.numeric numpy._core.numeric", "_frombuffer", MAKES_ARRAY},
        {"joblib.numpy_pickle sklearn.externals.joblib.numpy_pickle", "NumpyArrayWrapper",
         MAKES_JOBLIB_ARRAY},
        {"_codecs", "encode", MAKES_BYTES},
        {"builtins", "bytes bytearray", MAKES_BYTES},
        {"builtins", "set frozenset", MAKES_SET},
        {"collections", "OrderedDict", MAKES_DICT},
        {"copyreg", "_reconstructor", MAKES_INSTANCE},
        {"builtins",
         "object dict list tuple str unicode int long float complex bool slice range xrange "
         "NoneType Ellipsis",
         MAKES_OBJECT},
        {"collections", "defaultdict deque Counter", MAKES_OBJECT},
        {"datetime", "date time datetime timedelta timezone", MAKES_OBJECT},
        {"decimal fractions", "Decimal Fraction", MAKES_OBJECT},
        {"numpy",
         "dtype ndarray matrix recarray record bool bool_ int8 int16 int32 int64 uint8 uint16 "
         "uint32 uint64 float16 float32 float64 complex64 complex128 str_ bytes_",
         MAKES_OBJECT},
        {"numpy.ma numpy.ma.core", "MaskedArray MaskedConstant _mareconstruct", MAKES_OBJECT},
    };
    Str name = str_after_last(global, '.');
    Str module = str_slice(global, 0, global.size - name.size - 1);
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (str_is_one_of(module, known[i].modules) && str_is_one_of(name, known[i].names)) {
            return known[i].product;
        }
    }
    bool is_number_type = str_is(module, "ml_dtypes") && dtype_named(name) != DTYPE(UNKNOWN);
    return is_number_type ? MAKES_OBJECT : MAKES_ANYTHING;
}

bool pickle_global_is_data(Str name) {
    return product_of(name) != MAKES_ANYTHING;
}

// Bytes as they are, or as the Latin-1 text that protocols 0 to 2 carry them in.
static bool bytes_of(Machine *machine, const PickleValue *value, Str *bytes) {
    *bytes = pickle_bytes(value);
    if (!pickle_is(value, PICKLE_STRING) || !machine_spend(machine, bytes->size)) {
        return pickle_is(value, PICKLE_BYTES);
    }
    const uint8_t *text = (const uint8_t *)bytes->data;
    char *data = arena_alloc(machine->arena, bytes->size, 1);
    size_t size = 0;
    for (size_t at = 0; at < bytes->size; size++) {
        bool is_pair = text[at] >= 0x80;
        if (is_pair && (text[at] >> 1 != 0xC2 >> 1 || at + 1 == bytes->size)) {
            return false;
        }
        data[size] = (char)(is_pair ? text[at] << 6 | (text[at + 1] & 0x3F) : text[at]);
        at += 1 + is_pair;
    }
    *bytes = (Str){data, size};
    return true;
}

// ---- NumPy ----

// "<f4", from a pickled dtype; empty if it is none.
static Str type_of(Machine *machine, const PickleValue *dtype) {
    if (!pickle_is(dtype, PICKLE_OBJECT) || !str_is(pickle_class(dtype), "numpy.dtype")) {
        return STR("");
    }
    const PickleValue *code = pickle_at(dtype->arguments, 0);
    Str name =
        pickle_is(code, PICKLE_GLOBAL) ? str_after_last(code->bytes, '.') : pickle_bytes(code);
    Str order = pickle_bytes(pickle_at(dtype->state, 1));
    return str(text_format(machine->scratch, "%.*s%.*s", STR_ARG(order), STR_ARG(name)));
}

static bool holds_objects(const PickleValue *dtype) {
    const PickleValue *flags = pickle_at(dtype->state, 7);
    return pickle_is(flags, PICKLE_INT) && flags->integer & 1;
}

static Shape shape_of(Machine *machine, const PickleValue *tuple) {
    int64_t sizes[LIMIT_RANK];
    if (!pickle_is(tuple, PICKLE_TUPLE) || tuple->count > LIMIT_RANK ||
        !machine_spend(machine, tuple->count * sizeof(Dim) / 4)) {
        return SHAPE_UNKNOWN;
    }
    for (size_t i = 0; i < tuple->count; i++) {
        sizes[i] = pickle_is(tuple->items[i], PICKLE_INT) ? tuple->items[i]->integer : NNL_UNKNOWN;
    }
    return shape_of_sizes(machine->arena, sizes, (int64_t)tuple->count);
}

// Turns the cell into an array whose `data` is its bytes or a list of its objects.
static NpyArray *make_array(Machine *machine, Cell *cell, const PickleValue *dtype, Shape shape,
                            bool column_major, const PickleValue *data) {
    Str type = type_of(machine, dtype);
    Str bytes = STR("");
    if (type.size == 0 || !data ||
        (data->kind != PICKLE_LIST && !bytes_of(machine, data, &bytes))) {
        return nullptr;
    }
    NpyArray *array = NEW(machine->arena, NpyArray);
    *array = npy_array(machine->arena, type, shape, column_major, bytes);
    machine_spend(machine, array->strings ? bytes.size * sizeof(char *) : 0);
    cell->value = (PickleValue){PICKLE_ARRAY, .array = array};
    cell->capacity = 0;
    for (size_t i = 0; data->kind == PICKLE_LIST && i < data->count && machine_spend(machine, 8);
         i++) {
        cell_add(machine, cell, data->items[i]);
    }
    return array;
}

static void make_array_from_buffer(Machine *machine, Cell *cell, const PickleValue *arguments) {
    Str order = pickle_bytes(pickle_at(arguments, 3));
    NpyArray *array = make_array(machine, cell, pickle_at(arguments, 1),
                                 shape_of(machine, pickle_at(arguments, 2)), str_is(order, "F"),
                                 pickle_at(arguments, 0));
    Shape axes = shape_of(machine, pickle_at(arguments, 4));
    if (array && str_is(order, "K") && axes.rank > 0) {
        Dim *dims = NEW_ARRAY(machine->arena, Dim, (size_t)axes.rank);
        for (int axis = 0; axis < axes.rank; axis++) {
            dims[axis] = shape_dim(array->shape, axes.dims[axis].size);
        }
        *array = (NpyArray){array->type,
                            array->dtype,
                            {axes.rank, dims},
                            .absent = "its axes are stored in an order that is not decoded"};
    }
}

// joblib writes an array's bytes into the stream, right after the object that describes it.
static void read_joblib_array(Machine *machine, Cell *cell, const PickleValue *state) {
    if (!machine_spend(machine, state->count)) {
        return;
    }
    const PickleValue *dtype = pickle_get(state, STR("dtype"));
    Str type = type_of(machine, dtype);
    if (type.size > 0 && holds_objects(dtype)) {
        const PickleValue *inner = machine_run_inner(machine);
        if (inner) {
            *cell = *(const Cell *)inner;
        }
        return;
    }
    if (pickle_is(pickle_get(state, STR("numpy_array_alignment_bytes")), PICKLE_INT)) {
        cursor_take(&machine->cursor, cursor_u8(&machine->cursor));
    }
    Shape shape = shape_of(machine, pickle_get(state, STR("shape")));
    int64_t size = size_multiply(shape_count(shape), npy_item_size(type));
    if (machine_require(machine, size >= 0, "an array has no valid type and shape")) {
        PickleValue data = {PICKLE_BYTES, .bytes = cursor_take(&machine->cursor, (uint64_t)size)};
        bool column_major = str_is(pickle_bytes(pickle_get(state, STR("order"))), "F");
        make_array(machine, cell, dtype, shape, column_major, &data);
    }
}

// ---- Calls ----

// A dictionary's arguments are pairs.
static void make_collection(Machine *machine, Cell *cell, PickleKind kind,
                            const PickleValue *list) {
    if (list && (list->kind != PICKLE_LIST || !machine_spend(machine, list->count * 16))) {
        return;
    }
    size_t count = list ? list->count : 0;
    for (size_t i = 0; kind == PICKLE_DICT && i < count; i++) {
        if (list->items[i]->count != 2) {
            return;
        }
    }
    cell->value = (PickleValue){kind};
    for (size_t i = 0; i < count; i++) {
        cell_add(machine, cell, kind == PICKLE_DICT ? list->items[i]->items[0] : list->items[i]);
        if (kind == PICKLE_DICT) {
            cell_add(machine, cell, list->items[i]->items[1]);
        }
    }
}

static void make_bytes(Machine *machine, Cell *cell, const PickleValue *arguments) {
    Str encoding = pickle_bytes(pickle_at(arguments, 1));
    Str bytes = STR("");
    bool is_plain = pickle_is(pickle_at(arguments, 0), PICKLE_BYTES)
                        ? arguments->count == 1
                        : str_is_one_of(encoding, "latin1 latin-1");
    if (arguments->count == 0 || (is_plain && bytes_of(machine, arguments->items[0], &bytes))) {
        cell->value = (PickleValue){PICKLE_BYTES, .bytes = bytes};
    }
}

// A name longer than any that is known need not be looked at.
static Product product_of_value(const PickleValue *callable) {
    bool may_be_known = pickle_is(callable, PICKLE_GLOBAL) && callable->bytes.size < 100;
    return may_be_known ? product_of(callable->bytes) : MAKES_ANYTHING;
}

Cell *pickle_call(Machine *machine, const PickleValue *callable, const PickleValue *arguments) {
    Cell *cell = cell_new(
        machine, (PickleValue){PICKLE_OBJECT, .callable = callable, .arguments = arguments});
    const PickleValue *first = pickle_at(arguments, 0);
    machine_require(machine, arguments->kind == PICKLE_TUPLE, "a call's arguments are no tuple");
    Product product = product_of_value(callable);
    if (product == MAKES_DICT || product == MAKES_SET) {
        make_collection(machine, cell, product == MAKES_DICT ? PICKLE_DICT : PICKLE_SET, first);
    } else if (product == MAKES_BYTES) {
        make_bytes(machine, cell, arguments);
    } else if (product == MAKES_SCALAR) {
        make_array(machine, cell, first, SHAPE_SCALAR, false, pickle_at(arguments, 1));
    } else if (product == MAKES_ARRAY) {
        make_array_from_buffer(machine, cell, arguments);
    } else if (product == MAKES_INSTANCE && pickle_is(first, PICKLE_GLOBAL)) {
        // (class, base, what the base is made from): as later protocols' NEWOBJ would have it.
        Cell *rest = cell_new(machine, (PickleValue){PICKLE_TUPLE});
        if (arguments->count > 2 && arguments->items[2]->kind != PICKLE_NONE) {
            cell_add(machine, rest, arguments->items[2]);
        }
        cell->value.callable = first;
        cell->value.arguments = &rest->value;
    }
    return cell;
}

void pickle_set_state(Machine *machine, Cell *object, const PickleValue *state) {
    if (object->value.kind != PICKLE_OBJECT) {
        return; // an OrderedDict's own attributes
    }
    object->value.state = state;
    Product product = product_of_value(object->value.callable);
    if (product == MAKES_JOBLIB_ARRAY) {
        read_joblib_array(machine, object, state);
    } else if (product == MAKES_EMPTY_ARRAY && state->kind == PICKLE_TUPLE && state->count >= 4) {
        const PickleValue *const *fields = state->items + state->count - 4; // after any version
        bool column_major =
            (fields[2]->kind == PICKLE_BOOL || fields[2]->kind == PICKLE_INT) && fields[2]->integer;
        make_array(machine, object, fields[1], shape_of(machine, fields[0]), column_major,
                   fields[3]);
    }
}
