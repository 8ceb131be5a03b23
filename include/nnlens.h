/* nnlens: reads neural-network model files without the framework that wrote them.
 *
 * Open a model, walk its plain structs, decode the values you need, and close it. A model never
 * changes once it is open, so any number of threads may read it and decode from it at once.
 * Everything it points to lives until nnl_close. All text is valid UTF-8, and never NULL unless
 * its comment says so. Nothing in a model is executed. */
#ifndef NNLENS_H
#define NNLENS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NNL_API __attribute__((visibility("default")))

/* An index that refers to nothing. */
#define NNL_NONE UINT32_MAX
/* A rank, size or count that the file does not determine. */
#define NNL_UNKNOWN (-1)

/* One line: which file, where in it, and what is wrong. */
typedef struct nnl_error {
    char message[1024];
} nnl_error;

/* ---- Element types and shapes ---- */

typedef struct nnl_dtype {
    const char *name;        /* NumPy's name where it has one: "float32", "bfloat16", "q4_k" */
    uint32_t block_elements; /* this many elements are stored in... */
    uint32_t block_bytes;    /* ...this many bytes; 0 for "string" and "unknown" */
} nnl_dtype;

typedef struct nnl_dim {
    int64_t size;     /* or NNL_UNKNOWN */
    const char *name; /* for an unknown size, what the file calls it ("batch", "1..8"), or NULL */
} nnl_dim;

/* Row-major. */
typedef struct nnl_shape {
    int32_t rank; /* or NNL_UNKNOWN */
    const nnl_dim *dims;
} nnl_shape;

/* ---- Attributes: a tree of plain data ---- */

typedef enum nnl_kind {
    NNL_NULL,
    NNL_BOOL,
    NNL_INT,
    NNL_FLOAT,
    NNL_STRING,
    NNL_LIST,
    NNL_MAP
} nnl_kind;

typedef struct nnl_attribute {
    const char *name; /* NULL unless it is an item of a map */
    uint8_t kind;     /* an nnl_kind */
    bool is_default;  /* a node's attribute that has its operator's default value */
    uint32_t count;   /* of items, in a list or map */
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *string;
        const struct nnl_attribute *items;
    };
} nnl_attribute;

/* ---- Tensors ---- */

typedef enum nnl_role {
    NNL_TRAINABLE, /* a parameter that training changes, or of which the file does not say */
    NNL_FROZEN,    /* a parameter that it does not: a moving mean, a frozen layer's kernel */
    NNL_CONSTANT,  /* no parameter: a target shape, an axis, a literal operand */
    NNL_OPTIMIZER  /* no parameter: training state */
} nnl_role;

typedef struct nnl_tensor {
    const char *name;
    const nnl_dtype *dtype; /* as stored */
    nnl_shape shape;
    uint64_t count; /* of elements; 0 if the shape is not fully known */
    nnl_role role;
    const char *absent; /* why there are no values to decode, or NULL if there are */
    bool scaled;        /* a stored q decodes as q * scale + offset */
    double scale, offset;
    const struct nnl_storage *storage; /* private */
} nnl_tensor;

/* ---- Graphs ---- */

/* What flows along an edge. With a tensor it is a stored constant. */
typedef struct nnl_value {
    const char *name;
    const nnl_dtype *dtype;
    nnl_shape shape;
    const char *type;  /* for what is no tensor, such as "sequence<float32>"; else NULL */
    uint32_t tensor;   /* indexes the model's tensors, or NNL_NONE */
    uint32_t producer; /* indexes the graph's nodes, or NNL_NONE */
    uint32_t consumer_count;
    const uint32_t *consumers; /* nodes, ascending, each once */
    nnl_attribute attributes;  /* a map */
} nnl_value;

/* One input or output of a node. Neighbours with one name are a list, such as a concatenation's. */
typedef struct nnl_operand {
    const char *name;
    uint32_t value; /* indexes the graph's values */
} nnl_operand;

typedef enum nnl_category {
    NNL_OTHER,
    NNL_CONVOLUTION,
    NNL_DENSE,
    NNL_RECURRENT,
    NNL_ATTENTION,
    NNL_EMBEDDING,
    NNL_ACTIVATION,
    NNL_NORMALIZATION,
    NNL_POOLING,
    NNL_DROPOUT,
    NNL_MATH,
    NNL_SHAPE, /* moves values without computing: reshape, slice, concatenate */
    NNL_QUANTIZATION,
    NNL_DATA, /* preprocessing, constants, random numbers, state */
    NNL_LOSS,
    NNL_CONTROL, /* loops, branches, nested models */
    NNL_CUSTOM,
    NNL_CATEGORY_COUNT
} nnl_category;

/* Something that works inside a node without being one: a fused activation, a wrapped layer. */
typedef struct nnl_part {
    const char *caption;
    nnl_category category;
} nnl_part;

