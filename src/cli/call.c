// One run of a command: its models, its output files and its exit status.
#include <errno.h>

#include "api/owner.h"
#include "base/fault.h"
#include "cli/arguments.h"
#include "cli/help.h"

#define WARNINGS_SHOWN 20

static void close_model(void *model) {
    nnl_close(model);
}

const Model *call_open_quietly(Call *call, const char *path) {
    Error error;
    call->faults_before = call->models.count > 0 ? call->faults_before : faults_count();
    const Model *model = nnl_open(path, &error);
    if (!model) {
        report_trouble("%s", error.message);
        return nullptr;
    }
    arena_defer(call->arena, close_model, (void *)model);
    vec_push(call->arena, &call->models, model);
    return model;
}

const Model *call_open(Call *call, const char *path) {
    const Model *model = call_open_quietly(call, path);
    for (uint32_t i = 0; model && i < model->warning_count; i++) {
        if (i == WARNINGS_SHOWN) {
            report_note("%s: %u more warnings; `nnlens check` lists them", path,
                        model->warning_count - i);
            break;
        }
        const Warning *warning = &model->warnings[i];
        report_note("%s: %s: %s", path, warning->kind == NNL_NOTE ? "note" : "warning",
                    warning->message);
    }
    return model;
}

bool call_held_still(const Call *call) {
    for (size_t i = 0; i < call->models.count; i++) {
        if (model_files_state(call->models.items[i]) == FILES_CHANGED) {
            report_trouble("%s: the file changed while it was being read",
                           call->models.items[i]->path);
            return false;
        }
    }
    if (call->models.count > 0 && faults_count() != call->faults_before) {
        report_trouble("%s: part of the file could not be read", call->models.items[0]->path);
        return false;
    }
    return true;
}

bool call_print_values(Call *call, Out *held) {
    bool held_still = call_held_still(call);
    out_bytes(call->out, held_still ? out_str(held) : STR(""));
    held->size = 0;
    return held_still;
}

Save *call_save(Call *call, const char *path) {
    for (size_t i = 0; i < call->models.count; i++) {
        if (model_uses_file(call->models.items[i], path)) {
            report_trouble("%s: is the input, which is never overwritten", path);
            return nullptr;
        }
    }
    Error error;
    Save *save = save_begin(call->arena, path, &error);
    if (!save) {
        report_trouble("%s", error.message);
    }
    return save;
}

bool call_save_finish(Call *call, Save *save) {
    Error error;
    if (!call_held_still(call)) {
        return false;
    }
    if (!save_finish(save, &error)) {
        report_trouble("%s", error.message);
        return false;
    }
    return true;
}

typedef struct {
    Call call;
    int argument_count;
    char **arguments;
    int status;
} Run;

static bool run_guarded(void *context, Error *error) {
    Run *run = context;
    Call *call = &run->call;
    Out out = out_to_stream(call->arena, stdout);
    call->out = arena_copy(call->arena, &out, 1, sizeof out);
    bool wants_help = false;
    if (!arguments_read(call, run->argument_count, run->arguments, &wants_help, error)) {
        return fail(error, "%s; see nnlens %s --help", error->message, call->command->name);
    }
    if (wants_help) {
        help_command(call->out, call->command);
    } else {
        run->status = call->command->run(call);
    }
    if (run->status != EXIT_TROUBLE && !call_held_still(call)) {
        run->status = EXIT_TROUBLE;
        return true;
    }
    // A reader that has seen enough, as `head` does, is no trouble.
    return out_flush(call->out) || errno == EPIPE ||
           fail(error, "cannot write the output: %s", strerror(errno));
}

int command_run(const Command *command, int argument_count, char **arguments) {
    Run run = {{command, arena_new(nullptr)}, argument_count, arguments, EXIT_DONE};
    Error error = {"out of memory"};
    if (!run.call.arena || !guard_run(run_guarded, &run, &error)) {
        run.status = report_trouble("%s", error.message);
    }
    arena_free(run.call.arena);
    return run.status;
}
