// Recurrent layers and their cells.
#include "format/keras/rules.h"

static int gate_count(const NodeDraft *node) {
    return strstr(node->type, "LSTM") ? 4 : strstr(node->type, "GRU") ? 3 : 1;
}

static size_t state_count(const NodeDraft *node) {
    return gate_count(node) == 4 ? 2 : 1;
}

// Keras 1 has three weights for each gate, unless it was told to join them for a GPU.
static bool has_separate_gates(NodeDraft *node, Shape kernel, Shape recurrent, int64_t units) {
    static const char *const names[] = {"W_i", "U_i", "b_i", "W_c", "U_c", "b_c", "W_f",
                                        "U_f", "b_f", "W_o", "U_o", "b_o", "W_z", "U_z",
                                        "b_z", "W_r", "U_r", "b_r", "W_h", "U_h", "b_h"};
    int gates = gate_count(node);
    if (!node_attr(node, "inner_init") || gates == 1 ||
        str_is(setting_text(node, "consume_less"), "gpu")) {
        return false;
    }
    Arena *arena = node_arena(node);
    Shape shapes[] = {shape_with_dim(arena, kernel, -1, dim_of(units)),
                      shape_with_dim(arena, recurrent, -1, dim_of(units)), SHAPE(arena, units)};
    for (int i = 0; i < 3 * gates; i++) {
        has_weight(node, nullptr, names[(gates == 3 ? 12 : 0) + i], shapes[i % 3]);
    }
    layer_of(node)->has_other_layout = true;
    return true;
}

// Lists a cell's weights, and gives the number of products in one step at one position.
static int64_t has_cell(NodeDraft *node, const char *holder, const Window *window, int64_t inputs,
                        int64_t units) {
    Arena *arena = node_arena(node);
    int64_t width = size_multiply(gate_count(node), units);
    Shape kernel = kernel_shape(arena, window, inputs, width);
    Shape recurrent = kernel_shape(arena, window, units, width);
    if (!has_separate_gates(node, kernel, recurrent, units)) {
        has_weight(node, holder, "kernel", kernel);
        has_weight(node, holder, "recurrent_kernel", recurrent);
        has_bias(node, holder,
                 strstr(node->type, "CuDNN")                ? SHAPE(arena, size_multiply(2, width))
                 : setting_flag(node, "reset_after", false) ? SHAPE(arena, 2, width)
                                                            : SHAPE(arena, width));
    }
    return size_add(shape_count(kernel), shape_count(recurrent));
}

static int time_axis(const NodeDraft *node) {
    return !setting_flag(node, "time_major", false);
}

// The input of one time step. A sequence of vectors has three axes even if nothing else is known.
static Shape step_input(const NodeDraft *node, int rank) {
    Shape input = input_shape(node, 0);
    input = input.rank < 0 ? shape_of_rank(node_arena(node), rank) : input;
    return shape_splice(node_arena(node), input, time_axis(node), time_axis(node) + 1, nullptr, 0);
}

// `step` is the output of one time step, and `macs` its cost.
static void recurs(NodeDraft *node, Shape step, int64_t macs) {
    int axis = time_axis(node);
    Dim steps = shape_dim(input_shape(node, 0), axis);
    computes(node, 0,
             setting_flag(node, "return_sequences", false)
                 ? shape_splice(node_arena(node), step, axis, axis, &steps, 1)
                 : step);
    node->macs = size_multiply(macs, steps.size);
}

static void returns_states(NodeDraft *node, Shape step) {
    for (size_t i = 1; setting_flag(node, "return_state", false) && i <= state_count(node); i++) {
        computes(node, i, step);
    }
}

static void rule_recurrent(NodeDraft *node) {
    int64_t units = setting_size(node, "units");
    Shape input = step_input(node, 3);
    int64_t weights = has_cell(node, "cell", &(Window){}, shape_dim(input, -1).size, units);
    Shape step = shape_with_dim(node_arena(node), input, -1, dim_of(units));
    recurs(node, step, macs_per_position(step, -1, weights));
    returns_states(node, step);
}

static void rule_convolutional(NodeDraft *node) {
    Window window = window_of(node, spatial_rank(node), "kernel_size");
    int64_t filters = setting_size(node, "filters");
    Shape input = step_input(node, window.rank + 3);
    int64_t weights =
        has_cell(node, "cell", &window, window_channels(&window, input).size, filters);
    Shape step = shape_window(node_arena(node), &window, input, dim_of(filters));
    recurs(node, step, macs_per_position(step, window.channels_last ? -1 : 1, weights));
    returns_states(node, step);
}