/* Sums over what is known. A weight that is shared counts once. */
typedef struct nnl_cost {
    uint64_t parameters;
    uint64_t trainable;
    uint64_t macs;           /* multiply-accumulates; an open batch size counts as 1 */
    bool parameters_partial; /* there are parameters whose number is unknown */
    bool macs_partial;
} nnl_cost;

typedef struct nnl_node {
    const char *name; /* as in the file: may be empty, or repeat */
    const char *type;
    const char *caption; /* what to call it in a picture: the type, or the function it applies */
    const char *summary; /* one line about the operator; NULL if it is unknown */
    nnl_category category;
    uint32_t parent;  /* in a tree, the earlier node that holds this one; else NNL_NONE */
    uint32_t partner; /* the node it shares state with, without an edge; else NNL_NONE */
    uint32_t input_count, output_count, graph_count, part_count;
    const nnl_operand *inputs, *outputs;
    const uint32_t *graphs; /* its bodies; each has a higher index than the node's own graph */
    int64_t body_runs;      /* how often they run: 1 for a call, NNL_UNKNOWN if data decides */
    const nnl_part *parts;
    nnl_attribute attributes; /* a map */
    nnl_cost cost;            /* bodies included */
} nnl_node;

typedef struct nnl_graph {
    const char *name;
    bool is_tree; /* the file holds weights and no graph: nodes are groups, nested by `parent` */
    uint32_t node_count, value_count, input_count, output_count;
    const nnl_node *nodes;
    const nnl_value *values;
    const uint32_t *inputs, *outputs; /* values */
    nnl_attribute attributes;         /* a map */
} nnl_graph;

/* ---- Models ---- */

typedef enum nnl_warning_kind {
    NNL_NOTE,         /* nothing is wrong with the file: an unknown operator, no graph in it */
    NNL_MISSING_DATA, /* a side file is missing, or data is cut off or out of range */
    NNL_DANGLING,     /* an edge or a reference leads nowhere */
    NNL_MISMATCH,     /* weights contradict the configuration, or the file contradicts itself */
    NNL_RUNS_CODE     /* the framework would run code from this file when loading it */
} nnl_warning_kind;

typedef struct nnl_warning {
    nnl_warning_kind kind;
    const char *message;          /* names the node or tensor */
    uint32_t graph, node, tensor; /* what it is about; each may be NNL_NONE */
} nnl_warning;

typedef struct nnl_model {
    const char *path;    /* as given to nnl_open */
    const char *format;  /* "keras", "openvino", ... */
    const char *title;   /* the kind of file, for people: "Keras HDF5 model" */
    const char *version; /* of the format or its writer; empty if the file does not say */
    uint32_t graph_count, tensor_count, warning_count;
    const nnl_graph *graphs; /* at least one; the first is the main graph */
    const nnl_tensor *tensors;
    const nnl_warning *warnings;
    nnl_attribute metadata; /* a map */
    nnl_cost cost;
    struct nnl_owner *owner; /* private */
} nnl_model;

/* Opens a file, folder or archive; its format is recognised by content. Files are mapped, and no
 * weights are read. Returns NULL and fills `error` on failure. */
NNL_API const nnl_model *nnl_open(const char *path, nnl_error *error);

/* The same for bytes that the caller keeps unchanged until nnl_close. `name` is for messages. */
NNL_API const nnl_model *nnl_open_memory(const void *data, size_t size, const char *name,
                                         nnl_error *error);

/* Releases the model and everything in it. NULL is allowed. */
NNL_API void nnl_close(const nnl_model *model);

/* Whether a file of the model was written to, replaced or removed since it was opened, or a missing
 * side file has come. Values decoded since then may be mixed, and reading a file that was cut short
 * raises SIGBUS. */
NNL_API bool nnl_changed(const nnl_model *model);

/* Decodes `count` elements, from row-major position `first`, into `out`. A complex element gives
 * its magnitude. Fails if the range is outside the tensor, or it has no numeric values. */
NNL_API bool nnl_decode(const nnl_tensor *tensor, uint64_t first, size_t count, double *out,
                        nnl_error *error);

/* One element of a tensor of strings, or NULL if there is no such element. */
NNL_API const char *nnl_string_at(const nnl_tensor *tensor, uint64_t index);

/* The item called `name` in a map, or NULL. `map` may be NULL or of another kind. */
NNL_API const nnl_attribute *nnl_attribute_find(const nnl_attribute *map, const char *name);

/* "convolution", "dense", ... */
NNL_API const char *nnl_category_name(nnl_category category);

/* The library's version, such as "0.1.0". */
NNL_API const char *nnl_version(void);

#ifdef __cplusplus
}
#endif

#endif
