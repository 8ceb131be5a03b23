// How to show a model. Flags and the page's requests are read by the same code.
#pragma once

#include "scene/outline.h"

typedef enum { COLOR_BY_CATEGORY, COLOR_BY_PARAMETERS, COLOR_BY_COST } Coloring;

// A colour that the caller gives a node. A folded scope whose nodes differ is TINT_CHANGED.
typedef enum { TINT_PLAIN, TINT_ADDED, TINT_REMOVED, TINT_CHANGED } Tint;

// Zeroed means the defaults.
typedef struct {
    uint32_t graph;        // for outline_build
    bool expand;           // for scene_opening
    const char *open_glob; // for scene_opening; may be null
    bool dark;             // for painters: a scene has the colours of both themes

    bool names;      // a node's name under its type
    bool attributes; // those that are not defaults
    bool no_weights;
    bool no_shapes; // on edges
    bool constants; // branches computed only from constants, as nodes of their own
    bool horizontal;
    Coloring coloring;
    // If set, it replaces `coloring`.
    Tint (*tint)(void *context, uint32_t graph, uint32_t node);
    void *tint_context;
} SceneOptions;

// Rows for a command's table of options: name, letter, argument, help.
// clang-format off
#define COMMON_SCENE_OPTION_ROWS                                                                   \
    {"expand", 0, nullptr, "open every scope"},                                                       \
    {"open", 0, "GLOB", "open the scopes whose path matches, and those around them"},              \
    {"graph", 0, "N|NAME", "show a nested graph on its own"},                                      \
    {"names", 0, nullptr, "show node names"},                                                         \
    {"attributes", 0, nullptr, "show attributes that differ from defaults"},                          \
    {"no-shapes", 0, nullptr, "hide the shapes on edges"},                                            \
    {"constants", 0, nullptr, "show branches that are computed only from constants"},                 \
    {"horizontal", 0, nullptr, "run from left to right"},                                             \
    {"theme", 0, "THEME", "light (default) or dark"}
// A comparison has its own colours, and its own meaning for "no-weights".
#define SCENE_OPTION_ROWS                                                                          \
    COMMON_SCENE_OPTION_ROWS,                                                                      \
    {"no-weights", 0, nullptr, "hide the weights inside nodes"},                                      \
    {"color", 0, "BY", "category (default), parameters or cost"}
// clang-format on

// The value of the option with one of those names, or null if it is not given.
// A flag is on unless its value is "0" or "false".
typedef const char *(*OptionLookup)(const void *context, const char *name);

// Sets the options that are given and leaves the rest. It borrows the value of "open".
[[nodiscard]] bool scene_options_read(SceneOptions *options, const Model *model,
                                      OptionLookup lookup, const void *context, Error *error);

// Which items are open at first: outline_overview, changed by `expand` and `open_glob`.
bool *scene_opening(Arena *arena, const Outline *outline, const SceneOptions *options);
// Whether `glob` would open any.
bool scene_glob_matches(Arena *arena, const Outline *outline, const char *glob);
