// What the page shows of a model at first. It is worked out once, while the browser starts.
#pragma once

#include "scene/scene.h"
#include "server/server.h"

typedef struct {
    SceneOptions options;
    Str summary, outline, scene; // the replies of those routes
} Opening;

// Fails if the command line does not suit the model, and then opening_of bails.
[[nodiscard]] bool opening_options(SceneOptions *options, const Model *model,
                                   const ServerOptions *server, Error *error);
const Opening *opening_of(Snapshot *snapshot, const ServerOptions *options);

// Built once for each graph.
const Outline *outline_of(Snapshot *snapshot, uint32_t graph);