// A cell gives its output and then its states.
static void rule_cell(NodeDraft *node) {
    int64_t units = setting_size(node, "units");
    Shape input = input_shape(node, 0);
    int64_t weights = has_cell(node, nullptr, &(Window){}, shape_dim(input, -1).size, units);
    for (size_t i = 0; i <= state_count(node); i++) {
        computes(node, i, SHAPE(node_arena(node), shape_dim(input, 0).size, units));
    }
    node->macs = macs_per_position(output_shape(node, 0), -1, weights);
}

static void pass_states(NodeDraft *node, const NodeDraft *cell, size_t first) {
    for (size_t i = 1; i < cell->outputs.count; i++) {
        computes(node, first + i - 1, output_shape(cell, i));
    }
}

static void rule_stacked_cells(NodeDraft *node) {
    const Layer *layer = layer_of(node);
    Shape shape = input_shape(node, 0);
    size_t next_state = 1;
    bool states_known = true;
    node->macs = 0;
    for (size_t i = 0; i < layer->inner.count; i++) {
        const NodeDraft *cell = apply_inner(node, layer->inner.items[i], shape);
        shape = output_shape(cell, 0);
        node->macs = size_add(node->macs, cell->macs);
        states_known &= cell->op != nullptr;
        if (states_known) {
            pass_states(node, cell, next_state);
            next_state += cell->outputs.count - 1;
        }
    }
    computes(node, 0, shape);
}

static void rule_rnn(NodeDraft *node) {
    const Layer *layer = layer_of(node);
    if (layer->inner.count == 0) {
        node->macs = NNL_UNKNOWN;
        return;
    }
    const NodeDraft *cell = apply_inner(node, layer->inner.items[0], step_input(node, 3));
    recurs(node, output_shape(cell, 0), cell->macs);
    if (setting_flag(node, "return_state", false)) {
        pass_states(node, cell, 1);
    }
}

#define SEQUENCE_DEFAULTS                                                                          \
    "return_sequences=false;return_state=false;go_backwards=false;stateful=false;unroll=false;"    \
    "time_major=false;zero_output_for_mask=false"
#define CELL_DEFAULTS                                                                              \
    "activation=tanh;recurrent_activation=sigmoid;recurrent_initializer=Orthogonal(gain=1);"       \
    "unit_forget_bias=true;recurrent_regularizer=null;recurrent_constraint=null;dropout=0;"        \
    "recurrent_dropout=0;implementation=2;reset_after=true"
#define SEQUENCE "input,initial_state..."

static const Operator layers[] = {
    LAYER("SimpleRNN", RECURRENT, SEQUENCE, rule_recurrent,
          "Runs over a sequence, feeding each output into the next step.",
          SEQUENCE_DEFAULTS ";" CELL_DEFAULTS),
    LAYER("LSTM CuDNNLSTM UnifiedLSTM", RECURRENT, SEQUENCE, rule_recurrent,
          "Runs over a sequence with a memory that input, forget and output gates control.",
          SEQUENCE_DEFAULTS ";" CELL_DEFAULTS),
    LAYER("GRU CuDNNGRU UnifiedGRU", RECURRENT, SEQUENCE, rule_recurrent,
          "Runs over a sequence with a state that update and reset gates control.",
          SEQUENCE_DEFAULTS ";" CELL_DEFAULTS),
    LAYER("ConvLSTM1D ConvLSTM2D ConvLSTM3D", RECURRENT, SEQUENCE, rule_convolutional,
          "An LSTM whose products are convolutions.",
          SEQUENCE_DEFAULTS ";padding=valid;" CELL_DEFAULTS),
    LAYER("RNN", RECURRENT, SEQUENCE, rule_rnn, "Runs a cell over a sequence.", SEQUENCE_DEFAULTS),
    LAYER("SimpleRNNCell", RECURRENT, "input,states...", rule_cell,
          "One step of a simple recurrent layer.", CELL_DEFAULTS),
    LAYER("LSTMCell", RECURRENT, "input,states...", rule_cell, "One step of an LSTM.",
          CELL_DEFAULTS),
    LAYER("GRUCell", RECURRENT, "input,states...", rule_cell, "One step of a GRU.", CELL_DEFAULTS),
    LAYER("StackedRNNCells", RECURRENT, "input,states...", rule_stacked_cells,
          "Several cells that act as one, each feeding the next.", nullptr),
};
OPERATOR_TABLE(keras_recurrent_layers, layers);
