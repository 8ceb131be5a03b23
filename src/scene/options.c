#include "scene/options.h"

static bool read_graph(const Model *model, const char *text, uint32_t *graph, Error *error) {
    uint64_t number;
    if (str_to_uint(str(text), &number) && number < model->graph_count) {
        *graph = (uint32_t)number;
        return true;
    }
    for (uint32_t g = 0; g < model->graph_count; g++) {
        if (strcmp(model->graphs[g].name, text) == 0) {
            *graph = g;
            return true;
        }
    }
    return fail(error, "there is no graph '%.200s': give a graph's name, or a number from 0 to %u",
                text, model->graph_count - 1);
}

static bool read_coloring(const char *text, Coloring *coloring, Error *error) {
    static const char *const names[] = {[COLOR_BY_CATEGORY] = "category",
                                        [COLOR_BY_PARAMETERS] = "parameters",
                                        [COLOR_BY_COST] = "cost"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(text, names[i]) == 0) {
            *coloring = (Coloring)i;
            return true;
        }
    }
    return fail(error, "cannot colour by '%.200s': choose category, parameters or cost", text);
}

static bool read_theme(const char *text, bool *dark, Error *error) {
    *dark = strcmp(text, "dark") == 0;
    return *dark || strcmp(text, "light") == 0 ||
           fail(error, "there is no theme '%.200s': choose light or dark", text);
}

bool scene_options_read(SceneOptions *options, const Model *model, OptionLookup lookup,
                        const void *context, Error *error) {
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {{"expand", &options->expand},         {"names", &options->names},
                 {"attributes", &options->attributes}, {"no-weights", &options->no_weights},
                 {"no-shapes", &options->no_shapes},   {"constants", &options->constants},
                 {"horizontal", &options->horizontal}};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *value = lookup(context, flags[i].name);
        if (value) {
            *flags[i].flag = strcmp(value, "0") != 0 && strcmp(value, "false") != 0;
        }
    }
    const char *glob = lookup(context, "open");
    const char *graph = lookup(context, "graph");
    const char *color = lookup(context, "color");
    const char *theme = lookup(context, "theme");
    options->open_glob = glob ? glob : options->open_glob;
    return (!graph || read_graph(model, graph, &options->graph, error)) &&
           (!color || read_coloring(color, &options->coloring, error)) &&
           (!theme || read_theme(theme, &options->dark, error));
}
