#include "server/opening.h"

#include "scene/wire.h"
#include "server/records.h"

static void *derive_outline(Arena *arena, Snapshot *snapshot, uint32_t graph, const void *context) {
    (void)context;
    return (void *)outline_build(arena, snapshot_model(snapshot), graph);
}

const Outline *outline_of(Snapshot *snapshot, uint32_t graph) {
    return snapshot_derived(snapshot, derive_outline, graph, nullptr);
}

static Tint tint_of_fate(void *merged, uint32_t graph, uint32_t node) {
    static const Tint tints[] = {[FATE_SAME] = TINT_PLAIN,
                                 [FATE_ADDED] = TINT_ADDED,
                                 [FATE_REMOVED] = TINT_REMOVED,
                                 [FATE_CHANGED] = TINT_CHANGED};
    return tints[((const Merged *)merged)->fates[graph][node]];
}

bool opening_options(SceneOptions *options, const Model *model, const ServerOptions *server,
                     Error *error) {
    *options = (SceneOptions){};
    if (server->merged && model == &server->merged->model) {
        options->tint = tint_of_fate;
        options->tint_context = (void *)server->merged;
    }
    return scene_options_read(options, model, server->lookup, server->lookup_context, error) ||
           fail(error, "%s: %s", model->path, error->message);
}

static void *derive_opening(Arena *arena, Snapshot *snapshot, uint32_t key, const void *context) {
    (void)key;
    const ServerOptions *server = context;
    const Model *model = snapshot_model(snapshot);
    SceneOptions options;
    Error error;
    if (!opening_options(&options, model, server, &error)) {
        bail("%s", error.message);
    }
    const Outline *outline = outline_of(snapshot, options.graph);
    Out summary = out_to_memory(arena), items = summary, scene = summary;
    Arena *scratch = arena_new(arena);
    const bool *open = scene_opening(scratch, outline, &options);
    records_summary(&(JsonWriter){&summary}, model, &options,
                    server->lookup(server->lookup_context, "theme"));
    wire_outline(&items, outline, open);
    wire_scene(&scene, scene_build(scratch, outline, open, &options));
    arena_free(scratch);
    Opening opening = {options, out_str(&summary), out_str(&items), out_str(&scene)};
    return arena_copy(arena, &opening, 1, sizeof opening);
}

const Opening *opening_of(Snapshot *snapshot, const ServerOptions *options) {
    return snapshot_derived(snapshot, derive_opening, 0, options);
}
